// Where things are on the screen, on a phone and on two laptops.

import assert from "node:assert/strict";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { WIDTHS, file, inBrowsers, many, selftime, trace } from "./browsers.mjs";

/** 60 levels of calls, and beside them 200 small functions: neither the graph nor the table fits. */
const DEEP = [...Array.from({ length: 60 }, (_, depth) => [`level${depth}`, 30_000 + depth, 20_000 - 2 * depth]), ...many(200)];
const deep = (...more) => ["export", trace("deep.json", [...DEEP, ...more])];

const CHOSEN_ROW = "[aria-selected=true] .name";

/** What is out of place in the table: a row on another, or a cell outside its row or too small for its text. */
function misplaced() {
  const rows = [...document.querySelectorAll("#row-list .row")].map((row) => ({ row, place: row.getBoundingClientRect() }));
  const faults = rows.flatMap(({ row, place }, index) => {
    const cells = [...row.children].filter((cell) => {
      const { top, bottom, right, width } = cell.getBoundingClientRect();
      return top < place.top || bottom > place.bottom || right > place.right + 1 || cell.scrollWidth > width + 1;
    });
    return [...cells, ...(index && place.top < rows[index - 1].place.bottom - 0.5 ? [row] : [])].map((it) => it.textContent);
  });
  return document.documentElement.scrollWidth > innerWidth ? [...faults, "the page is too wide"] : faults;
}

inBrowsers("after sorting and searching, each name is with its figures and a click opens it", async (open) => {
  const slower = many(60).map(([name, start, length], id) => [id === 3 ? "added" : name, start, length + (id % 7)]);
  const spans = many(60).map(([name, start, duration], id) => ({ traceId: "1", id: `${id + 1}`, name, timestamp: 1000 + start, duration }));
  const gate = ["diff", trace("base.json", many(60)), trace("slower.json", slower), "--fail-over", "10%", "--min-change", "1us"];
  for (const command of [gate, ["export", file("spans.json", JSON.stringify(spans))], ["export", "base.json"]]) {
    const { all, click, page, reopen, search, text, texts } = await open(command);
    for (const width of WIDTHS) {
      await reopen(width);
      for (const step of [() => click("#headings button", "Total"), () => search("f1")]) {
        await step();
        assert.deepEqual(await page.evaluate(misplaced), [], `${command} at ${width}`);
        await click("#row-list .row:nth-child(3) > :first-child");
        assert.equal(await text("#details h2"), (await texts("#row-list .name"))[2]);
      }
      const [[height], [room]] = [await all("#row-list .row", (it) => it.offsetHeight), await all("#row-list .name", (it) => it.offsetWidth)];
      assert.ok(width === 390 ? room >= 300 : room >= 200 && height < 30, `${command} at ${width}: a name has ${room} px, a row ${height} px`);
    }
  }
});

inBrowsers("a link outlives a new export, and what it names is in view and marked", async (open) => {
  const first = await open(deep());
  await first.click("#flame button", "level55");
  const zoom = await first.address();
  await first.search("f150");
  await first.click("#row-list .row");
  await first.press("Escape");
  const chosen = await first.address();

  const { all, inSight, reopen } = await open(deep(["added", 60_000, 5000]));
  for (const width of WIDTHS) {
    await reopen(width, chosen);
    assert.deepEqual([await inSight(CHOSEN_ROW), await inSight("#details h2")], [["f150"], ["f150"]], `at ${width}`);
    await reopen(width, zoom);
    assert.deepEqual(await inSight("#flame .zoom"), ["level55"], `at ${width}`);
    assert.deepEqual(await all("#flame .zoom", (it) => getComputedStyle(it).outlineStyle), ["solid"]);
  }
  const other = await open(["export", trace("other.json", many(100))]);
  for (const [hash, word] of [[chosen, /no function “f150”/], [zoom, /no such path to “level55”/]]) {
    await other.reopen(390, hash);
    assert.match((await other.inSight("#missing"))[0], word);
    assert.deepEqual(await other.texts(`${CHOSEN_ROW}, #details h2`), []);
  }
});

inBrowsers("a search brings a deep box into view, and stays in view itself", async (open) => {
  const { inSight, reopen, search, seen } = await open(deep());
  for (const width of WIDTHS) {
    await reopen(width);
    await search("level57");
    assert.deepEqual([await inSight("#flame .match"), await seen("#search, #found")], [["level57"], [true, true]], `at ${width}`);
  }
});

