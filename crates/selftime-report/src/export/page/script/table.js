// The table of functions. Only the rows in sight exist, so their number costs next to nothing.

import { columns } from "./columns.js";
import { data } from "./data.js";
import { detailsUnderTable } from "./details.js";
import { button, byId, element, isShortcut, nameLabel } from "./dom.js";
import { counted } from "./format.js";
import { bringIntoView, scrollAfter } from "./scroll.js";
import { shown } from "./shown.js";
import { show, view, watch } from "./view.js";

/** @typedef {import("./unpack.js").Row} Row */

/** In pixels. Browsers cannot scroll through much more, so a longer table scrolls faster. */
const TALLEST = 8_000_000;
const [rowWindow, rowList] = [byId("rows"), byId("row-list")];

/** All rows as the table is sorted, and those of them that the search and the status leave. */
let [ranking, listed] = /** @type {Row[][]} */ ([[], []]);
/** The place in `listed` of the one row that Tab reaches. */
let cursor = 0;
let rowHeight = 0;
/** @type {Map<number, HTMLElement>} By place in `listed`. */
const drawnRows = new Map();

const sortedColumn = () => columns.find((it) => it.heading === view.sort) ?? columns[0];

/** @type {(row: Row, status: string) => boolean} */
const hasStatus = (row, status) => (status === "failed" ? row.fails !== "" : status === "" || row.status === status);

/** Where a name has no room beside its figures, it gets a line above them. */
function layOut() {
  const [LINE, CHARACTER, NARROWEST_NAME] = [19, 8.5, 220];
  const samples = [shown.rows.reduce((most, it) => (it.total > most.total ? it : most), shown.rows[0]), ...["total", "trimmed"].map((figure) => shown.rows.find((it) => it.fails === figure)), ...ranking.slice(0, 50)];
  const [figures, room] = [columns.slice(0, -1), rowWindow.clientWidth];
  const longest = Math.max(8, ...samples.flatMap((row) => (row ? figures.map((it) => it.text(row).length) : [])));
  const figureWidth = Math.ceil(longest * CHARACTER) + 6;
  const isStacked = room < figures.length * figureWidth + NARROWEST_NAME;
  const lines = isStacked ? Math.ceil(figures.length / Math.max(1, Math.floor(room / figureWidth))) : 0;
  const template = isStacked ? `repeat(${Math.ceil(figures.length / lines)}, minmax(0, 1fr))` : `repeat(${figures.length}, ${figureWidth}px) minmax(0, 1fr)`;
  rowHeight = 8 + (1 + lines) * LINE;
  byId("functions").classList.toggle("stacked", isStacked);
  byId("functions").style.cssText = `--template: ${template}; --row-height: ${rowHeight}px`;
}

/** How many pixels of rows pass for each pixel that is scrolled. */
function scrollSpeed() {
  const hidden = listed.length * rowHeight - rowWindow.clientHeight;
  return Math.max(1, hidden / (TALLEST - rowWindow.clientHeight));
}

/** @param {number} place */
function makeRow(place) {
  const row = listed[place];
  const cells = columns.map(({ kind, text }) => {
    const cell = element("span", kind ?? "", kind === "name" ? nameLabel(row.name) : text(row));
    if (kind === "share") cell.style.setProperty("--share", text(row));
    cell.role = "gridcell";
    return cell;
  });
  const made = element("div", row.fails ? "row fails" : "row", ...cells);
  made.role = "row";
  made.ariaRowIndex = String(place + 2);
  /** @param {Event} event */
  const choose = (event) => {
    show({ function: row.name });
    moveCursor(place);
    scrollAfter(event, () => bringIntoView(detailsUnderTable()));
  };
  made.addEventListener("click", choose);
  made.addEventListener("keydown", (event) => {
    const page = Math.floor(rowWindow.clientHeight / rowHeight);
    const by = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity }[event.key];
    if (isShortcut(event) || (by === undefined && event.key !== "Enter" && event.key !== " ")) return;
    event.preventDefault();
    if (by === undefined) return choose(event);
    moveCursor(place + by);
    bringIntoView(drawnRows.get(cursor));
  });
  return made;
}

function drawRows() {
  const [scrolled, passed] = [rowWindow.scrollTop, rowWindow.scrollTop * scrollSpeed()];
  const [first, last] = [Math.floor(passed / rowHeight), Math.min(Math.floor((passed + rowWindow.clientHeight) / rowHeight), listed.length - 1)];
  // The cursor's row stays, or scrolling would take the focus away.
  for (const [place, row] of drawnRows) {
    if (place !== cursor && (place < first || place > last) && drawnRows.delete(place)) row.remove();
  }
  const places = Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
  for (const place of listed.length ? [...places, cursor] : []) {
    const row = drawnRows.get(place) ?? makeRow(place);
    if (!drawnRows.has(place)) {
      const next = Math.min(...[...drawnRows.keys()].filter((other) => other > place));
      drawnRows.set(place, rowList.insertBefore(row, drawnRows.get(next) ?? null));
    }
    row.style.top = `${Math.min(scrolled + place * rowHeight - passed, TALLEST - rowHeight)}px`;
    row.tabIndex = place === cursor ? 0 : -1;
    row.ariaSelected = String(listed[place] === shown.chosen);
  }
}

