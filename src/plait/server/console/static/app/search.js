// A search's result: how it went, and each hit with the votes that put it there.

import { h } from "../open/dom.js";
import { milliseconds, said, t } from "./text.js";
import { timeline } from "./timeline.js";
import { badge, facts, notice, outsideLink, panel, percent } from "./widgets.js";

export function searchResult(result) {
  const { plan, rerank, hits, outcomes } = result;
  const answered = outcomes.filter(({ status }) => status === "ok" || status === "empty");
  const asked = outcomes.filter(({ status }) => status !== "skipped");
  const summary = facts([
    [
      t("field.preset"),
      [
        t(`choice.${plan.preset}`),
        " ",
        h("small.muted", null, t("because", { reason: said(plan.reason) })),
      ],
    ],
    [t("answered"), `${answered.length} / ${asked.length}`],
    [
      t("took"),
      [
        milliseconds(result.elapsed_ms),
        " ",
        result.settled_early && badge(t("settledEarly"), "window"),
      ],
    ],
    rerank && [t("field.rerank"), `${rerank.engine}: ${t(`status.${rerank.status}`)}`],
    plan.official_sites.length > 0 && [t("officialSites"), plan.official_sites.join(", ")],
  ]);
  const best = Math.max(...hits.map((hit) => hit.score));
  const list = h(
    "ol.hits",
    null,
    hits.map((hit) => hitRow(hit, best)),
  );
  return [
    panel(t("timeline"), null, summary, timeline(outcomes, result.window_ms)),
    panel(t("hits"), t("hits.about"), hits.length ? list : notice(t("noHits"), "plain")),
  ];
}

function hitRow(hit, best) {
  const vote = (engine, index) => {
    const rank = hit.ranks[index];
    return h("li", { title: t("vote", { engine, rank }) }, engine, " ", h("b", null, `#${rank}`));
  };
  const meter = h(".meter", null, h("span", { style: { width: percent(hit.score / best) } }));
  return h(
    "li.hit",
    null,
    h(
      ".found",
      null,
      h("h3", null, outsideLink(hit.url, hit.title || hit.url)),
      h("p.address", null, hit.url, hit.published && ` · ${hit.published.slice(0, 10)}`),
      h("p.snippet", null, hit.snippet),
    ),
    h(
      ".tally",
      null,
      h(
        ".score",
        null,
        h("span", null, t("votes", { count: hit.engines.length })),
        meter,
        hit.score.toFixed(4),
      ),
      h("ul.votes", null, hit.engines.map(vote)),
    ),
  );
}
