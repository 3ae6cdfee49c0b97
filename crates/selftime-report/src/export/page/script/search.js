// Which functions match the search, and how much time lies under them.

import { data } from "./data.js";
import { byId } from "./dom.js";
import { amountWithUnit, counted, share } from "./format.js";
import { show, view, watch } from "./view.js";

const lowerNames = data.functions.map((row) => row.name.toLowerCase());

/** By function: whether it matches. `null` without a search. */
export let matches = /** @type {boolean[] | null} */ (null);

/**
 * A match within a match counts once.
 * @param {import("./data.js").Side} side
 */
function timeUnderMatches({ paths, hasAllPaths, covered }) {
  let [time, matchDepth] = [0, Infinity];
  for (let at = 0; at < paths.length; at += 3) {
    if (paths[at] > matchDepth) continue;
    matchDepth = matches?.[paths[at + 1]] ? paths[at] : Infinity;
    if (matchDepth !== Infinity) time += paths[at + 2];
  }
  return `${hasAllPaths ? "" : "at least "}${amountWithUnit(time)}, ${share(time, covered)}`;
}

function searchResult() {
  const count = matches?.filter(Boolean).length;
  if (!count) return matches ? "Nothing matches." : "";
  const times = [data.before, data.now].flatMap((side) => (side?.paths.length ? [timeUnderMatches(side)] : []));
  const under = times.length ? `; under ${count === 1 ? "it" : "them"}: ${times.join(" → ")}` : "";
  return `${counted(count, data.nouns)} ${count === 1 ? "matches" : "match"}${under}.`;
}

/** Comes before whatever shows the matches. */
export function setUpSearch() {
  const input = /** @type {HTMLInputElement} */ (byId("search"));
  watch(["search"], () => {
    const wanted = view.search.trim().toLowerCase();
    matches = wanted ? lowerNames.map((name) => name.includes(wanted)) : null;
    if (input.value !== view.search) input.value = view.search;
    byId("found").textContent = searchResult();
  });
  // Back undoes a whole search, not a letter of it.
  let isTyping = false;
  input.addEventListener("input", () => {
    show({ search: input.value }, !isTyping);
    isTyping = true;
  });
  input.addEventListener("blur", () => (isTyping = false));
  addEventListener("popstate", () => (isTyping = false));
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      isTyping = false;
      show({ search: "", zoom: -1 });
    } else if (event.key === "/" && event.target !== input) {
      event.preventDefault();
      input.focus();
    }
  });
}
