// What the page says.

import assert from "node:assert/strict";
import path from "node:path";
import { QUEENS, SMALL, file, folder, inBrowsers, selftime, trace } from "./browsers.mjs";

inBrowsers("the table sorts, searches, and shows callers and callees", async (open) => {
  const { click, names, search, text, texts } = await open(["export", trace("small.json", SMALL)]);
  assert.deepEqual(await texts("#row-list .row:first-child > *"), ["47.0 µs", "47.0%", "2", "47.0 µs", "lex"]);
  assert.deepEqual(await names(), ["lex", "main", "emit", "parse"]);
  await click("#headings button", "Total");
  assert.deepEqual(await names(), ["main", "parse", "lex", "emit"]);
  await click("#headings button", "Total");
  assert.deepEqual(await names(), ["emit", "lex", "parse", "main"]);
  await search(" LE");
  assert.deepEqual(await names(), ["lex"]);
  await click("#row-list .row");
  assert.deepEqual(await texts(".callers td"), ["45.0 µs", "95.7%", "1", "parse", "2.00 µs", "4.3%", "1", "emit"]);
  await click(".callers button", "emit");
  assert.deepEqual(await texts("#details td.name"), ["main", "lex"]);
  assert.equal(await text("#damage li, #warnings li, #notes li, #filters li, #threads:not([hidden])"), "");
});

inBrowsers("a search gives the time under all matches, and marks those too narrow to draw", async (open) => {
  const { all, search, text } = await open(["export", QUEENS]);
  await search("safe");
  assert.equal(await text("#found"), "2 functions match; under them: 16.8 ms, 39.8%.");
  const narrow = await open(["export", trace("narrow.json", [["main", 0, 1e7], ["tiny", 5, 100], ["tiniest", 200, 1]])]);
  await narrow.search("tin");
  assert.match(await narrow.text("#found"), /under them: 101 µs/);
  assert.deepEqual(await narrow.all("#flame .tick", (it) => it.offsetWidth), [2]);
  assert.ok((await all("#flame button", (it) => it.style.backgroundColor)).includes("var(--match)"));
});

inBrowsers("callers add up to the calls, and a long list goes on", async (open) => {
  const { click, search, texts } = await open(["export", QUEENS]);
  await search("work (");
  await click("#row-list .row");
  assert.deepEqual(await texts(".callers th"), ["Total", "Share", "Calls", "Callers"]);
  assert.deepEqual((await texts(".callers td:nth-child(3)")).sort(), ["1", "2"]);
  assert.ok((await texts(".callers td.name")).includes("(no caller)"));
  const callees = Array.from({ length: 150 }, (_, id) => [`f${id}`, id, 1]);
  const wide = await open(["export", trace("wide.json", [["main", 0, 1000], ...callees])]);
  await wide.click("#row-list .row");
  await wide.click(".callees .more");
  assert.equal((await wide.texts(".callees td.name")).length, 150);
});

inBrowsers("a box tells its path's figures from its function's", async (open) => {
  const { click, texts } = await open(["export", trace("small.json", SMALL)]);
  await click("#flame button", "lex");
  assert.deepEqual(await texts("#details > p"), [
    "On this path: self 2.00 µs (2.0%), total 2.00 µs (2.0%), 1 call",
    "Whole function: self 47.0 µs (47.0%), total 47.0 µs (47.0%), 2 calls",
  ]);
});

