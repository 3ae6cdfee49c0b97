// @ts-check
"use strict";

/**
 * @typedef {{calls: number, self: number, total: number}} Figures
 * @typedef {Figures & {name: string, before?: Figures}} Row
 * @typedef {Figures & {name: number, depth: number, left: number, width: number, before?: Figures}} Frame
 * @typedef {{text: string, lines: string[], credited: [number, number]}} Entry
 * @typedef {{firstTick: string, legend: string, rows: [string, string][]}} Timeline
 * @typedef {object} Data
 * @property {string} title
 * @property {string} unit
 * @property {number} covered
 * @property {number | null} coveredBefore Only in a difference, as every `before` is.
 * @property {string[]} warnings
 * @property {Row[]} functions By name. Frames and edges refer to places in this list.
 * @property {[number, number, number, number][]} edges Caller, callee, calls and time.
 * @property {Frame[]} frames Depth first.
 * @property {number} flameWidth
 * @property {number} leftOut
 * @property {{entries: Entry[], timeline: Timeline | null} | null} lesson
 */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {Data} */
const data = JSON.parse(byId("data").textContent ?? "");
const search = /** @type {HTMLInputElement} */ (byId("search"));

/**
 * Strings become text nodes, so a name is never markup.
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** @param {number} value */
function time(value) {
  if (data.unit === "ticks") return String(value);
  /** @type {[number, string][]} */
  const scales = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]];
  const found = scales.find(([scale]) => Math.abs(value) >= scale * 0.9995);
  if (!found) return `${value} ns`;
  const scaled = value / found[0];
  return `${Math.abs(scaled) < 100 ? scaled.toPrecision(3) : scaled.toFixed(0)} ${found[1]}`;
}

/** @param {number} value */
const signedTime = (value) => (value > 0 ? "+" : "") + time(value);
/** @param {number} part */
const share = (part) => `${((100 * part) / (data.covered || 1)).toFixed(1)}%`;
/** @param {Row | Frame} it */
const growth = (it) => it.self - (it.before?.self ?? 0);

/** @param {Row | Frame} it */
function describe(it) {
  const { before } = it;
  if (!before) return `self ${time(it.self)} (${share(it.self)}), total ${time(it.total)} (${share(it.total)}), calls ${it.calls}`;
  return `self ${time(before.self)} → ${time(it.self)} (${signedTime(growth(it))}), calls ${before.calls} → ${it.calls}`;
}

/** @param {number} index */
function nameCell(index) {
  const { name } = data.functions[index];
  const button = element("button", "", name);
  button.title = name;
  button.addEventListener("click", () => {
    showDetails(index);
    if (!button.isConnected) byId("details").focus();
  });
  return element("td", "name", button);
}

/** @param {number} index */
function showDetails(index) {
  const MOST_EDGES = 100;
  const row = data.functions[index];
  const parts = [element("h2", "", row.name), element("p", "", describe(row))];
  for (const [own, heading] of ["Callees", "Callers"].entries()) {
    const edges = data.edges.filter((edge) => edge[own] === index);
    const rows = edges.slice(0, MOST_EDGES).map((edge) =>
      element("tr", "", element("td", "", time(edge[3])), element("td", "", `${edge[2]} ×`), nameCell(edge[1 - own])));
    const rest = edges.length === 0 ? "None." : edges.length > rows.length ? `${edges.length - rows.length} more.` : "";
    parts.splice(2, 0, element("div", heading.toLowerCase(), element("h3", "", heading), element("table", "", ...rows), element("p", "quiet", rest)));
  }
  byId("details").replaceChildren(...parts);
}

const lowerNames = data.functions.map((row) => row.name.toLowerCase());
/** @param {number} index */
const matchesSearch = (index) => lowerNames[index].includes(search.value.toLowerCase());

