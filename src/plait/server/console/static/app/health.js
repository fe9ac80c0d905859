// The health page: a card for each engine that is on, kept up to date while it is in view.

import { fill, h } from "../open/dom.js";
import { call } from "./api.js";
import { duration, milliseconds, number, said, t } from "./text.js";
import { vitals } from "./vitals.js";
import { badge, facts, notice, percent, toneOf } from "./widgets.js";

const REFRESH_MS = 2000;
const URGENCY = ["bad", "warn", "good", "plain"];

export function showHealth(page, signal) {
  const summary = h("h2", { id: "summary", "aria-live": "polite" });
  const trouble = h("div");
  const cards = h("ul.engines");
  const button = h("button", { id: "check", onclick: check, title: t("check.about") }, t("check"));
  let checks = new Map();
  let shown = "";

  async function refresh() {
    const engines = await call("GET", "health", undefined, signal);
    fill(trouble);
    // Drawing only what is new leaves selected text and tooltips alone.
    const news = JSON.stringify([engines, [...checks]]);
    if (news === shown) return;
    shown = news;
    const read = engines.map((engine) => ({ ...engine, ...vitals(engine) }));
    read.sort((a, b) => URGENCY.indexOf(a.tone) - URGENCY.indexOf(b.tone));
    fill(
      cards,
      read.map((engine) => card(engine, checks.get(engine.status.name))),
    );
    const count = read.filter(({ tone }) => tone === "bad" || tone === "warn").length;
    const line = t(count ? "needAttention" : "allWell", { count });
    if (summary.textContent !== line) fill(summary, line);
  }

  const complain = (refusal) =>
    trouble.textContent === refusal.message || fill(trouble, notice(refusal.message));

  async function poll() {
    if (signal.aborted) return;
    if (!document.hidden) await refresh().catch(complain);
    setTimeout(poll, REFRESH_MS);
  }

  async function check() {
    if (button.ariaDisabled) return;
    button.ariaDisabled = "true";
    try {
      const statuses = await call("POST", "engines/check", undefined, signal);
      checks = new Map(statuses.map((status) => [status.name, status.check]));
      await refresh();
    } catch (refusal) {
      complain(refusal);
    }
    button.ariaDisabled = null;
  }

  const head = h(
    "header",
    null,
    h("div", null, summary, h("p.muted", null, t("health.about"))),
    button,
  );
  fill(page, head, trouble, cards);
  poll();
}

function card(engine, check) {
  const { status, daily_cap, lastError } = engine;
  const time = (ms) => (ms === null ? "–" : milliseconds(ms));
  const used = number(status.used_today) + (daily_cap ? ` / ${number(daily_cap)}` : "");
  const quota =
    daily_cap &&
    h(".meter", null, h("span", { style: { width: percent(status.used_today / daily_cap) } }));
  const notes = [
    status.cooldown_reason &&
      t("pausedFor", {
        time: duration(status.cooldown_seconds),
        reason: said(status.cooldown_reason),
      }),
    status.problem,
    lastError &&
      t("lastError", { status: t(`status.${lastError.status}`), time: clock(lastError.time) }),
    check &&
      t("checked", {
        status: t(`status.${check.status}`),
        detail: check.detail || time(check.elapsed_ms),
      }),
  ];
  return h(
    "li.card.engine",
    { "data-engine": status.name },
    h(
      "header",
      null,
      h("h3", null, status.name),
      badge(t(`condition.${engine.condition}`), engine.tone),
    ),
    bars(engine.samples),
    facts([
      [t("median"), time(engine.median)],
      ["p95", time(engine.p95)],
      [t("errors"), engine.judged ? `${engine.errors} / ${engine.judged}` : "–"],
      // plait's own engines have no cost, and their calls are not counted.
      [t("today"), status.cost ? [used, quota] : "–"],
    ]),
    notes.filter(Boolean).map((note) => h("p.note", null, note)),
  );
}

function clock(time) {
  return new Date(time * 1000).toLocaleTimeString(document.documentElement.lang, { hour12: false });
}

/** A bar for each job, as tall as it was slow. A failure is at full height however quick it was. */
function bars(samples) {
  const failed = ({ status }) => ["bad", "warn"].includes(toneOf(status));
  const slowest = Math.max(
    1,
    ...samples.filter((sample) => !failed(sample)).map((sample) => sample.elapsed_ms),
  );
  const bar = (sample) =>
    h("span", {
      "data-tone": toneOf(sample.status),
      title: `${clock(sample.time)} · ${t(`status.${sample.status}`)} · ${milliseconds(sample.elapsed_ms)}`,
      style: { height: percent(failed(sample) ? 1 : (0.8 * sample.elapsed_ms) / slowest) },
    });
  return h(".bars", { "aria-hidden": "true" }, samples.map(bar));
}
