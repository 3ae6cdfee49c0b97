// The chosen function: its figures, its callers and its callees.

import { data } from "./data.js";
import { button, byId, element, growingTable, nameLabel } from "./dom.js";
import { pathFigures } from "./flame.js";
import { amount, describe, share } from "./format.js";
import { show, view, watch } from "./view.js";

const details = byId("details");

/** @typedef {{other: number | null, calls: number[], time: number[]}} Link Each pair is now, then before. */

/**
 * The other ends of the chosen function's edges, on either side of a difference.
 * @param {0 | 1} own Where it stands in an edge: 0 as the caller, 1 as the callee.
 */
function linksOf(own) {
  /** @type {Map<number | null, Link>} */
  const links = new Map();
  for (const [side, edges] of [data.now.edges, data.before?.edges ?? []].entries()) {
    for (const edge of edges.filter((edge) => edge[own] === view.chosen)) {
      const other = edge[own ? 0 : 1];
      const link = links.get(other) ?? { other, calls: [0, 0], time: [0, 0] };
      [link.calls[side], link.time[side]] = [edge[2], edge[3]];
      links.set(other, link);
    }
  }
  return [...links.values()].sort((a, b) => Math.max(...b.time) - Math.max(...a.time));
}

/** @param {number | null} chosen */
function linkTo(chosen) {
  if (chosen === null) return element("span", "quiet", "(no caller)");
  const follow = () => {
    show({ chosen, box: -1 });
    details.focus();
  };
  return button("link", follow, nameLabel(data.functions[chosen].name));
}

/** @type {(own: 0 | 1, heading: string) => HTMLElement} */
function linkList(own, heading) {
  const FIRST_ROWS = 30;
  const [links, { total }] = [linksOf(own), data.functions[view.chosen]];
  /** @type {[string, (link: Link) => Node | string][]} */
  const shown = data.before
    ? [["Before", (link) => amount(link.time[1])], ["After", (link) => amount(link.time[0])]]
    : [["Total", (link) => amount(link.time[0])], ["Share", (link) => share(link.time[0], total)]];
  if (data.hasCalls) shown.push(["Calls", ({ calls }) => (data.before ? `${calls[1]} → ${calls[0]}` : String(calls[0]))]);
  shown.push([`${heading}s`, (link) => linkTo(link.other)]);
  const table = growingTable(shown.map(([name]) => name), links, (link) => shown.map(([, cell]) => cell(link)), FIRST_ROWS);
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
  const row = data.functions[view.chosen];
  if (!row) return details.replaceChildren(element("p", "quiet", `Choose a ${data.nouns[0]} to see its callers and callees.`));
  const [heading, box] = [element("h2", "", row.name), data.flames[view.flame]?.frames[view.box]];
  /** @type {(label: string, text: string) => HTMLElement} */
  const figures = (label, text) => element("p", "", element("b", "", label), ` ${text}`);
  details.replaceChildren(
    heading,
    ...(box?.name === view.chosen ? [figures("On this path:", pathFigures(box))] : []),
    figures(`Whole ${data.nouns[0]}${row.status ? ` (${row.status})` : ""}:`, describe(row)),
    linkList(1, "Caller"),
    linkList(0, "Callee"),
    // Last, so that Tab goes from the table to the callers.
    copyButton(heading),
  );
  details.scrollTop = 0;
}

/** On a narrow screen the details lie under the table. */
export function revealDetails() {
  details.querySelector(".callers tbody tr, .callers p")?.scrollIntoView({ block: "nearest" });
}

export const setUpDetails = () => watch(["chosen", "box"], drawDetails);
