// Words and numbers in the chosen language.

import { language } from "../open/preferences.js";
import en from "./text-en.js";
import zh, { SAYINGS } from "./text-zh.js";

const TEXT = { en, zh };

/** The line for a key, with its `{blanks}` filled in, or undefined if there is none. */
export function t(key, values = {}) {
  const lines = TEXT[language()];
  const line = (values.count === 1 && lines[`${key}.one`]) || lines[key];
  return line?.replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

/** The daemon speaks English. Its commonest phrases are translated, and the rest are left. */
export function said(phrase) {
  return (language() === "zh" && SAYINGS.get(phrase)) || phrase;
}

export function number(value, digits = 0) {
  return value.toLocaleString(language(), { maximumFractionDigits: digits });
}

export function milliseconds(ms) {
  return ms < 999.5 ? `${number(ms)} ms` : `${number(ms / 1000, 2)} s`;
}

export function duration(seconds) {
  if (seconds < 90) return t("seconds", { count: Math.ceil(seconds) });
  if (seconds < 5400) return t("minutes", { count: Math.round(seconds / 60) });
  return t("hours", { count: Math.round(seconds / 3600) });
}