function resizeRows() {
  layOut();
  rowList.style.height = `${Math.min(listed.length * rowHeight, TALLEST)}px`;
}

/**
 * Scrolls the table to the cursor. A focus among the rows goes with it.
 * @param {number} place
 */
function moveCursor(place, hasFocus = rowWindow.contains(document.activeElement)) {
  cursor = Math.max(0, Math.min(place, listed.length - 1));
  const [top, speed] = [cursor * rowHeight, scrollSpeed()];
  const least = Math.ceil((top + rowHeight - rowWindow.clientHeight) / speed);
  rowWindow.scrollTop = Math.min(Math.max(rowWindow.scrollTop, least), Math.floor(top / speed));
  drawRows();
  if (hasFocus) (drawnRows.get(cursor) ?? rowWindow).focus({ preventScroll: true });
}

/** The cursor stays with its function if it has the focus, and else goes to the chosen one. */
function listRows() {
  const { matches, thread } = shown;
  const hasFocus = rowWindow.contains(document.activeElement);
  const kept = hasFocus ? listed[cursor]?.name : view.function;
  listed = ranking.filter((row) => (!matches || matches.has(row.name)) && hasStatus(row, view.status));
  const part = matches || view.status ? `${listed.length} of ` : "";
  byId("count").textContent = part + counted(ranking.length, data.nouns) + (thread ? ` on ${thread.name}` : "");
  byId("functions").ariaRowCount = String(listed.length + 1);
  drawnRows.clear();
  rowList.replaceChildren();
  resizeRows();
  rowWindow.scrollTop = 0;
  moveCursor(listed.findIndex((row) => row.name === kept), hasFocus);
}

function markChosen() {
  const place = listed.findIndex((row) => row === shown.chosen);
  moveCursor(place < 0 ? cursor : place);
}

/** Scrolls the table, but not the page, so that the chosen row is near its top, and gives the row. */
export function scrollTableToChosen() {
  if (!shown.chosen || listed[cursor] !== shown.chosen) return undefined;
  rowWindow.scrollTop = ((cursor - 1) * rowHeight) / scrollSpeed();
  drawRows();
  return drawnRows.get(cursor);
}

/** Of a difference: buttons that list only what has failed, is new or has vanished. */
function drawStatuses() {
  const statuses = ["", ...new Set(["failed", "new", "vanished", ...shown.rows.map((row) => row.status).filter(Boolean)])];
  const counts = statuses.map((status) => ({ status, count: shown.rows.filter((row) => hasStatus(row, status)).length }));
  const choices = counts.filter((it) => it.count > 0);
  const buttons = choices.map(({ status, count }) =>
    Object.assign(button("", () => show({ status }), status ? `${count} ${status}` : "All"), { value: status }),
  );
  byId("statuses").replaceChildren(...(choices.length > 1 ? buttons : []));
}

function markStatus() {
  for (const it of byId("statuses").querySelectorAll("button")) it.ariaPressed = String(it.value === view.status);
}

export function setUpTable() {
  const headings = columns.map((column) => {
    const sort = () => show({ sort: column.heading, reversed: Number(sortedColumn() === column && !view.reversed) });
    return Object.assign(element("span", column.kind === "name" ? "name" : "", button("", sort, column.heading)), { role: "columnheader" });
  });
  byId("headings").append(...headings);
  byId("columns").classList.toggle("many-figures", columns.length > 6);
  watch(["request"], drawStatuses);
  watch(["request", "status"], markStatus);
  watch(["thread", "request", "sort", "reversed"], () => {
    const [ranks, sign] = [Float64Array.from(shown.rows, sortedColumn().rank), view.reversed ? 1 : -1];
    ranking = [...ranks.keys()].sort((a, b) => sign * (ranks[a] - ranks[b])).map((index) => shown.rows[index]);
    const order = Boolean(view.reversed) === (sortedColumn().kind === "name") ? "descending" : "ascending";
    headings.forEach((heading, index) => (heading.ariaSort = columns[index] === sortedColumn() ? order : null));
  });
  watch(["thread", "request", "sort", "reversed", "search", "status"], listRows);
  watch(["function"], markChosen);
  rowWindow.addEventListener("scroll", drawRows);
  addEventListener("resize", () => {
    resizeRows();
    drawRows();
  });
}
