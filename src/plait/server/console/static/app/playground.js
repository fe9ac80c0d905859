// The playground: the form for one search or fetch, and what came of it.

import { fill, h } from "../open/dom.js";
import { call } from "./api.js";
import { fetchedPage } from "./page.js";
import { searchResult } from "./search.js";
import { t } from "./text.js";
import { timeline } from "./timeline.js";
import { notice, panel, segments, select } from "./widgets.js";

const PRESETS = ["auto", "fast", "balanced", "deep", "free", "custom"];
const MODES = {
  search: { argument: "query", show: searchResult, text: "", preset: "" },
  fetch: { argument: "url", show: fetchedPage, text: "", preset: "" },
};
let current = "search";

export function showPlayground(page, signal) {
  const fields = h(".ask");
  const output = h(".output");
  const status = h("p.unseen", { role: "status" });
  let attempt = new AbortController();

  function drawOutput() {
    const { result, refusal, show } = MODES[current];
    output.removeAttribute("aria-busy");
    if (result) fill(output, show(result));
    else if (refusal) fill(output, failure(refusal));
    else fill(output, h("p.empty", null, t(`${current}.invitation`)));
  }

  function draw() {
    const mode = MODES[current];
    const presets = [["", t("savedPreset")], ...PRESETS.map((name) => [name, t(`choice.${name}`)])];
    fill(
      fields,
      h("input", {
        id: "subject",
        required: true,
        value: mode.text,
        inputmode: current === "fetch" ? "url" : "search",
        autocomplete: "off",
        placeholder: t(`${current}.placeholder`),
        "aria-label": t(`${current}.placeholder`),
        oninput: (event) => (mode.text = event.target.value),
      }),
      select(
        { id: "preset", "aria-label": t("field.preset") },
        presets,
        mode.preset,
        (name) => (mode.preset = name),
      ),
      h("button.primary", { id: "run" }, t(current)),
    );
    drawOutput();
  }

  async function run(event) {
    event.preventDefault();
    attempt.abort();
    attempt = new AbortController();
    const stop = AbortSignal.any([attempt.signal, signal]);
    const mode = MODES[current];
    // Never from the cache, whose timeline would be an earlier call's.
    const body = { [mode.argument]: mode.text.trim(), preset: mode.preset || null, cache: false };
    output.setAttribute("aria-busy", true);
    fill(status, t("working"));
    try {
      Object.assign(mode, { result: await call("POST", current, body, stop), refusal: null });
    } catch (refusal) {
      if (stop.aborted) return;
      Object.assign(mode, { result: null, refusal });
    }
    fill(status, mode.result && t("done"));
    drawOutput();
  }

  const modes = segments(
    "mode",
    t("playground"),
    Object.keys(MODES).map((name) => [name, t(name)]),
    current,
    (name) => {
      attempt.abort();
      current = name;
      draw();
    },
  );
  fill(page, h("form.asking", { onsubmit: run }, modes, fields), status, output);
  draw();
}

function failure({ message, outcomes }) {
  return [notice(message), outcomes.length > 0 && panel(t("timeline"), null, timeline(outcomes))];
}