inBrowsers("the page follows the keyboard down the table and the graph", async (open) => {
  const { page, press, reopen, seen } = await open(deep());
  for (const width of WIDTHS) {
    await reopen(width);
    await page.$eval("#row-list .row", (it) => it.focus({ preventScroll: true }));
    for (const key of [...Array(6).fill("ArrowDown"), "PageDown", "PageDown", "End", "Home"]) {
      await press(key);
      assert.deepEqual(await seen(".row:focus"), [true], `${key} at ${width}`);
    }
    await page.$eval("#flame [title^='level30']", (it) => it.focus({ preventScroll: true }));
    await press("ArrowDown");
    assert.deepEqual(await seen("#flame :focus"), [true], `at ${width}`);
  }
});

inBrowsers("a double click at the bottom of the window opens that row, and then its callers show", async (open) => {
  const { find, inSight, page, reopen, seen, text } = await open(deep());
  for (const width of WIDTHS) {
    await reopen(width);
    const name = (await inSight("#row-list .name")).at(-1);
    const { x, y } = await (await find("#row-list .name", name)).boundingBox();
    assert.ok(y > 700);
    await page.mouse.click(x + 30, y + 10, { count: 2 });
    assert.equal(await text("#details h2"), name);
    await sleep(700);
    assert.deepEqual([await inSight(CHOSEN_ROW), await seen("#details h2, .callers td.name")], [[name], [true, true]], `at ${width}`);
  }
});

inBrowsers("sorting, Escape and Back keep the chosen row and the focus", async (open) => {
  const { back, click, inSight, page, press, reopen, search, texts } = await open(deep());
  const focusedRow = () => texts(".row:focus .name");
  for (const width of WIDTHS) {
    await reopen(width);
    await search("f15");
    await click("#row-list .name", "f159");
    await press("Escape");
    assert.deepEqual([await inSight(CHOSEN_ROW), await focusedRow()], [["f159"], ["f159"]], `Escape at ${width}`);
    await press("End", "Enter");
    await back();
    assert.deepEqual([await inSight(CHOSEN_ROW), await focusedRow()], [["f159"], ["f159"]], `Back at ${width}`);
    await page.$eval("#functions", (it) => it.scrollIntoView({ block: "center" }));
    await click("#headings button", "Name");
    assert.deepEqual([await inSight(CHOSEN_ROW), await texts(":focus")], [["f159"], ["Name"]], `sorting at ${width}`);
  }
});

inBrowsers("a thread has its own table and graph, under its whole name", async (open) => {
  const process = "Renderer of a tab with a long title, as Chromium names it";
  const named = (name, pid, tid, value) => [name, 0, 0, { ph: "M", pid, tid, args: { name: value } }];
  const on = (pid, tid, calls) => calls.map((call) => [...call, { pid, tid }]);
  const events = [
    ...[named("process_name", 1, 1, process), named("thread_name", 1, 1, "CrRendererMain"), named("thread_name", 1, 2, "Compositor")],
    ...on(1, 1, [["task", 0, 900], ["layout", 10, 500]]),
    ...on(1, 2, [["task", 0, 400], ["draw", 10, 300]]),
    ...Array.from({ length: 20 }, (_, tid) => on(2, tid, [["wait", 0, 10]])).flat(),
  ];
  const { all, back, click, inSight, reopen, text, texts } = await open(["export", trace("browser.json", events)]);
  for (const width of WIDTHS) {
    await reopen(width);
    const isWhole = (it) => {
      const letters = new Range();
      letters.selectNodeContents(it);
      return letters.getBoundingClientRect().right <= it.getBoundingClientRect().right + 1;
    };
    assert.ok((await all("#threads .link", isWhole)).every(Boolean));
    await click("#threads .link", "Compositor");
    await sleep(700);
    assert.deepEqual(await inSight("#thread-name"), ["Compositor (pid 1, tid 2)"]);
    assert.deepEqual(await inSight("#flame button"), ["task", "draw"]);
    assert.deepEqual(await inSight("#row-list .row > *"), ["300 µs", "75.0%", "1", "300 µs", "draw", "100 µs", "25.0%", "1", "400 µs", "task"]);
    await back();
    assert.deepEqual([await text("#count"), await texts("#thread:not([hidden])")], ["4 functions", []]);
  }
  const queens = path.resolve("samples/queens.json.gz");
  const real = await open(["export", queens]);
  await real.click("#threads .link", "Thread-1");
  const { functions } = JSON.parse(selftime(queens, "--thread", "5653", "--format", "json"));
  assert.deepEqual(await real.texts("#row-list .row:nth-child(-n + 8) > :nth-child(2n + 3)"), functions.slice(0, 8).flatMap((it) => [String(it.calls), it.name]));
});
