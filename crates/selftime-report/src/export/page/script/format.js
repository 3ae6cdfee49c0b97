// Figures as the command prints them.

import { data } from "./data.js";
import { shown } from "./shown.js";
import { growth } from "./unpack.js";

/**
 * An exact half goes to the even digit, as in Rust. `toFixed` would round it up.
 * @param {number} value
 * @param {number} decimals
 */
function fixed(value, decimals) {
  const [, kept] = /^(.*[02468])\.?50{24}$/.exec(value.toFixed(decimals + 25)) ?? [];
  return kept ?? value.toFixed(decimals);
}

/** @type {Record<string, [number, string][]>} The largest first. */
const SCALES = {
  ns: [[1e9, "s"], [1e6, "ms"], [1e3, "µs"], [1, "ns"]],
  bytes: [[2 ** 30, "GiB"], [2 ** 20, "MiB"], [2 ** 10, "KiB"], [1, "B"]],
};

/** @param {number} value Not negative. */
export function amount(value) {
  const scales = SCALES[data.unit];
  if (!scales) return String(value);
  const [scale, name] = scales.find(([scale]) => value >= scale * 0.9995) ?? scales[scales.length - 1];
  const scaled = value / scale;
  return `${fixed(scaled, scale === 1 ? 0 : Number(scaled < 9.995) + Number(scaled < 99.95))} ${name}`;
}

/** @type {(count: number, nouns: [string, string]) => string} */
export const counted = (count, nouns) => `${count} ${nouns[count === 1 ? 0 : 1]}`;

/** @param {number} value */
export const amountWithUnit = (value) => (SCALES[data.unit] ? amount(value) : counted(value, [data.unit.replace(/^(tick|sample)s$/, "$1"), data.unit]));

/** @param {number} change */
export const signedAmount = (change) => ["-", "", "+"][Math.sign(change) + 1] + amount(Math.abs(change));

/** @type {(part: number, whole: number) => string} */
export const share = (part, whole) => `${fixed(whole ? (part / whole) * 100 : 0, 1)}%`;

const [onGpu, onBoth, bounded] = [data.sides?.gpu, data.sides?.both, data.bounded].map((names) => new Set(names));

/** @param {string} name */
export const sideOf = (name) => (onBoth.has(name) ? "both" : onGpu.has(name) ? "GPU" : "host");

/**
 * The time of which these rows are a share. The host and a GPU run side by side, so each has its own.
 * @param {{name: string}[]} rows
 */
export function wholeOf(rows) {
  const [side, other] = new Set(rows.map((it) => sideOf(it.name)));
  const isOneSide = data.sides && !shown.thread && !other && side !== "both";
  return (isOneSide && data.sides?.covered[side === "GPU" ? 1 : 0]) || shown.scope.covered[0];
}

/** @type {(row: {name: string}) => string} What stands before its total. */
export const atMost = (row) => (bounded.has(row.name) ? "≤ " : "");

/** @param {number | null} percent */
export const signedPercent = (percent) => (percent === null ? "" : `${percent < 0 ? "-" : "+"}${fixed(Math.abs(percent), 1)}%`);

/** @type {(before: number, after: number) => string} Empty where there was nothing before. */
export const percentChange = (before, after) => (before ? (after < before ? "-" : "+") + share(Math.abs(after - before), before) : "");

/** @param {import("./unpack.js").Row | import("./unpack.js").Frame} it */
export function describe(it) {
  const [before, whole] = [it.before, wholeOf([it])];
  const parts = before
    ? [
        `self ${amount(before.self)} → ${amount(it.self)} (${[signedAmount(growth(it)), percentChange(before.self, it.self)].filter(Boolean).join(", ")})`,
        `total ${atMost(it)}${amount(before.total)} → ${atMost(it)}${amount(it.total)}`,
      ]
    : [`self ${amount(it.self)} (${share(it.self, whole)})`, `total ${atMost(it)}${amount(it.total)} (${atMost(it)}${share(it.total, whole)})`];
  if ("critical" in it && it.critical !== undefined) parts.push(`critical ${amount(it.critical)}`);
  if (data.hasCalls) parts.push(before ? `calls ${before.calls} → ${it.calls}` : counted(it.calls, ["call", "calls"]));
  return parts.join(", ");
}
