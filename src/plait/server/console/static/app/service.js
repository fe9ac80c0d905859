// One service: its switch and badges, and under them its keys and settings.

import { fill, h } from "../open/dom.js";
import { fieldRow } from "./fields.js";
import { t } from "./text.js";
import { badge, notice, toggle } from "./widgets.js";

const OWN = ["local", "browser"];
const opened = new Set();

export function serviceRow(draft, service) {
  const { name } = service;
  const abilities = h("span.abilities");
  const places = h(".places");
  const placePath = (role) => ["places", name, role];
  const isOn = () => draft.value(["switches", name], service.on);

  function drawAbilities() {
    const ability = (role) => {
      const leftOut = isOn() && !draft.value(placePath(role), service.places[role] ?? true);
      return h(
        leftOut ? "s" : "span",
        { title: leftOut && t("leftOut", { role }) },
        t(`ability.${role}`),
      );
    };
    fill(abilities, service.abilities.map(ability));
  }
  function drawPlaces() {
    const row = ([role, value]) =>
      fieldRow(draft, placePath(role), { kind: "switch", value }, t(`place.${role}`));
    fill(places, Object.entries(service.places).map(row));
    drawAbilities();
  }
  function turn(on) {
    draft.set(["switches", name], { value: on }, service.on);
    // Show the lists that it is about to join, so that they can be declined before saving.
    if (!service.on && !Object.values(service.places).includes(true)) {
      for (const role of Object.keys(service.places))
        draft.set(placePath(role), { value: on }, false);
    }
    drawPlaces();
  }
  places.addEventListener("change", drawAbilities);
  drawPlaces();

  const control = toggle(
    { id: `switches/${name}`, "aria-label": name, disabled: Boolean(service.lacks) },
    isOn(),
    turn,
  );
  const alias = service.kind === name ? t(`alias.${name}`) : service.kind;
  const summary = h(
    "summary",
    { id: `about/${name}` },
    h("span.name", null, h("strong", null, name), alias && h("span.muted", null, alias)),
    abilities,
    h("span.cost", null, t(`cost.${service.cost}`)),
    credentialBadge(service),
  );
  const body = h(
    ".about",
    null,
    OWN.includes(name) && h("p.muted", null, t(`own.${name}`)),
    service.lacks && notice(t("lacks", { setting: `engines.${name}.${service.lacks}` }), "plain"),
    service.terms &&
      notice(
        [h("strong", null, t("terms")), " ", h("span", { lang: "en" }, service.terms)],
        "warn",
      ),
    service.keys.map((key) => keyRow(draft, name, key)),
    places,
    service.fields.map((field) =>
      fieldRow(draft, ["engines", name, field.name], field, t(`engine.${field.name}`)),
    ),
  );
  const ontoggle = (event) => (event.target.open ? opened.add(name) : opened.delete(name));
  return h(
    "li.service",
    null,
    control,
    h("details", { open: opened.has(name), ontoggle }, summary, body),
  );
}

function credentialBadge({ credential, lacks, on }) {
  if (lacks) return badge(t("needsSetup"));
  const tone = { set: "good", missing: on ? "bad" : "plain" }[credential] ?? "plain";
  return badge(t(`credential.${credential}`), tone);
}

/** The field starts blank whatever is saved: the daemon never gives a key back. */
function keyRow(draft, engine, { variable, saved, in_environment }) {
  const path = ["keys", variable];
  const id = `keys/${engine}/${variable}`;
  const note = h("p.muted", { id: `${id}/note` });
  const input = h("input", {
    id,
    type: "password",
    autocomplete: "new-password",
    placeholder: t(saved ? "key.replace" : "key.paste"),
    "aria-describedby": note.id,
    oninput: () => change(input.value.trim()),
  });
  const removing = () => draft.value(path, "") === null;
  const remove = h("button", {
    id: `${id}/remove`,
    type: "button",
    onclick: () => change(removing() ? "" : null),
  });

  function change(value) {
    draft.set(path, { value }, "");
    draw();
  }
  function draw() {
    if (removing()) input.value = "";
    const state = removing()
      ? "removing"
      : in_environment
        ? "environment"
        : saved
          ? "saved"
          : "none";
    fill(note, t(`key.${state}`));
    fill(remove, t(removing() ? "key.keep" : "key.remove"));
  }
  input.value = draft.value(path, "") ?? "";
  draw();
  return h(
    ".key",
    null,
    h("label", { for: id }, h("code", null, variable)),
    input,
    saved && remove,
    note,
  );
}
