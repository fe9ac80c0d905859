// A fetched page: who read it, where they disagree, and its Markdown.

import { h } from "../open/dom.js";
import { milliseconds, number, t } from "./text.js";
import { timeline } from "./timeline.js";
import { badge, facts, notice, outsideLink, panel } from "./widgets.js";

const MARK = /(⟦[^⟧\n]*⟧)/;
// A number with its separators, a word, or any one other character.
const TOKEN = /\d+(?:[.,:]\d+)*|[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}'’]+|./gsu;

export function fetchedPage(page) {
  const usable = page.status < 300 && ["content", "thin"].includes(page.verdict);
  const summary = facts([
    [
      t("sources"),
      h(
        "span.sources",
        null,
        page.sources.map((source) => badge(source, "good")),
      ),
    ],
    [
      "HTTP",
      [
        String(page.status),
        " ",
        badge(t(`verdict.${page.verdict}`) ?? page.verdict, usable ? "plain" : "warn"),
      ],
    ],
    [t("length"), t("characters", { count: number(page.total_chars) })],
    [
      t("took"),
      [
        milliseconds(page.elapsed_ms),
        " ",
        page.settled_early && badge(t("settledEarly"), "window"),
      ],
    ],
  ]);
  const differences = page.differences.length
    ? h("ul.differences", null, page.differences.map(difference))
    : notice(t(page.sources.length > 1 ? "noDifferences" : "oneSource"), "plain");
  const text = h(
    "pre.markdown",
    { tabindex: 0, role: "region", "aria-label": "Markdown" },
    marked(page.markdown),
  );
  const more = page.next_offset !== null && t("firstPart", { count: number(page.next_offset) });
  return [
    panel(
      page.title || page.final_url,
      outsideLink(page.final_url, page.final_url),
      summary,
      timeline(page.outcomes),
    ),
    panel(t("differences"), page.differences.length > 0 && t("differences.about"), differences),
    panel("Markdown", more, text),
  ];
}

function marked(markdown) {
  return markdown
    .split(MARK)
    .map((part, index) => (index % 2 ? h("span.source-mark", null, part) : part));
}

function difference({ kind, headings, variants }) {
  const words = variants.map(({ markdown }) => markdown.match(TOKEN) ?? []);
  const sets = words.map((tokens) => new Set(tokens));
  const highlighted = (token) =>
    sets.every((set) => set.has(token)) ? token : h("mark", null, token);
  const variant = ({ sources }, index) =>
    h(
      ".variant",
      null,
      h(
        "span.sources",
        null,
        sources.map((source) => badge(source)),
      ),
      h("p", null, words[index].map(highlighted)),
    );
  const head = h("h3", null, badge(t(`difference.${kind}`), "warn"), " ", headings.join(" › "));
  return h("li", null, head, variants.map(variant));
}
