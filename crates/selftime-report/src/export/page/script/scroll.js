// Scrolling to things. Nothing may move under a pointer that is about to click again.

import { byId } from "./dom.js";

/** In milliseconds: the longest that systems usually allow between the two clicks. */
const DOUBLE_CLICK = 500;
const AIR = 8;

/**
 * The least scrolling that brings `inner` between two heights. Of one too tall, the top wins.
 * @type {(inner: Element, top: number, bottom: number) => number}
 */
function distanceInto(inner, top, bottom) {
  const place = inner.getBoundingClientRect();
  return Math.min(place.top - top, Math.max(0, place.bottom - bottom));
}

/** @param {Element} it */
const distanceIntoView = (it) => distanceInto(it, byId("toolbar").offsetHeight + AIR, innerHeight - AIR);

/** @param {Element} it */
export const isInView = (it) => distanceIntoView(it) === 0;

/** @param {Element | null | undefined} it */
export const bringIntoView = (it) => it && scrollBy(0, distanceIntoView(it));

/** @type {(inner: Element, pane: Element) => number} */
export function distanceIntoPane(inner, pane) {
  const { top, bottom } = pane.getBoundingClientRect();
  return distanceInto(inner, top, bottom);
}

let waitingScroll = 0;

/**
 * Scrolls at once after a key, and after a click when it can no longer become a double click.
 * @type {(cause: Event, scroll: () => void) => void}
 */
export function scrollAfter(cause, scroll) {
  clearTimeout(waitingScroll);
  if (cause instanceof MouseEvent && cause.detail > 0) waitingScroll = window.setTimeout(scroll, DOUBLE_CLICK);
  else scroll();
}

export function setUpScrolling() {
  for (const type of ["pointerdown", "wheel", "keydown"]) addEventListener(type, () => clearTimeout(waitingScroll), { capture: true, passive: true });
  // Where the first click has put something else under the pointer, the second is not meant for that.
  let firstTarget = /** @type {EventTarget | null} */ (null);
  /** @param {MouseEvent} event */
  function dropStrayClick(event) {
    const target = event.target instanceof Element ? (event.target.closest("button, .row") ?? event.target) : null;
    if (event.detail < 2) firstTarget = target;
    if (target === firstTarget) return;
    event.preventDefault();
    event.stopPropagation();
  }
  addEventListener("mousedown", dropStrayClick, { capture: true });
  addEventListener("click", dropStrayClick, { capture: true });
  // The browser does not know that the toolbar covers the top of the window.
  addEventListener("keyup", (event) => event.key === "Tab" && bringIntoView(document.querySelector("main :focus:not(#toolbar *)")));
}
