// A short log, step by step.

import { button, byId, element, isShortcut } from "./dom.js";
import { show, view, watch } from "./view.js";

/**
 * As far as the walk has come at this entry.
 * @param {import("./data.js").Timeline} timeline
 * @param {import("./data.js").Entry} entry
 */
function drawTimeline({ firstTick, legend, rows }, { credited: [from, to] }) {
  const ticks = [...rows[0][1]].map((_, offset) => element("th", "", String(BigInt(firstTick) + BigInt(offset))));
  const lines = rows.map(([label, marks]) => {
    const cells = [...marks].map((mark, offset) => {
      const state = offset >= to ? "" : ({ "#": "running", "-": "paused" }[mark] ?? "");
      return element("td", state === "running" && offset >= from ? "running credited" : state, offset < to ? mark : "");
    });
    return element("tr", "", element("th", "", label), ...cells);
  });
  byId("timeline").replaceChildren(element("tr", "", element("th", "", "tick"), ...ticks), ...lines);
  byId("timeline-legend").textContent = legend;
}

/** @param {import("./data.js").Lesson} lesson */
export function setUpLesson({ rule, result, entries, timeline }) {
  /** @param {number} step */
  const withinLog = (step) => Math.max(0, Math.min(step, entries.length - 1));
  /** @param {number} by */
  const move = (by) => show({ step: withinLog(withinLog(view.step) + by) });
  const log = entries.map((entry, step) => Object.assign(button("", () => show({ step }), entry.text), { tabIndex: -1 }));
  byId("lesson").hidden = false;
  byId("result").textContent = result;
  byId("rule").textContent = rule;
  if (entries.length === 0) return;
  byId("steps").hidden = false;
  byId("log").append(...log);
  byId("previous").addEventListener("click", () => move(-1));
  byId("next").addEventListener("click", () => move(1));
  byId("lesson").addEventListener("keydown", (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (by && !isShortcut(event)) move(by);
  });
  watch(["step"], () => {
    const step = withinLog(view.step);
    log.forEach((it, index) => (it.ariaCurrent = index === step ? "step" : null));
    byId("step-number").textContent = `Entry ${step + 1} of ${entries.length}`;
    byId("step").textContent = [entries[step].text, ...entries[step].lines].join("\n");
    byId("previous").ariaDisabled = String(step === 0);
    byId("next").ariaDisabled = String(step === entries.length - 1);
    if (timeline) drawTimeline(timeline, entries[step]);
  });
}
