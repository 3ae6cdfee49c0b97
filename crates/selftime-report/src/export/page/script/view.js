// What the reader is looking at. It lives in the address, so that it can be reloaded, sent and undone.

const START = {
  /** The function whose details are shown. */
  chosen: -1,
  /** The box of the flame graph by which it was chosen. */
  box: -1,
  zoom: -1,
  flame: 0,
  search: "",
  column: 0,
  /** 1 if the table is in the opposite of its column's usual order. */
  reversed: 0,
  step: 0,
};

/** @typedef {typeof START} View */

/** Anyone can edit an address, so no number here is sure to be in range. */
export const view = { ...START };

/** @type {[(keyof View)[], () => void][]} */
const watchers = [];

/**
 * Draws now, and again whenever one of these parts of the view changes.
 * @param {(keyof View)[]} keys
 * @param {() => void} draw
 */
export function watch(keys, draw) {
  watchers.push([keys, draw]);
  draw();
}

/** @param {Partial<View>} changes */
function apply(changes) {
  const old = { ...view };
  Object.assign(view, changes);
  for (const [keys, draw] of watchers) if (keys.some((key) => old[key] !== view[key])) draw();
}

function viewInAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const entries = Object.entries(START).map(([key, start]) => {
    const text = given.get(key) ?? String(start);
    return [key, typeof start === "string" ? text : /^\d+$/.test(text) ? Number(text) : start];
  });
  return /** @type {View} */ (Object.fromEntries(entries));
}

/**
 * @param {Partial<View>} changes
 * @param {boolean} isNewStep False where Back should undo it together with the previous change.
 */
export function show(changes, isNewStep = true) {
  apply(changes);
  const changed = Object.entries(view).filter(([key, value]) => value !== START[/** @type {keyof View} */ (key)]);
  const hash = String(new URLSearchParams(changed.map(([key, value]) => [key, String(value)])));
  if (hash === location.hash.slice(1)) return;
  try {
    history[isNewStep ? "pushState" : "replaceState"](null, "", `#${hash}`);
  } catch {
    // A page in a notebook's frame has no address of its own, and works without.
  }
}

Object.assign(view, viewInAddress());
addEventListener("popstate", () => apply(viewInAddress()));
