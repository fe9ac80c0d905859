// One setting as a control that writes to the draft.

import { fill, h } from "../open/dom.js";
import { parseNumber } from "./draft.js";
import { t } from "./text.js";
import { select, toggle } from "./widgets.js";

export function fieldRow(draft, path, field, label) {
  const id = path.join("/");
  const choose = (value) => draft.set(path, { value }, field.value);
  const value = draft.value(path, field.value);
  let control;
  if (field.kind === "switch") control = toggle({ id }, value, choose);
  else if (field.kind === "choice")
    control = select({ id }, field.choices.map(named), value, choose);
  else control = numberInput(draft, path, field, id);
  return h(".field", null, h("label", { for: id }, label), control);
}

function named(choice) {
  return [choice, t(`choice.${choice}`) ?? choice];
}

function numberInput(draft, path, field, id) {
  const problem = h("p.problem", { id: `${id}/problem` });
  // Not type="number", which throws away what it cannot read and would pass for a blank.
  const input = h("input.number", {
    id,
    inputmode: field.kind === "integer" ? "numeric" : "decimal",
    autocomplete: "off",
    placeholder: field.optional && t("unset"),
    value: draft.entry(path)?.typed ?? field.value,
    "aria-describedby": problem.id,
    oninput() {
      draft.set(path, { ...parseNumber(field, input.value), typed: input.value }, field.value);
      judge();
    },
  });
  function judge() {
    const line = draft.entry(path)?.problem;
    input.setAttribute("aria-invalid", Boolean(line));
    fill(problem, line && t(line, field));
  }
  judge();
  return [input, problem];
}
