// From the exporter's lists of numbers to rows and frames.

import { data, isDifference } from "./data.js";

/**
 * @typedef {{calls: number, self: number, total: number}} Figures
 * @typedef {Figures & {name: string, before?: Figures, critical?: number, status: string, fails: string, interval?: (number | null)[]}} Row
 * @typedef {Figures & {name: string, before?: Figures, depth: number, left: number, width: number, path: number, parent?: Frame}} Frame
 */

/** @param {Row | Frame} it */
export const growth = (it) => it.self - (it.before?.self ?? 0);

/** @param {number} parts */
export const callsOf = (parts) => (data.partsOfCall > 1 ? Math.round((100 * parts) / data.partsOfCall) / 100 : parts);

/** @type {(numbers: number[], at?: number) => Figures} */
const figuresAt = (numbers, at = 0) => ({ calls: callsOf(numbers[at]), self: numbers[at + 1], total: numbers[at + 2] });

/** @type {(scope: import("./data.js").PackedScope) => Row[]} */
export const unpackRows = ({ rows }) =>
  rows.map(([name, [calls, self, total], critical, changed]) => {
    const [before, status = "", fails = "", interval] = changed ?? [];
    return { name: data.names[name], calls: callsOf(calls), self, total, before: before && figuresAt(before), critical: critical ?? undefined, status, fails, interval };
  });

/** @type {(hash: number, next: number) => number} A step of FNV-1a. */
const mixed = (hash, next) => Math.imul(hash ^ next, 16777619) >>> 0;

/** @param {string} name */
export function hashOf(name) {
  let hash = 2166136261;
  for (let at = 0; at < name.length; at++) hash = mixed(hash, name.charCodeAt(at));
  return hash;
}

/**
 * A frame's `path` is a hash of the names on it, so it is the same in the next export.
 * @param {import("./data.js").PackedFlame} flame
 */
export function unpackFrames({ frames: numbers }) {
  const [frames, open, hashes] = /** @type {[Frame[], Frame[], number[]]} */ ([[], [], []]);
  for (let at = 0; at < numbers.length; at += isDifference ? 9 : 5) {
    const [name, depth, { calls, self, total }] = [data.names[numbers[at]], numbers[at + 1], figuresAt(numbers, at + 2)];
    const [before, width] = isDifference ? [figuresAt(numbers, at + 5), numbers[at + 8]] : [undefined, total];
    const [parent, sibling] = [open[depth - 1], open[depth]];
    const left = sibling ? sibling.left + sibling.width : (parent?.left ?? 0);
    const path = mixed(parent?.path ?? 0, (hashes[numbers[at]] ??= hashOf(name)));
    open.length = depth;
    open.push({ name, calls, self, total, before, depth, left, width, path, parent });
    frames.push(open[depth]);
  }
  return frames;
}
