// The chosen function: its figures, its callers and its callees.

import { data, isDifference } from "./data.js";
import { button, byId, element, growingTable, nameLabel } from "./dom.js";
import { pathFigures } from "./flame.js";
import { amount, atMost, describe, share } from "./format.js";
import { shown } from "./shown.js";
import { callsOf } from "./unpack.js";
import { show, watch } from "./view.js";

const details = byId("details");

/** @typedef {{other: number | null, calls: number[], time: (number | null)[]}} Link Each pair is now, then before. */

/**
 * The other ends of the chosen function's edges, on either side of a difference.
 * @param {string} name
 * @param {0 | 1} own Where it stands in an edge: 0 as the caller, 1 as the callee.
 */
function linksOf(name, own) {
  const number = data.names.indexOf(name);
  /** @type {Map<number | null, Link>} */
  const links = new Map();
  for (const [side, edges] of shown.scope.edges.entries()) {
    for (const edge of edges.filter((edge) => edge[own] === number)) {
      const other = edge[own ? 0 : 1];
      const link = links.get(other) ?? { other, calls: [0, 0], time: [0, 0] };
      [link.calls[side], link.time[side]] = [callsOf(edge[2]), edge[3]];
      links.set(other, link);
    }
  }
  const longest = (/** @type {Link} */ link) => Math.max(...link.time.map(Number));
  return [...links.values()].sort((a, b) => longest(b) - longest(a));
}

/** @param {number | null} other */
function linkTo(other) {
  if (other === null) return element("span", "quiet", "(no caller)");
  return button("link", () => show({ function: data.names[other] }), nameLabel(data.names[other]));
}

/** @type {(row: import("./unpack.js").Row, own: 0 | 1, heading: string) => HTMLElement} */
function linkList({ name, total }, own, heading) {
  const FIRST_ROWS = 30;
  if (!data.hasCallers) return element("div", `${heading.toLowerCase()}s`, element("p", "quiet", `${heading}s are unknown: the samples have no stacks.`));
  const links = linksOf(name, own);
  const known = (/** @type {number | null} */ time) => (time === null ? "-" : amount(time));
  /** @type {[string, (link: Link) => Node | string][]} */
  const cells = isDifference
    ? [["Before", (link) => known(link.time[1])], ["After", (link) => known(link.time[0])]]
    : [["Total", (link) => known(link.time[0])], ["Share", ({ time: [time] }) => (time === null || atMost({ name }) ? "-" : share(time, total))]];
  if (!data.hasEdgeTimes) cells.length = 0;
  if (data.hasCalls) cells.push(["Calls", ({ calls }) => (isDifference ? `${calls[1]} → ${calls[0]}` : String(calls[0]))]);
  cells.push([`${heading}s`, (link) => linkTo(link.other)]);
  const table = growingTable(cells.map(([name]) => name), links, (link) => cells.map(([, cell]) => cell(link)), FIRST_ROWS);
  return element("div", `${heading.toLowerCase()}s`, ...(links.length ? table : [element("p", "quiet", `No ${heading.toLowerCase()}s.`)]));
}

/** @param {HTMLElement} heading */
function copyButton(heading) {
  const copy = async () => {
    getSelection()?.selectAllChildren(heading);
    try {
      await navigator.clipboard.writeText(heading.textContent ?? "");
      made.textContent = "Copied";
    } catch {
      made.textContent = "Press Ctrl+C";
    }
  };
  const made = button("copy", copy, "Copy name");
  return made;
}

function drawDetails() {
  const { chosen: row, zoom } = shown;
  if (details.contains(document.activeElement)) details.focus({ preventScroll: true });
  if (!row) return details.replaceChildren(element("p", "quiet", `Choose a ${data.nouns[0]} to see its callers and callees.`));
  const heading = element("h2", "", row.name);
  /** @type {(label: string, text: string) => HTMLElement} */
  const figures = (label, text) => element("p", "", element("b", "", label), ` ${text}`);
  details.replaceChildren(
    heading,
    ...(zoom?.name === row.name ? [figures("On this path:", pathFigures(zoom))] : []),
    figures(shown.thread ? "On this thread:" : shown.request ? "In one request:" : `Whole ${data.nouns[0]}${row.status && ` (${row.status})`}:`, describe(row)),
    linkList(row, 1, "Caller"),
    linkList(row, 0, "Callee"),
    // Last, so that Tab goes from the table to the callers.
    copyButton(heading),
  );
  details.scrollTop = 0;
}

/** Where the details lie under the table, and so may be out of sight: their first caller. */
export function detailsUnderTable() {
  const isUnder = details.getBoundingClientRect().top >= byId("rows").getBoundingClientRect().bottom;
  return isUnder ? details.querySelector(".callers tbody tr, .callers p") : null;
}

export const setUpDetails = () => watch(["thread", "request", "function", "weight", "zoom"], drawDetails);