function setUpTable() {
  const PAGE = 200;
  /** @typedef {{heading: string, rank: (row: Row, index: number) => number, text?: (value: number) => string}} Column */
  /** @type {Column[]} */
  const figures = data.coveredBefore === null
    ? [{ heading: "Self", rank: (row) => row.self, text: time }, { heading: "Share", rank: (row) => row.self, text: share }]
    : [
        { heading: "Change", rank: growth, text: signedTime },
        { heading: "Self before", rank: (row) => row.before?.self ?? 0, text: time },
        { heading: "Self", rank: (row) => row.self, text: time },
        { heading: "Calls before", rank: (row) => row.before?.calls ?? 0, text: String },
      ];
  /** @type {Column[]} */
  const columns = [
    ...figures,
    { heading: "Calls", rank: (row) => row.calls, text: String },
    { heading: "Total", rank: (row) => row.total, text: time },
    { heading: "Name", rank: (_, index) => index },
  ];
  let [sorted, direction, shown] = [columns[0], -1, PAGE];

  /** @type {(column: Column, index: number) => HTMLElement} */
  const cell = (column, index) => {
    if (!column.text) return nameCell(index);
    const text = column.text(column.rank(data.functions[index], index));
    const made = element("td", column.text === share ? "share" : "", text);
    if (column.text === share) made.style.setProperty("--share", text);
    return made;
  };
  const headings = columns.map((column) => {
    const button = element("button", "", column.heading);
    button.addEventListener("click", () => {
      direction = sorted === column ? -direction : column.text ? -1 : 1;
      sorted = column;
      draw();
    });
    return element("th", column.text ? "" : "name", button);
  });
  function draw() {
    const ranks = data.functions.map(sorted.rank);
    const found = [...ranks.keys()].filter(matchesSearch).sort((a, b) => direction * (ranks[a] - ranks[b]));
    const rows = found.slice(0, shown).map((index) => element("tr", "", ...columns.map((column) => cell(column, index))));
    byId("functions").querySelector("tbody")?.replaceChildren(...rows);
    headings.forEach((heading, index) => {
      heading.ariaSort = columns[index] !== sorted ? null : direction < 0 ? "descending" : "ascending";
    });
    byId("count").textContent = `${rows.length} of ${found.length}`;
    byId("more").hidden = rows.length === found.length;
  }
  byId("functions").querySelector("tr")?.append(...headings);
  byId("more").addEventListener("click", () => {
    shown += 5 * PAGE;
    draw();
  });
  search.addEventListener("input", () => {
    shown = PAGE;
    draw();
  });
  draw();
}

function setUpFlameGraph() {
  const [ROW, NARROWEST] = [20, 0.002];
  const flame = byId("flame");
  const largestChange = data.frames.reduce((largest, frame) => Math.max(largest, Math.abs(growth(frame))), 1);
  const note = data.leftOut > 0 ? `${data.leftOut} paths are too narrow or too deep to draw; the table counts them.` : "";
  /** @type {Frame | null} */
  let zoom = null;
  /** @type {Map<Frame, HTMLElement>} */
  const boxes = new Map();

  /** @param {Frame} frame */
  function colour(frame) {
    if (!frame.before) return `hsl(${12 + ((frame.name * 37) % 36)} 80% var(--lightness))`;
    const strength = growth(frame) === 0 ? 0 : 20 + (80 * Math.abs(growth(frame))) / largestChange;
    return `color-mix(in srgb, hsl(${growth(frame) > 0 ? 0 : 215} 85% var(--lightness)) ${strength}%, var(--neutral))`;
  }
  /** @type {(outer: Frame, inner: Frame) => boolean} */
  const holds = (outer, inner) => inner.left >= outer.left && inner.left < outer.left + outer.width;

  /** @type {(frame: Frame, key: string) => Frame | undefined} */
  function neighbour(frame, key) {
    /** @param {number} step */
    const level = (step) => [...boxes.keys()].filter((other) => other.depth === frame.depth + step);
    if (key === "ArrowUp") return level(-1).find((other) => holds(other, frame));
    if (key === "ArrowDown") return level(1).find((other) => holds(frame, other));
    return level(0)[level(0).indexOf(frame) + (key === "ArrowLeft" ? -1 : 1)];
  }
  /** @param {Frame} frame */
  function box(frame) {
    const { name } = data.functions[frame.name];
    const made = element("button", matchesSearch(frame.name) ? "" : "dimmed", name);
    made.title = `${name}: ${describe(frame)}`;
    made.tabIndex = frame === (zoom ?? boxes.keys().next().value ?? frame) ? 0 : -1;
    for (const type of ["focus", "mouseenter"]) made.addEventListener(type, () => (byId("flame-status").textContent = made.title));
    made.addEventListener("click", () => {
      showDetails(frame.name);
      zoomTo(frame);
    });
    made.addEventListener("keydown", (event) => {
      if (!event.key.startsWith("Arrow")) return;
      event.preventDefault();
      boxes.get(neighbour(frame, event.key) ?? frame)?.focus();
    });
    return made;
  }
  function draw() {
    const [left, width] = zoom ? [zoom.left, zoom.width] : [0, data.flameWidth];
    const drawn = document.createDocumentFragment();
    let levels = 0;
    boxes.clear();
    for (const frame of data.frames) {
      const [from, to] = [Math.max(0, (frame.left - left) / width), Math.min(1, (frame.left + frame.width - left) / width)];
      if (to - from < NARROWEST) continue;
      const made = box(frame);
      made.style.cssText = `left:${100 * from}%;width:${100 * (to - from)}%;top:${frame.depth * ROW}px;background:${colour(frame)}`;
      boxes.set(frame, drawn.appendChild(made));
      levels = Math.max(levels, frame.depth + 1);
    }
    flame.replaceChildren(drawn);
    flame.style.height = `${levels * ROW}px`;
    byId("reset").hidden = !zoom;
    byId("flame-status").textContent = note;
  }
  /** @param {Frame | null} frame */
  function zoomTo(frame) {
    zoom = frame;
    draw();
    (frame ? boxes.get(frame) : boxes.values().next().value)?.focus();
  }
  byId("reset").addEventListener("click", () => zoomTo(null));
  flame.addEventListener("keydown", (event) => event.key === "Escape" && zoomTo(null));
  search.addEventListener("input", draw);
  draw();
}

