// What the exporter has put into the page. It writes each name once, and elsewhere its number.

import { byId } from "./dom.js";

/**
 * @typedef {[calls: number, self: number, total: number]} PackedFigures
 * @typedef {[before: PackedFigures, status: string, fails: "" | "self" | "total" | "trimmed", interval: (number | null)[]]} Changed The interval is in percent.
 * @typedef {[name: number, now: PackedFigures, critical: number | null, changed: Changed | null]} PackedRow
 * @typedef {[caller: number | null, callee: number, calls: number, time: number | null]} Edge
 * @typedef {object} PackedFlame
 * @property {"time" | "critical"} weight What the widths are.
 * @property {number[]} frames Depth first: name, depth and figures; in a difference also those before, and a width.
 * @property {number} width
 * @property {number} leftOut How many paths it had no room for.
 * @typedef {object} PackedScope The whole profile, one thread, or one kind of request. Pairs are now, then in a difference before.
 * @property {number[]} covered
 * @property {PackedRow[]} rows By name.
 * @property {Edge[][]} edges
 * @property {PackedFlame[]} flames
 * @typedef {object} Thread
 * @property {string} name No other thread has it.
 * @property {string} process With its file, as far as the threads differ in those.
 * @property {number} span
 * @property {number} busy
 * @property {string} top
 * @property {PackedScope | null} scope
 * @typedef {[name: string, counts: number[], durations: number[], status: string, scope: PackedScope | null]} Request Pairs are before, then now.
 * @typedef {object} Entry
 * @property {string} text
 * @property {string[]} lines
 * @property {[number, number]} credited In ticks from the first of the timeline.
 * @typedef {{firstTick: string, legend: string, rows: [string, string][]}} Timeline
 * @typedef {object} Lesson
 * @property {string} rule Where there are no entries: why not.
 * @property {string} result
 * @property {Entry[]} entries
 * @property {Timeline | null} timeline
 * @typedef {object} Data
 * @property {string} title
 * @property {string} summary
 * @property {string} unit
 * @property {[string, string]} nouns What one row is, and what several are.
 * @property {boolean} hasCalls
 * @property {number} partsOfCall So many make one call, since a mean request has fractions.
 * @property {boolean} hasCallers False where no sample has a stack.
 * @property {boolean} hasEdgeTimes False where the calls of each caller are only counted.
 * @property {boolean} hasStarts False where the trace has only durations.
 * @property {{covered: [host: number, gpu: number], gpu: string[], both: string[]} | null} sides Rows in neither list ran on the host.
 * @property {string[]} bounded The rows whose total is only an upper bound.
 * @property {{passed: boolean, lines: string[]} | null} verdict
 * @property {string[]} damage
 * @property {string[]} warnings
 * @property {string[]} filters
 * @property {string[]} notes
 * @property {Lesson | null} lesson
 * @property {PackedScope} whole
 * @property {Thread[]} threads The busiest first.
 * @property {Request[]} requests Those that fail first.
 * @property {string[]} names
 */

/** @type {Data} */
export const data = JSON.parse(byId("data").textContent ?? "");

export const isDifference = data.whole.covered.length > 1;
