// The table of functions. Only the rows in sight exist, so their number costs next to nothing.

import { columns } from "./columns.js";
import { data } from "./data.js";
import { revealDetails } from "./details.js";
import { button, byId, element, nameLabel } from "./dom.js";
import { counted } from "./format.js";
import { matches } from "./search.js";
import { show, view, watch } from "./view.js";

/** In pixels. Browsers cannot scroll through much more, so a longer table scrolls faster. */
const TALLEST = 8_000_000;
const [rowWindow, rowList] = [byId("rows"), byId("row-list")];

/** All functions as the table is sorted, and those of them that match. */
let [ranking, listed] = /** @type {number[][]} */ ([[], []]);
/** The place in `listed` of the one row that Tab reaches. */
let cursor = 0;
/** @type {Map<number, HTMLElement>} By place in `listed`. */
const drawnRows = new Map();

const sortedColumn = () => columns[view.column] ?? columns[0];
const rowHeight = () => parseFloat(getComputedStyle(rowList).getPropertyValue("--row-height"));

/** How many pixels of rows pass for each pixel that is scrolled. */
function scrollSpeed() {
  const hidden = listed.length * rowHeight() - rowWindow.clientHeight;
  return Math.max(1, hidden / (TALLEST - rowWindow.clientHeight));
}

/** @param {number} place */
function makeRow(place) {
  const [chosen, row] = [listed[place], data.functions[listed[place]]];
  const cells = columns.map(({ kind, text }) => {
    const cell = element("span", kind ?? "", kind === "name" ? nameLabel(row.name) : text(row));
    if (kind === "share") cell.style.setProperty("--share", text(row));
    cell.role = "gridcell";
    return cell;
  });
  const made = element("div", row.fails ? "row fails" : "row", ...cells);
  made.role = "row";
  made.ariaRowIndex = String(place + 2);
  const choose = () => {
    cursor = place;
    show({ chosen, box: -1 });
    revealDetails();
  };
  made.addEventListener("click", choose);
  made.addEventListener("keydown", (event) => {
    const page = Math.floor(rowWindow.clientHeight / rowHeight());
    const by = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity }[event.key];
    if (by === undefined && event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    if (by === undefined) return choose();
    moveCursor(place + by);
    drawnRows.get(cursor)?.focus({ preventScroll: true });
  });
  return made;
}

function drawRows() {
  const height = rowHeight();
  rowList.style.height = `${Math.min(listed.length * height, TALLEST)}px`;
  const [scrolled, passed] = [rowWindow.scrollTop, rowWindow.scrollTop * scrollSpeed()];
  const [first, last] = [Math.floor(passed / height), Math.min(Math.floor((passed + rowWindow.clientHeight) / height), listed.length - 1)];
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
    row.style.top = `${Math.min(scrolled + place * height - passed, TALLEST - height)}px`;
    row.tabIndex = place === cursor ? 0 : -1;
    row.ariaSelected = String(listed[place] === view.chosen);
  }
}

/** @param {number} place */
function moveCursor(place) {
  cursor = Math.max(0, Math.min(place, listed.length - 1));
  const [top, speed] = [cursor * rowHeight(), scrollSpeed()];
  const least = Math.ceil((top + rowHeight() - rowWindow.clientHeight) / speed);
  rowWindow.scrollTop = Math.min(Math.max(rowWindow.scrollTop, least), Math.floor(top / speed));
  drawRows();
}

function listRows() {
  listed = matches ? ranking.filter((index) => matches?.[index]) : ranking;
  byId("count").textContent = (matches ? `${listed.length} of ` : "") + counted(ranking.length, data.nouns);
  byId("functions").ariaRowCount = String(listed.length + 1);
  drawnRows.clear();
  rowList.replaceChildren();
  [cursor, rowWindow.scrollTop] = [0, 0];
  drawRows();
}

function markChosen() {
  const place = listed.indexOf(view.chosen);
  moveCursor(place < 0 ? cursor : place);
}

export function setUpTable() {
  const headings = columns.map(({ heading, kind }, column) => {
    const sort = () => show({ column, reversed: Number(sortedColumn() === columns[column] && !view.reversed) });
    return Object.assign(element("span", kind === "name" ? kind : "", button("", sort, heading)), { role: "columnheader" });
  });
  byId("headings").append(...headings);
  byId("functions").style.setProperty("--figures", String(columns.length - 1));
  watch(["column", "reversed"], () => {
    const [ranks, sign] = [Float64Array.from(data.functions, sortedColumn().rank), view.reversed ? 1 : -1];
    ranking = [...ranks.keys()].sort((a, b) => sign * (ranks[a] - ranks[b]));
    const order = Boolean(view.reversed) === (sortedColumn().kind === "name") ? "descending" : "ascending";
    headings.forEach((heading, index) => (heading.ariaSort = columns[index] === sortedColumn() ? order : null));
  });
  watch(["column", "reversed", "search"], listRows);
  watch(["chosen"], markChosen);
  rowWindow.addEventListener("scroll", drawRows);
  addEventListener("resize", drawRows);
}
