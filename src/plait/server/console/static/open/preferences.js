// The language and the theme. Both follow the system until a person chooses.

import { h } from "./dom.js";
import { recall, remember } from "./storage.js";

const root = document.documentElement;

export function language() {
  return (recall("language") ?? navigator.language).startsWith("zh") ? "zh" : "en";
}

export function applyPreferences() {
  root.lang = language() === "zh" ? "zh-Hans" : "en";
  root.dataset.theme = recall("theme") ?? "";
  document.title = language() === "zh" ? "plait 控制台" : "plait console";
}

function isDark() {
  const chosen = root.dataset.theme;
  return chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
}

/** `redraw` is called when the language has changed. */
export function preferenceButtons(redraw) {
  const chinese = language() === "zh";
  const switchLanguage = () => {
    remember("language", chinese ? "en" : "zh");
    applyPreferences();
    redraw();
    document.getElementById("language").focus();
  };
  const switchTheme = (event) => {
    remember("theme", isDark() ? "light" : "dark");
    applyPreferences();
    event.currentTarget.setAttribute("aria-pressed", isDark());
  };
  const dark = chinese ? "深色主题" : "Dark theme";
  return [
    h(
      "button.quiet",
      { id: "language", type: "button", lang: chinese ? "en" : "zh-Hans", onclick: switchLanguage },
      chinese ? "English" : "中文",
    ),
    h("button.quiet.theme", {
      id: "theme",
      type: "button",
      title: dark,
      "aria-label": dark,
      "aria-pressed": String(isDark()),
      onclick: switchTheme,
    }),
  ];
}
