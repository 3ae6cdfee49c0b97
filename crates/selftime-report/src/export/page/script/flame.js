// The flame graph.

import { data, isDifference } from "./data.js";
import { button, byId, element, isShortcut } from "./dom.js";
import { amountWithUnit, counted, describe, share } from "./format.js";
import { bringIntoView, distanceIntoPane, isInView } from "./scroll.js";
import { addressOf, shown } from "./shown.js";
import { growth, hashOf } from "./unpack.js";
import { show, watch } from "./view.js";

/** @typedef {import("./unpack.js").Frame} Frame */

const LEVEL_HEIGHT = 20;
/** How many are drawn below the zoom. */
const MOST_LEVELS = 400;
/** As a share of the width. */
const NARROWEST = 0.002;
const [graph, graphPane] = [byId("flame"), byId("flame-pane")];
/** @type {Map<Frame, HTMLElement>} */
const boxes = new Map();

/** @type {(frame: Frame, largestChange: number) => string} In a difference, a search changes no colour. */
function colour(frame, largestChange) {
  if (isDifference) {
    const strength = growth(frame) === 0 ? 0 : 20 + (80 * Math.abs(growth(frame))) / largestChange;
    return `color-mix(in srgb, var(${growth(frame) > 0 ? "--grew" : "--shrank"}) ${strength}%, var(--neutral))`;
  }
  if (shown.matches) return shown.matches.has(frame.name) ? "var(--match)" : "var(--neutral)";
  return `hsl(${12 + (hashOf(frame.name) % 36)} 80% var(--lightness))`;
}

/** @param {Frame} frame */
function pathStatus({ before, total }) {
  if (!before) return "";
  return before.total === 0 ? "new" : total === 0 ? "vanished" : "";
}

/** @param {Frame} frame */
export function pathFigures(frame) {
  if (shown.flame?.weight !== "critical") return describe(frame);
  return `critical path ${amountWithUnit(frame.total)} (${share(frame.total, shown.flame.width)}), ${amountWithUnit(frame.self)} of it its own`;
}

/** @type {(frame: Frame, key: string) => Frame | undefined} */
function neighbour(frame, key) {
  if (key === "ArrowUp") return frame.parent;
  if (key === "ArrowDown") return [...boxes.keys()].find((other) => other.parent === frame);
  const level = [...boxes.keys()].filter((other) => other.depth === frame.depth);
  return level[level.indexOf(frame) + (key === "ArrowLeft" ? -1 : 1)];
}

/** @param {Frame} frame */
function makeBox(frame) {
  const made = button(pathStatus(frame), () => show({ function: frame.name, zoom: addressOf(frame) }), frame.name);
  const figures = `This path: ${pathFigures(frame)}`;
  made.title = `${frame.name}\n${figures}`;
  made.tabIndex = -1;
  for (const type of ["focus", "mouseenter"]) made.addEventListener(type, () => (byId("flame-status").textContent = `${figures}. ${frame.name}`));
  made.addEventListener("keydown", (event) => {
    if (!event.key.startsWith("Arrow") || isShortcut(event)) return;
    event.preventDefault();
    const next = boxes.get(neighbour(frame, event.key) ?? frame);
    next?.focus();
    bringIntoView(next);
  });
  return made;
}

