// What a reader should know before any figure: the verdict, filters, warnings and threads.

import { data } from "./data.js";
import { byId, element, growingTable, nameLabel } from "./dom.js";
import { amount, counted, share } from "./format.js";

/** @type {(id: string, lines: string[]) => void} */
function fillList(id, lines) {
  byId(id).append(...lines.map((line) => element("li", "", line)));
  byId(id).hidden = lines.length === 0;
}

function drawThreads() {
  const FIRST_ROWS = 12;
  /** @param {import("./data.js").Thread} thread */
  const cells = ({ name, span, busy, top }) => [
    amount(busy),
    share(busy),
    amount(span - busy),
    element("span", "thread", nameLabel(name), element("span", "quiet", nameLabel(top))),
  ];
  byId("threads").hidden = false;
  byId("threads").append(
    element("h2", "", counted(data.threads.length, ["thread", "threads"])),
    ...growingTable(["Busy", "Share", "Idle", `Thread, and its top ${data.nouns[0]}`], data.threads, cells, FIRST_ROWS),
  );
}

export function drawOverview() {
  byId("title").textContent = data.title;
  byId("summary").textContent = data.summary;
  byId("table-title").textContent = data.nouns[1].replace(/^./, (letter) => letter.toUpperCase());
  fillList("verdict", data.verdict?.lines ?? []);
  byId("verdict").classList.add(data.verdict?.passed ? "passes" : "fails");
  fillList("filters", data.filters);
  fillList("warnings", data.warnings);
  if (data.threads.length > 1) drawThreads();
}
