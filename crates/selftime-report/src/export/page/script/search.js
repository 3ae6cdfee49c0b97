// The search, and how much of the flame graph lies under what it finds.

import { data, isDifference } from "./data.js";
import { byId } from "./dom.js";
import { scrollGraphTo } from "./flame.js";
import { amountWithUnit, counted, share, wholeOf } from "./format.js";
import { bringIntoView } from "./scroll.js";
import { shown } from "./shown.js";
import { show, view, watch } from "./view.js";

/** @typedef {import("./unpack.js").Frame} Frame */

/**
 * The matches within the zoom that lie in no other match. Under a match, that is the zoom itself.
 * @param {Set<string>} matches
 */
function outermostMatches(matches) {
  const { frames, zoom } = shown;
  for (let caller = zoom; zoom && caller; caller = caller.parent) if (matches.has(caller.name)) return [zoom];
  const found = [];
  let matchDepth = Infinity;
  for (let at = zoom ? frames.indexOf(zoom) + 1 : 0; frames[at]?.depth > (zoom?.depth ?? -1); at++) {
    if (frames[at].depth > matchDepth) continue;
    matchDepth = matches.has(frames[at].name) ? frames[at].depth : Infinity;
    if (matchDepth !== Infinity) found.push(frames[at]);
  }
  return found;
}

/** @type {(matches: Set<string>, flame: import("./data.js").PackedFlame) => string} */
function timeUnder(matches, flame) {
  const { scope, thread, zoom } = shown;
  const found = outermostMatches(matches);
  /** @type {(total: (frame: Frame) => number, whole: number) => string} */
  const side = (total, whole) => {
    const time = found.reduce((sum, frame) => sum + total(frame), 0);
    return `${flame.leftOut ? "at least " : ""}${amountWithUnit(time)}, ${share(time, zoom ? total(zoom) : whole)}`;
  };
  const sides = [side((it) => it.total, isDifference || data.sides ? wholeOf(found) : flame.width)];
  if (isDifference) sides.unshift(side((it) => it.before?.total ?? 0, scope.covered[1]));
  const where = [flame.weight === "critical" && " on the critical path", zoom ? " in the zoom" : thread && " on this thread"];
  return `; under ${matches.size === 1 ? "it" : "them"}${where.filter(Boolean).join("")}: ${sides.join(" → ")}`;
}

function searchResult() {
  const { matches, flame } = shown;
  if (!matches?.size) return matches ? "Nothing matches." : "";
  return `${counted(matches.size, data.nouns)} ${matches.size === 1 ? "matches" : "match"}${flame ? timeUnder(matches, flame) : ""}.`;
}

export function setUpSearch() {
  const input = /** @type {HTMLInputElement} */ (byId("search"));
  watch(["thread", "request", "weight", "zoom", "search"], () => {
    if (input.value !== view.search) input.value = view.search;
    byId("found").textContent = searchResult();
  });
  // Back undoes a whole search, not a letter of it.
  let isTyping = false;
  input.addEventListener("input", () => {
    show({ search: input.value }, !isTyping);
    isTyping = true;
    bringIntoView(scrollGraphTo("match"));
  });
  input.addEventListener("blur", () => (isTyping = false));
  addEventListener("popstate", () => (isTyping = false));
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      isTyping = false;
      show({ search: "", zoom: "" });
      bringIntoView(document.querySelector("#flame :focus, .row:focus"));
    } else if (event.key === "/" && event.target !== input) {
      event.preventDefault();
      input.focus({ preventScroll: true });
    }
  });
}