/** @param {{entries: Entry[], timeline: Timeline | null}} lesson */
function setUpSteps({ entries, timeline }) {
  let index = 0;
  /** @param {Entry} entry */
  function drawTimeline({ credited: [from, to] }) {
    if (!timeline) return;
    const ticks = [...timeline.rows[0][1]].map((_, offset) => element("th", "", String(Number(timeline.firstTick) + offset)));
    const lines = timeline.rows.map(([label, marks]) => {
      const cells = [...marks].map((mark, offset) => {
        const state = offset >= to ? "" : { "#": "running", "-": "paused" }[mark] ?? "";
        return element("td", state === "running" && offset >= from ? "running credited" : state, state ? mark : "");
      });
      return element("tr", "", element("th", "", label), ...cells);
    });
    byId("timeline").replaceChildren(element("caption", "quiet", timeline.legend), element("tr", "", element("th", "", "tick"), ...ticks), ...lines);
  }
  /** @param {number} by */
  function move(by) {
    index = Math.min(Math.max(index + by, 0), entries.length - 1);
    byId("step-number").textContent = `Event ${index + 1} of ${entries.length}: ${entries[index].text}`;
    byId("step").textContent = entries[index].lines.join("\n");
    byId("back").ariaDisabled = String(index === 0);
    byId("forward").ariaDisabled = String(index === entries.length - 1);
    drawTimeline(entries[index]);
  }
  byId("explain").hidden = false;
  byId("back").addEventListener("click", () => move(-1));
  byId("forward").addEventListener("click", () => move(1));
  byId("explain").addEventListener("keydown", (event) => move({ ArrowLeft: -1, ArrowRight: 1 }[event.key] ?? 0));
  move(0);
}

function setUp() {
  const covered = time(data.covered) + (data.unit === "ticks" ? " ticks" : "");
  byId("title").textContent = data.title;
  byId("summary").textContent = data.coveredBefore === null
    ? `${covered} in ${data.functions.length} functions.`
    : `Covered time: ${time(data.coveredBefore)} → ${covered}. Red: self time grew. Blue: it shrank.`;
  byId("warnings").append(...data.warnings.map((warning) => element("li", "", warning)));
  byId("warnings").hidden = data.warnings.length === 0;
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === search) return;
    event.preventDefault();
    search.focus();
  });
  setUpTable();
  setUpFlameGraph();
  if (data.lesson) setUpSteps(data.lesson);
}

setUp();
