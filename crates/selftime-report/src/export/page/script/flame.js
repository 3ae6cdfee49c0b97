// The flame graph.

import { data, growth } from "./data.js";
import { button, byId, element } from "./dom.js";
import { amountWithUnit, counted, describe, share } from "./format.js";
import { matches } from "./search.js";
import { show, view, watch } from "./view.js";

/** @typedef {import("./data.js").Frame} Frame */

const LEVEL_HEIGHT = 20;
/** As a share of the width. */
const NARROWEST = 0.002;
const graph = byId("flame");
/** @type {Map<Frame, HTMLElement>} */
const boxes = new Map();

const shownFlame = () => data.flames[view.flame] ?? data.flames[0];

/** @type {(frame: Frame, largestChange: number) => string} */
function colour(frame, largestChange) {
  if (matches) return matches[frame.name] ? "var(--match)" : "var(--neutral)";
  if (!frame.before) return `hsl(${12 + ((frame.name * 37) % 36)} 80% var(--lightness))`;
  const strength = growth(frame) === 0 ? 0 : 20 + (80 * Math.abs(growth(frame))) / largestChange;
  return `color-mix(in srgb, var(${growth(frame) > 0 ? "--grew" : "--shrank"}) ${strength}%, var(--neutral))`;
}

/** @param {Frame} frame */
function pathStatus({ before, total }) {
  if (!before) return "";
  return before.total === 0 ? "new" : total === 0 ? "vanished" : "";
}

/** @param {Frame} frame */
export function pathFigures(frame) {
  const { weight, width } = shownFlame();
  if (shownFlame() === data.flames[0]) return describe(frame);
  return `${weight.toLowerCase()} ${amountWithUnit(frame.total)} (${share(frame.total, width)}), ${amountWithUnit(frame.self)} of it its own`;
}

/** @type {(frame: Frame, key: string) => Frame | undefined} */
function neighbour(frame, key) {
  /** @type {(outer: Frame, inner: Frame) => boolean} */
  const holds = (outer, inner) => inner.left >= outer.left && inner.left < outer.left + outer.width;
  /** @param {number} step */
  const level = (step) => [...boxes.keys()].filter((other) => other.depth === frame.depth + step);
  if (key === "ArrowUp") return level(-1).find((other) => holds(other, frame));
  if (key === "ArrowDown") return level(1).find((other) => holds(frame, other));
  return level(0)[level(0).indexOf(frame) + (key === "ArrowLeft" ? -1 : 1)];
}

/** @type {(frame: Frame, index: number) => HTMLElement} */
function makeBox(frame, index) {
  const { name } = data.functions[frame.name];
  const made = button(pathStatus(frame), () => show({ chosen: frame.name, box: index, zoom: index }), name);
  const figures = `This path: ${pathFigures(frame)}`;
  made.title = `${name}\n${figures}`;
  made.tabIndex = -1;
  for (const type of ["focus", "mouseenter"]) made.addEventListener(type, () => (byId("flame-status").textContent = `${figures}. ${name}`));
  made.addEventListener("keydown", (event) => {
    if (!event.key.startsWith("Arrow")) return;
    event.preventDefault();
    boxes.get(neighbour(frame, event.key) ?? frame)?.focus();
  });
  return made;
}

function drawFlame() {
  const { frames, width: whole, leftOut } = shownFlame();
  const zoom = frames[view.zoom];
  const [left, width] = zoom ? [zoom.left, zoom.width] : [0, whole];
  const largestChange = frames.reduce((largest, frame) => Math.max(largest, Math.abs(growth(frame))), 1);
  const hadFocus = graph.contains(document.activeElement) || document.activeElement === byId("reset");
  const [drawn, marked] = [document.createDocumentFragment(), new Set()];
  let levels = 0;
  boxes.clear();
  for (const [index, frame] of frames.entries()) {
    const [from, to] = [Math.max(0, (frame.left - left) / width), Math.min(1, (frame.left + frame.width - left) / width)];
    const isNarrow = to - from < NARROWEST;
    if (to <= from || (isNarrow && !matches?.[frame.name])) continue;
    // A match that is too narrow for a box gets a mark, which those right beside it share.
    const spot = `${frame.depth} ${Math.floor(from / NARROWEST)}`;
    if (isNarrow && marked.has(spot)) continue;
    const made = drawn.appendChild(isNarrow ? element("span", "mark") : makeBox(frame, index));
    made.style.cssText = `left:${100 * from}%;top:${frame.depth * LEVEL_HEIGHT}px`;
    if (isNarrow) {
      marked.add(spot);
    } else {
      Object.assign(made.style, { width: `${100 * (to - from)}%`, backgroundColor: colour(frame, largestChange) });
      boxes.set(frame, made);
    }
    levels = Math.max(levels, frame.depth + 1);
  }
  graph.replaceChildren(drawn);
  graph.style.height = `${levels * LEVEL_HEIGHT}px`;
  const entrance = boxes.get(zoom) ?? boxes.values().next().value;
  if (entrance) entrance.tabIndex = 0;
  if (hadFocus) entrance?.focus();
  byId("reset").hidden = !zoom;
  byId("left-out").textContent = leftOut ? `Too narrow or too deep to draw: ${counted(leftOut, ["path", "paths"])}. The table counts them.` : "";
}

export function setUpFlameGraph() {
  byId("flame-section").hidden = data.flames.length === 0;
  if (data.flames.length === 0) return;
  const weights = data.flames.map(({ weight }, flame) => button("", () => show({ flame, zoom: -1, box: -1 }), weight));
  if (weights.length > 1) byId("weights").append(...weights);
  watch(["flame"], () => weights.forEach((it, index) => (it.ariaPressed = String(data.flames[index] === shownFlame()))));
  byId("legend").hidden = !data.before;
  byId("reset").addEventListener("click", () => show({ zoom: -1 }));
  watch(["flame", "zoom", "search"], drawFlame);
}
