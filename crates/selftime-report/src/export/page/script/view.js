// What the reader is looking at. It lives in the address, so that it can be reloaded, sent and undone.
// It goes by names, so that a link still holds when the page is exported again.

const START = {
  thread: "",
  /** In a difference of spans: the kind. By default it is the first. */
  request: "",
  /** The one whose details are shown. */
  function: "",
  weight: "time",
  zoom: "",
  search: "",
  /** Of a difference, only the rows with this status are listed. */
  status: "",
  /** A column's heading. */
  sort: "",
  /** 1 if the table is in the opposite of its column's usual order. */
  reversed: 0,
  step: 0,
};

/** @typedef {typeof START} View */

const KEYS = /** @type {(keyof View)[]} */ (Object.keys(START));

/** Anyone can edit an address, so nothing here is sure to exist. */
export const view = viewInAddress();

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
  const changed = KEYS.filter((key) => key in changes && changes[key] !== view[key]);
  Object.assign(view, changes);
  for (const [keys, draw] of watchers) if (keys.some((key) => changed.includes(key))) draw();
  return changed;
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
  if (apply(changes).length === 0) return;
  const hash = String(new URLSearchParams(KEYS.filter((key) => view[key] !== START[key]).map((key) => [key, String(view[key])])));
  try {
    history[isNewStep ? "pushState" : "replaceState"](null, "", location.href.split("#")[0] + (hash && `#${hash}`));
  } catch {
    // A page in a notebook's frame has no address of its own, and works without.
  }
}

/**
 * Takes the view from the address on Back, Forward and a pasted link.
 * @param {(changed: (keyof View)[]) => void} arrive Runs after each of those, and now.
 */
export function followAddress(arrive) {
  history.scrollRestoration = "manual";
  addEventListener("popstate", () => arrive(apply(viewInAddress())));
  arrive(KEYS);
}
