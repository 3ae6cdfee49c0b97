// The columns of the table of functions.

import { data, isDifference } from "./data.js";
import { amount, atMost, percentChange, share, sideOf, signedAmount, signedPercent, wholeOf } from "./format.js";
import { growth } from "./unpack.js";

/**
 * @typedef {import("./unpack.js").Row} Row
 * @typedef {object} Column
 * @property {string} heading
 * @property {(row: Row, index: number) => number} rank The greatest comes first.
 * @property {(row: Row) => string} text
 * @property {"share" | "status" | "name"} [kind]
 */

/** @type {(heading: string, rank: (row: Row) => number, text: (value: number) => string) => Column} */
const figure = (heading, rank, text) => ({ heading, rank, text: (row) => text(rank(row)) });

/** @param {Row} row */
const selfBefore = (row) => row.before?.self ?? 0;

/** @type {(Column | false)[]} */
const ofProfile = [
  figure("Self", (row) => row.self, amount),
  { heading: "Share", rank: (row) => row.self / (wholeOf([row]) || 1), text: (row) => share(row.self, wholeOf([row])), kind: "share" },
  data.sides !== null && { heading: "On", rank: (row) => ["host", "both", "GPU"].indexOf(sideOf(row.name)), text: (row) => sideOf(row.name) },
];

export const hasIntervals = data.whole.rows.some(([, , , changed]) => typeof changed?.[3][0] === "number");
/** With intervals, only the details have room for calls. */
const showsCalls = data.hasCalls && !hasIntervals;

/** @type {(heading: string, end: number) => Column} */
function bound(heading, end) {
  /** @param {Row} row */
  const percent = (row) => row.interval?.[end] ?? null;
  return { heading, rank: (row) => percent(row) ?? -Number.MAX_VALUE, text: (row) => signedPercent(percent(row)) };
}

/** @type {(Column | false)[]} */
const ofDifference = [
  figure("Change", growth, signedAmount),
  {
    heading: "%",
    rank: (row) => (selfBefore(row) ? growth(row) / selfBefore(row) : row.self && Number.MAX_VALUE),
    text: (row) => percentChange(selfBefore(row), row.self),
  },
  hasIntervals && bound("Low", 0),
  hasIntervals && bound("High", 1),
  figure("Self before", selfBefore, amount),
  figure("Self", (row) => row.self, amount),
  showsCalls && figure("Calls before", (row) => row.before?.calls ?? 0, String),
];

/** @type {Column} */
const status = {
  heading: "Status",
  rank: (row) => (row.fails ? 4 : 0) + ({ new: 3, vanished: 2, "": 0 }[row.status] ?? 1),
  text: (row) => (!row.fails ? row.status : row.fails !== "self" ? `FAIL ${row.fails}` : row.status === "new" ? "FAIL new" : "FAIL"),
  kind: "status",
};

/** @type {Column[]} */
export const columns = [
  ...(isDifference ? ofDifference : ofProfile),
  showsCalls && figure("Calls", (row) => row.calls, String),
  /** @type {Column} */ ({ heading: "Total", rank: (row) => row.total, text: (row) => atMost(row) + amount(row.total) }),
  data.whole.flames.some((it) => it.weight === "critical") && figure("Critical", (row) => row.critical ?? 0, amount),
  isDifference && status,
  /** @type {Column} */ ({ heading: "Name", rank: (_, index) => -index, text: (row) => row.name, kind: "name" }),
].filter((column) => column !== false);
