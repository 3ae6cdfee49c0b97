// What a reader should know before any figure: the verdict, damage, filters, and what a link has missed.

import { hasIntervals } from "./columns.js";
import { data } from "./data.js";
import { byId, element } from "./dom.js";
import { shown } from "./shown.js";
import { view, watch } from "./view.js";

/** @type {(id: string, lines: string[]) => void} */
function fillList(id, lines) {
  byId(id).append(...lines.map((line) => element("li", "", line)));
  byId(id).hidden = lines.length === 0;
}

function drawMissing() {
  const where = shown.thread ? "on this thread" : "in this profile";
  const missing = [
    view.thread && !shown.thread && `thread “${view.thread}”`,
    view.request && view.request !== shown.request && `request “${view.request}”`,
    view.function && !shown.chosen && `${data.nouns[0]} “${view.function}”`,
    view.zoom && !shown.zoom && `such path to “${view.zoom.replace(/@\w*$/, "")}”`,
  ].filter(Boolean);
  byId("missing").textContent = missing.length ? `There is no ${missing.join(" and no ")} ${where}.` : "";
  byId("missing").hidden = missing.length === 0;
}

export function setUpOverview() {
  byId("title").textContent = data.title;
  byId("summary").textContent = data.summary;
  byId("table-title").textContent = data.nouns[1].replace(/^./, (letter) => letter.toUpperCase());
  fillList("verdict", data.verdict?.lines ?? []);
  byId("verdict").classList.add(data.verdict?.passed ? "passes" : "fails");
  fillList("damage", data.damage.length ? ["The input is damaged, so the figures may be wrong:", ...data.damage] : []);
  fillList("warnings", data.warnings);
  fillList("filters", data.filters);
  fillList("notes", [...data.notes, ...(hasIntervals ? ["Low and High: the change net of noise, 95% sure."] : [])]);
  watch(["thread", "request", "function", "weight", "zoom"], drawMissing);
}