/** Gives the number of levels that it has drawn, and whether the graph goes deeper. */
function drawBoxes() {
  const { frames, zoom, matches, chosen } = shown;
  const [left, width] = zoom ? [zoom.left, zoom.width] : [0, shown.flame?.width ?? 0];
  const lastLevel = (zoom?.depth ?? 0) + MOST_LEVELS;
  const largestChange = frames.reduce((largest, frame) => Math.max(largest, Math.abs(growth(frame))), 1);
  const [drawn, ticks] = [document.createDocumentFragment(), new Set()];
  let [levels, goesDeeper] = [0, false];
  boxes.clear();
  for (const frame of frames) {
    const [from, to] = [Math.max(0, (frame.left - left) / width), Math.min(1, (frame.left + frame.width - left) / width)];
    const [isMatch, isChosen] = [Boolean(matches?.has(frame.name)), frame.name === chosen?.name];
    const [level, isWide] = [Math.min(frame.depth, lastLevel), to - from >= NARROWEST];
    goesDeeper ||= isWide && level === lastLevel;
    const hasBox = isWide && level < lastLevel;
    if (to <= from || !(hasBox || isMatch || isChosen)) continue;
    // What is marked and has no room for a box gets a tick, which those right beside it share.
    const spot = `${level} ${Math.floor(from / NARROWEST)} ${isMatch}`;
    if (!hasBox && ticks.has(spot)) continue;
    const made = drawn.appendChild(hasBox ? makeBox(frame) : element("span", "tick"));
    made.style.cssText = `left:min(${100 * from}%,100% - 2px);top:${level * LEVEL_HEIGHT}px`;
    made.classList.toggle("match", isMatch);
    made.classList.toggle("chosen", isChosen);
    made.classList.toggle("zoom", frame === zoom);
    if (hasBox) {
      Object.assign(made.style, { width: `${100 * (to - from)}%`, backgroundColor: colour(frame, largestChange) });
      boxes.set(frame, made);
    } else {
      ticks.add(spot);
    }
    // Choosing a row must not move the table, which lies beneath.
    if (hasBox || isMatch) levels = Math.max(levels, level + 1);
  }
  graph.replaceChildren(drawn);
  return { levels, goesDeeper };
}

function drawFlame() {
  const [focused] = [...boxes].find(([, box]) => box === document.activeElement) ?? [];
  const hadFocus = focused || document.activeElement === byId("reset");
  const { levels, goesDeeper } = drawBoxes();
  graph.style.height = `${levels * LEVEL_HEIGHT}px`;
  const entrance = (focused && boxes.get(focused)) ?? (shown.zoom && boxes.get(shown.zoom)) ?? boxes.values().next().value;
  if (entrance) entrance.tabIndex = 0;
  if (entrance && hadFocus) {
    entrance.focus({ preventScroll: true });
    graphPane.scrollTop += distanceIntoPane(entrance, graphPane);
  }
  byId("reset").hidden = !shown.zoom;
  const leftOut = shown.flame?.leftOut && `The graph lacks the ${counted(shown.flame.leftOut, ["path", "paths"])} with the least time; the table counts them.`;
  byId("left-out").textContent = [goesDeeper && "Zoom in on the last level to go deeper.", leftOut].filter(Boolean).join(" ");
}

/**
 * Scrolls the graph, but not the page, to a box with this mark, and gives the box: one that is in
 * sight already, or else the widest.
 * @param {"zoom" | "match" | "chosen"} mark
 */
export function scrollGraphTo(mark) {
  const marked = /** @type {HTMLElement[]} */ ([...graph.querySelectorAll(`.${mark}`)]);
  if (marked.length === 0) return undefined;
  const widest = () => marked.reduce((most, it) => (it.offsetWidth > most.offsetWidth ? it : most));
  const box = marked.find((it) => distanceIntoPane(it, graphPane) === 0 && isInView(it)) ?? widest();
  // In the middle, both its callers and its callees show.
  if (distanceIntoPane(box, graphPane) !== 0) graphPane.scrollTop = box.offsetTop - graphPane.clientHeight / 2;
  return box;
}

export function setUpFlameGraph() {
  const { flames } = data.whole;
  byId("flame-section").hidden = flames.length === 0;
  const weights = flames.map(({ weight }) => button("", () => show({ weight, zoom: "" }), weight === "time" ? "Time" : "Critical path"));
  if (weights.length > 1) byId("weights").append(...weights);
  watch(["weight"], () => weights.forEach((it, index) => (it.ariaPressed = String(flames[index].weight === shown.flame?.weight))));
  byId("legend").hidden = !isDifference;
  byId("reset").addEventListener("click", () => show({ zoom: "" }));
  watch(["thread", "request", "function", "weight", "zoom", "search"], drawFlame);
}