inBrowsers("each thread's time shows on opening, and threads are not called functions", async (open) => {
  const threads = trace("threads.json", [1, 2, 3, 4, 5, 6, 7, 8].map((tid) => ["work", 0, 100 * tid, { pid: 1, tid }]));
  const { text, texts } = await open(["export", threads]);
  assert.deepEqual(await texts("#threads td:nth-child(2)"), [8, 7, 6, 5, 4, 3, 2, 1].map((tid) => `${tid}00 µs`));
  const queens = await open(["export", QUEENS]);
  const printed = selftime("threads", QUEENS).split("\n").slice(1, 4).map((line) => line.trim().split(/ {2,}/).slice(0, 3));
  assert.deepEqual(await queens.texts("#threads td:not(.name)"), printed.flat());
  assert.deepEqual([await text("#summary"), await text("#count")], ["3.60 ms in 1 function.", "1 function"]);
  const byThread = await open(["export", threads, "--by", "thread"]);
  assert.deepEqual(await byThread.texts("#summary, #table-title"), ["3.60 ms in 8 threads.", "Threads"]);
});

inBrowsers("a short log is stepped through in the words of explain", async (open) => {
  const log = path.resolve("samples/classic.log");
  const { click, press, text, texts } = await open(["export", log]);
  const [timeline, explained] = [async () => (await texts("#timeline td")).map((mark) => mark || " ").join(""), selftime("explain", log)];
  assert.deepEqual(await texts("#log button"), ["0:start:0", "1:start:2", "1:end:5", "0:end:6"]);
  assert.equal(await text("#result"), "Result, by id: [3, 4]");
  assert.ok(explained.startsWith(await text("#rule")) && (await text("#rule")).includes("hence the + 1"));
  await click("#next");
  await press("ArrowRight");
  assert.ok(explained.includes(`3. ${(await text("#step")).replaceAll("\n", "\n   ")}`));
  assert.match(await text("#step"), /\[2, 6\) to 1: 5 − 2 \+ 1 = 4/);
  assert.equal(await timeline(), "##---- " + "..#### ");
  await click("#next");
  assert.equal(await timeline(), "##----#" + "..####.");

  const calls = Array.from({ length: 150 }, (_, at) => `${at % 2}:start:${3 * at}\n${at % 2}:end:${3 * at + (at % 2)}\n`);
  const long = await open(["export", file("long.log", calls.join(""))]);
  assert.deepEqual(await long.inSight("#result"), ["Result, by id: [75, 150]"]);
  assert.match((await long.inSight("#rule"))[0], /has 300 entries, .* no more than 200/);

  const starts = Array.from({ length: 40 }, (_, depth) => `${depth}:start:${depth}\n`);
  const deep = await open(["export", file("deep.log", `${starts.join("")}77:end:40\n`)]);
  await deep.click("#log button", "39:start");
  assert.match(await deep.text("#step"), /→ \[… 32 more, 32,/);
  assert.match(await deep.text("#log"), /77:end:40 +\(ignored.*39:end:40 +\(repair/);
});

inBrowsers("filters and their warnings are on the page, and no absolute path is", async (open) => {
  const { page, text } = await open(["export", QUEENS, "--since", "20ms", "--hide", "builtins", "--hide", "nowhere"]);
  assert.match(await text("#filters"), /^Read with --since 20\S*s +--hide builtins +--hide nowhere$/);
  assert.equal(await text("#warnings"), "--hide nowhere matches nothing");
  assert.deepEqual([await text("h1"), await page.title()], ["queens.json.gz", "queens.json.gz · selftime"]);
});

inBrowsers("a difference has its verdict, percentages, what is new or gone, and both sides' callers", async (open) => {
  const changed = [["main", 0, 100], ["parse", 10, 60], ["lex", 12, 55], ["print", 200, 20]];
  const sides = [trace("small.json", SMALL), trace("changed.json", changed)];
  const { click, text, texts } = await open(["diff", ...sides, "--fail-over", "10%"]);
  assert.match(await text("#verdict li"), /^The gate fails.*The limit is 10%.\n- print .*: new.*\n- lex \+8.00 µs/);
  assert.deepEqual(await texts("#row-list .row > :nth-child(2)"), ["+100.0%", "", "+17.0%", "-66.7%", "-100.0%"]);
  assert.deepEqual(await texts("#row-list .status"), ["", "FAIL new", "FAIL", "", "vanished"]);
  assert.match(await text("#legend:not([hidden])"), /grew.*shrank.*unchanged.*new path.*vanished path.*Widths/s);
  assert.deepEqual(await texts("#flame .new, #flame .vanished"), ["emit", "lex", "print"]);
  assert.deepEqual(await texts("#statuses button"), ["All", "2 failed", "1 new", "1 vanished"]);
  await click("#statuses button", "1 vanished");
  assert.deepEqual(await texts("#row-list .name"), ["emit"]);
  await click("#row-list .name", "emit");
  assert.deepEqual(await texts(".callers th, .callers td"), ["Before", "After", "Calls", "Callers", "20.0 µs", "0 ns", "1 → 0", "main"]);
  const budget = await open(["diff", sides[0], trace("longer.json", [["parse", 0, 90], ["lex", 1, 88]]), "--fail-total", "parse=10%"]);
  assert.deepEqual(await budget.texts("#row-list .fails :is(.status, .name)"), ["FAIL total", "parse"]);
  const same = await open(["diff", sides[0], sides[0], "--fail-over", "10%"]);
  assert.match(await same.text("#verdict.passes li:first-child"), /^The gate passes. The limit is 10%/);
});

inBrowsers("a search changes no colour of a difference, and marks what it finds", async (open) => {
  const changed = [["main", 0, 100], ["parse", 10, 60], ["lex", 12, 55], ["emit", 75, 20]];
  const { all, search, text } = await open(["diff", trace("small.json", SMALL), trace("changed.json", changed)]);
  const colours = () => all("#flame button", (it) => getComputedStyle(it).backgroundColor);
  const before = await colours();
  await search("emit");
  assert.deepEqual([await colours(), new Set(before).size], [before, 5]);
  assert.deepEqual(await all("#flame button", (it) => getComputedStyle(it).borderBottomWidth), ["0px", "4px", "0px", "0px", "0px"]);
  assert.equal(await text("#found"), "1 function matches; under it: 20.0 µs, 20.0% → 20.0 µs, 20.0%.");
});

inBrowsers("of repeated runs it shows the medians that were judged", async (open) => {
  // In the new run with the median covered time, `work` happens to be quick.
  for (let run = 0; run < 15; run++) {
    const rest = 1000 + 100 * run;
    trace(`base/${run}.json`, [["work", 0, 1000 + run], ["rest", 5000, rest]]);
    trace(`new/${run}.json`, [["work", 0, run === 7 ? 900 : 1500 + run], ["rest", 5000, rest + (run === 7 ? 600 : 0)]]);
  }
  const { click, text, texts } = await open(["diff", "base", "new", "--runs", "--fail-over", "10%"]);
  const printed = selftime("diff", "base", "new", "--runs", "--fail-over", "10%").split("\n")[1].trim().split(/ {2,}/);
  assert.deepEqual(printed.slice(0, 4), ["1.01 ms", "1.51 ms", "+499 µs", "+49.6%"]);
  assert.deepEqual((await texts("#row-list .fails > *")).slice(0, 6), [...printed.slice(2, 6), ...printed.slice(0, 2)]);
  await click("#flame button", "work");
  assert.match(await text("#details > p"), /^On this path: self 1.01 ms → 1.51 ms/);
  assert.match(await text("#notes"), /medians of 15 and 15 runs/);
});

inBrowsers("a search in a zoom sums what the zoom shows", async (open) => {
  const { click, search, text } = await open(["export", trace("small.json", SMALL)]);
  await click("#flame button", "emit");
  await search("lex");
  assert.equal(await text("#found"), "1 function matches; under it in the zoom: 2.00 µs, 10.0%.");
});

inBrowsers("damage stands apart from notes", async (open) => {
  const calls = [["a", 0, 10], ["b", 5, 10], ["later", 0, 0, { ph: "b", id: 1 }], ["later", 9, 0, { ph: "e", id: 1 }]];
  const { all, inSight } = await open(["export", path.join(folder, trace("crossing.json", calls))]);
  assert.match((await inSight("#damage li")).join("\n"), /^The input is damaged, so the figures may be wrong:\noverlap.* in crossing.json .*$/);
  assert.match((await inSight("#notes li")).join(), /--async/);
  assert.deepEqual(await all("#damage, #notes", (it) => getComputedStyle(it).borderTopWidth), ["2px", "0px"]);
});

inBrowsers("samples say how many they are and have no calls, and cProfile's sums have callers", async (open) => {
  const { click, text, texts } = await open(["export", file("stacks.folded", "main;read 30\nmain 1\n")]);
  assert.equal(await text("#summary"), "31 samples in 2 functions.");
  assert.match(await text("#notes"), /estimates from samples/);
  assert.deepEqual(await texts("#headings button"), ["Self", "Share", "Total", "Name"]);
  await click("#flame button", "read");
  assert.doesNotMatch(await text("#details"), /calls?\b/i);
  const flat = await open(["export", file("flat.txt", "app 7 1.000100: 250000 cpu-clock: 401136 work+0x10 (/bin/app)\n")]);
  await flat.click("#row-list .row");
  assert.match(await flat.text("#details .callers"), /Callers are unknown/);
  const sums = await open(["export", path.resolve("tests/data/sampled/cprofile-board.pstats")]);
  await sums.click("#row-list .row");
  assert.ok((await sums.texts(".callers td.name")).length > 0);
  assert.equal((await sums.texts("#flame-section[hidden]")).length, 1);
});

inBrowsers("the host and the GPU each have their own shares", async (open) => {
  const kernel = (correlation) => ({ cat: "kernel", pid: 0, args: { correlation } });
  const calls = [["step", 0, 100, { pid: 9 }], ["gemm", 10, 40, kernel(1)], ["fill", 50, 10, kernel(2)]];
  const { click, search, text, texts } = await open(["export", trace("sides.json", calls)]);
  assert.equal(await text("#summary"), "100 µs of host time and 50.0 µs of GPU time in 3 functions.");
  assert.deepEqual(await texts("#row-list .share"), ["100.0%", "80.0%", "20.0%"]);
  assert.deepEqual(await texts("#row-list .row > :nth-child(3)"), ["host", "GPU", "GPU"]);
  await search("gemm");
  assert.match(await text("#found"), /40\.0 µs, 80\.0%/);
  await click("#row-list .row");
  assert.match(await text("#details"), /self 40\.0 µs \(80\.0%\)/);
});

inBrowsers("a total that sums cannot tell is shown as a bound", async (open) => {
  const sums = "events: Ir\nfn=main\n1 1\ncfn=f\ncalls=1 1\n1 9\nfn=f\n1 5\ncfn=g\ncalls=1 1\n1 6\nfn=g\n1 4\ncfn=f\ncalls=1 1\n1 2\n";
  const { click, texts } = await open(["export", file("cycle.out", sums)]);
  assert.deepEqual(await texts("#row-list .row > :nth-child(4)"), ["≤ 9", "≤ 6", "10"]);
  await click("#row-list .row");
  assert.deepEqual(await texts(".callers td"), ["9", "-", "1", "main", "-", "-", "1", "g"]);
});

inBrowsers("spans show the critical path, as a column and as a flame graph", async (open) => {
  const span = (id, parentId, name, timestamp, duration) => ({ traceId: "1", id, parentId, name, timestamp, duration });
  const spans = [span("1", undefined, "serve", 1000, 100), span("2", "1", "slow", 1010, 80), span("3", "1", "quick", 1010, 30)];
  const { click, press, search, text, texts } = await open(["export", file("spans.json", JSON.stringify(spans))]);
  assert.deepEqual(await texts("#row-list .row > :nth-child(5)"), ["80.0 µs", "0 ns", "20.0 µs"]);
  assert.equal((await texts("#flame button")).length, 3);
  await click("#weights button", "Critical path");
  assert.deepEqual((await texts("#flame button")).map((name) => name.split(" ").at(-1)), ["serve", "slow"]);
  await click("#flame button:last-child");
  assert.match(await text("#details"), /On this path: critical path 80.0 µs \(80.0%\)/);
  assert.match(await text("#notes"), /Critical time is .* what requests have waited for/);
  await press("Escape");
  await search("quick");
  assert.equal(await text("#found"), "1 row matches; under it on the critical path: 0 ns, 0.0%.");
  await click("#weights button", "Time");
  assert.equal(await text("#found"), "1 row matches; under it: 30.0 µs, 23.1%.");
});

inBrowsers("a difference of spans shows each kind of request as it was judged", async (open) => {
  /** Each request is a kind and the milliseconds of its queries. */
  const traffic = (requests) =>
    JSON.stringify(
      requests.flatMap(([name, ...queries], trace) => {
        const span = (name, id, duration) => ({ traceId: `${trace + 1}`, id: `${id}`, parentId: id > 1 ? "1" : undefined, name, timestamp: 7, duration });
        return [span(name, 1, 1000 * Math.max(...queries) + 1000), ...queries.map((time, at) => span("select", at + 2, 1000 * time))];
      }),
    );
  const base = file("base.json", traffic([["cart", 10], ["cart", 10], ["list", 90]]));
  const later = file("new.json", traffic([["cart", 10], ["cart", 10, 10], ["list", 30]]));
  const { click, text, texts } = await open(["diff", base, later, "--by", "name", "--fail-over", "10%"]);
  const select = async () => (await texts("#row-list .row:first-child > *")).join("|");
  assert.deepEqual(await texts("#request-list tbody tr:last-child td"), ["91.0 ms", "31.0 ms", "-60.0 ms", "-65.9%", "1 → 1", "", "list"]);
  assert.equal(await text("#request-name"), "One request: cart");
  assert.equal(await select(), "+5.00 ms|+50.0%|10.0 ms|15.0 ms|1|1.5|15.0 ms|FAIL|select");
  await click("#request-list button", "list");
  assert.deepEqual(await texts("#statuses button"), []);
  assert.equal((await texts("#row-list .row")).filter((row) => /-60.0 ms.*select/s.test(row) && !row.includes("FAIL")).length, 1);
});

inBrowsers("figures are rounded as the command rounds them", async (open) => {
  const lengths = [1125, 1375, 2675, 1005, 10_250, 100_500, 101_500, 999.5, 9995, 0.999, 1.125, 62.5];
  const halves = trace("halves.json", lengths.map((length, id) => [`f${id}`, id * 1e6, length]));
  const { all } = await open(["export", halves]);
  const printed = selftime(halves, "--columns", "self,percent").split("\n").slice(1, 1 + lengths.length);
  const shown = await all("#row-list .row", (row) => [0, 1, 4].map((at) => row.children[at].textContent).join(" "));
  assert.deepEqual(shown, printed.map((line) => line.trim().replace(/ +/g, " ")));
});

inBrowsers("hostile names stay text, and warnings are shown", async (open) => {
  const hostile = ["</script><img src=x onerror=alert(1)>", "<!--<script>", '"><svg onload=alert(2)>', "&lt;{title}{style}"];
  const name = trace("<img src=x>.json", hostile.map((name, index) => [name, 10 * index, 100]));
  for (const command of [["export", name], ["diff", name, name]]) {
    const { click, names, text, texts } = await open(command);
    assert.deepEqual((await names()).sort(), hostile.toSorted());
    for (const name of hostile) await click("#row-list .name", name);
    assert.match(await text("#damage"), /overlap/);
    assert.ok((await text("h1")).includes(name));
    assert.deepEqual(await texts("img, svg"), []);
  }
});
