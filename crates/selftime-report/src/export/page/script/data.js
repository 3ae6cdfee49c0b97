// What the exporter has put into the page.

import { byId } from "./dom.js";

/**
 * @typedef {{calls: number, self: number, total: number}} Figures
 * @typedef {Figures & {name: string, critical?: number, before?: Figures, status?: "new" | "vanished", fails?: boolean}} Row
 * @typedef {Figures & {name: number, depth: number, left: number, width: number, before?: Figures}} Frame
 * @typedef {object} Flame
 * @property {string} weight What the widths are.
 * @property {Frame[]} frames Depth first.
 * @property {number} width
 * @property {number} leftOut
 * @typedef {object} Side One profile, of two in a difference.
 * @property {number} covered
 * @property {[number | null, number, number, number][]} edges Caller, callee, calls and time.
 * @property {number[]} paths The call tree, depth first: three numbers for depth, function and total.
 * @property {boolean} hasAllPaths
 * @typedef {{name: string, span: number, busy: number, top: string}} Thread
 * @typedef {object} Entry
 * @property {string} text
 * @property {string[]} lines
 * @property {[number, number]} credited In ticks from the first of the timeline.
 * @typedef {{firstTick: string, legend: string, rows: [string, string][]}} Timeline
 * @typedef {{rule: string, result: string | null, entries: Entry[], timeline: Timeline | null}} Lesson
 * @typedef {object} Data
 * @property {string} title
 * @property {string} summary
 * @property {string} unit
 * @property {[string, string]} nouns What one row is, and what several are.
 * @property {boolean} hasCalls
 * @property {{passed: boolean, lines: string[]} | null} verdict
 * @property {string[]} filters
 * @property {string[]} warnings
 * @property {Row[]} functions By name. Everything else refers to places in this list.
 * @property {Side} now
 * @property {Side | null} before Only in a difference, as every `before` is.
 * @property {Flame[]} flames
 * @property {Thread[]} threads The busiest first.
 * @property {Lesson | null} lesson
 */

/** @type {Data} */
export const data = JSON.parse(byId("data").textContent ?? "");

/** @param {Row | Frame} it */
export const growth = (it) => it.self - (it.before?.self ?? 0);
