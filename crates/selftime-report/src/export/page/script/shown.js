// What the names in the view stand for in this page.

import { data } from "./data.js";
import { unpackFrames, unpackRows } from "./unpack.js";
import { view, watch } from "./view.js";

/** @typedef {import("./unpack.js").Frame} Frame */

/** A part is undefined where the view names none, or one that is not there. */
export const shown = {
  thread: /** @type {import("./data.js").Thread | undefined} */ (undefined),
  request: /** @type {string | undefined} */ (undefined),
  scope: data.whole,
  rows: /** @type {import("./unpack.js").Row[]} */ ([]),
  chosen: /** @type {import("./unpack.js").Row | undefined} */ (undefined),
  flame: /** @type {import("./data.js").PackedFlame | undefined} */ (undefined),
  frames: /** @type {Frame[]} */ ([]),
  zoom: /** @type {Frame | undefined} */ (undefined),
  /** The names that the search finds. */
  matches: /** @type {Set<string> | undefined} */ (undefined),
};

/** @param {Frame} frame */
export const addressOf = (frame) => `${frame.name}@${frame.path.toString(36)}`;

/** Comes before whatever draws. */
export function setUpShown() {
  watch(["thread", "request"], () => {
    shown.thread = data.threads.find((it) => it.scope && it.name === view.thread);
    const paired = data.requests.filter(([, , , , scope]) => scope);
    const [request, , , , scope] = paired.find(([name]) => name === view.request) ?? paired[0] ?? [];
    shown.request = request;
    shown.scope = shown.thread?.scope ?? scope ?? data.whole;
    shown.rows = unpackRows(shown.scope);
  });
  watch(["thread", "request", "function"], () => (shown.chosen = shown.rows.find((it) => it.name === view.function)));
  watch(["thread", "request", "weight"], () => {
    shown.flame = shown.scope.flames.find((it) => it.weight === view.weight) ?? shown.scope.flames[0];
    shown.frames = shown.flame ? unpackFrames(shown.flame) : [];
  });
  watch(["thread", "request", "weight", "zoom"], () => {
    const path = parseInt(view.zoom.slice(view.zoom.lastIndexOf("@") + 1), 36);
    shown.zoom = shown.frames.find((it) => it.path === path && addressOf(it) === view.zoom);
  });
  watch(["thread", "request", "search"], () => {
    const wanted = view.search.trim().toLowerCase();
    shown.matches = wanted ? new Set(shown.rows.map((it) => it.name).filter((name) => name.toLowerCase().includes(wanted))) : undefined;
  });
}
