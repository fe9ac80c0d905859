// The settings page: loading, saving, and the bar that says what is unsaved.

import { fill, h } from "../open/dom.js";
import { call } from "./api.js";
import { Draft } from "./draft.js";
import { generalPanels } from "./general.js";
import { servicesPanel } from "./services.js";
import { t } from "./text.js";
import { notice } from "./widgets.js";

// It outlives the page, so that a look at another tab or language loses nothing.
const draft = new Draft();
addEventListener("beforeunload", (event) => draft.size && event.preventDefault());

export async function showSettings(page, signal) {
  const content = h("fieldset.columns");
  const status = h("p", { role: "status" });
  const discard = h(
    "button",
    { id: "discard", type: "button", onclick: () => reset(overview) },
    t("discard"),
  );
  const submit = h("button.primary", { id: "save" }, t("save"));
  const bar = h(".savebar.card", null, status, discard, submit);
  let overview;

  function report(text, tone) {
    bar.dataset.tone = tone ?? "";
    bar.classList.toggle("idle", !text);
    fill(status, text);
    discard.hidden = submit.hidden = !draft.size;
    submit.disabled = draft.invalid > 0;
  }
  function reportDraft() {
    if (draft.invalid) report(t("invalid", { count: draft.invalid }), "bad");
    else report(draft.size ? t("unsaved", { count: draft.size }) : "");
  }

  function draw() {
    fill(
      content,
      overview.problems.map((problem) => notice(problem)),
      servicesPanel(draft, overview.services),
      h(
        ".general",
        null,
        generalPanels(draft, overview.fields),
        h("p.muted.path", null, t("savedIn"), " ", h("code", null, overview.path)),
      ),
    );
    reportDraft();
  }
  function reset(fresh) {
    overview = fresh;
    draft.clear();
    draw();
    document.getElementById(lastUsed)?.focus({ preventScroll: true });
  }

  // Drawing replaces every control, and the keyboard should not have to start from the top.
  let lastUsed = "";
  content.addEventListener("focusin", (event) => (lastUsed = event.target.id));

  async function save(event) {
    event.preventDefault();
    if (!draft.size || draft.invalid || content.disabled) return;
    content.disabled = true; // What was typed meanwhile would be cleared with the draft.
    try {
      const saved = await call("PATCH", "settings", draft.changes());
      content.disabled = false;
      reset(saved);
      report(t("saved"), "good");
    } catch (refusal) {
      content.disabled = false;
      report(refusal.message, "bad");
    }
  }

  try {
    overview = await call("GET", "settings", undefined, signal);
  } catch (refusal) {
    return fill(page, notice(refusal.message));
  }
  draft.onchange = reportDraft;
  // Enter in the search box is not a wish to save.
  const onkeydown = (event) =>
    event.key === "Enter" && event.target.id === "find" && event.preventDefault();
  fill(page, h("form", { onsubmit: save, onkeydown, novalidate: true }, content, bar));
  draw();
}
