// How the page is used: its address, the keyboard, long names and long tables.

import assert from "node:assert/strict";
import { SMALL, inBrowsers, many, trace } from "./browsers.mjs";

inBrowsers("the address holds the view, and Back undoes a step", async (open) => {
  const { back, click, page, search, text, texts } = await open(["export", trace("small.json", SMALL)]);
  const seen = async () => [await text("#details h2"), await texts("#flame button"), await text("#count"), await page.$eval("#search", (it) => it.value)];
  const steps = [await seen()];
  for (const step of [() => click("#row-list .name", "emit"), () => click("#flame button", "parse"), () => search("lex")]) {
    await step();
    steps.push(await seen());
  }
  assert.deepEqual(steps[3], ["parse", ["main", "parse", "lex"], "1 of 4 functions", "lex"]);
  await page.reload();
  assert.deepEqual(await seen(), steps[3]);
  const address = await page.evaluate(() => location.href);
  for (const expected of steps.slice(0, 3).reverse()) {
    await back();
    assert.deepEqual(await seen(), expected);
  }
  for (const [url, expected] of [[address, steps[3]], [address.replace(/#.*/, "#function=99&zoom=99&sort=99&weight=9&thread=x&step=x"), steps[0]]]) {
    await page.goto("about:blank");
    await page.goto(url);
    assert.deepEqual(await seen(), expected);
  }
});

inBrowsers("the keyboard reaches everything in a few presses", async (open) => {
  const { find, focused, page, press, text, texts } = await open(["export", trace("small.json", SMALL)]);
  const width = async (name) => Math.round((await (await find("#flame button", name)).boundingBox()).width);
  const whole = await width("main");
  await press("/");
  for (const [key, expected] of [["Tab", "main"], ["ArrowDown", "emit"], ["ArrowRight", "parse"], ["Enter", "parse"]]) {
    await press(key);
    assert.equal(await focused(), expected);
  }
  assert.equal(await width("parse"), whole);
  await press("/", "l", "Escape");
  assert.deepEqual([await width("parse"), await text("#found")], [Math.round(whole * 0.6), ""]);
  await page.focus("#headings .name button");
  await press("Tab", "ArrowUp", "Enter", "Tab");
  assert.deepEqual([await texts("#details h2"), await focused()], [["emit"], "main"]);
});

inBrowsers("Alt+Left stays the browser's", async (open) => {
  const { page } = await open(["export", trace("small.json", SMALL)]);
  const isTaken = (it, altKey) => !it.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowLeft", altKey, bubbles: true, cancelable: true }));
  assert.deepEqual([await page.$eval("#flame button", isTaken, false), await page.$eval("#flame button", isTaken, true)], [true, false]);
});

inBrowsers("another function's details begin at their top", async (open) => {
  const groups = [["a", 0, 5e4], ["b", 5e4, 5e4]];
  const { all, click, scroll } = await open(["export", trace("rows.json", [...groups, ...many(1000)])]);
  await click("#row-list .name", "a");
  await scroll("#details", 200);
  assert.deepEqual(await all("#details", (it) => it.scrollTop), [200]);
  await click("#row-list .name", "b");
  assert.deepEqual(await all("#details", (it) => it.scrollTop), [0]);
});

inBrowsers("long names keep their ends, and can be copied", async (open) => {
  const folder = "/usr/lib/gcc/x86_64-linux-gnu/12/../../../../include/c++/12/bits/detail";
  const sources = ["stl_algo.h", "basic_string.h"].map((name, id) => ["Source", 10 * id, 5 - id, { args: { detail: `${folder}/${name}` } }]);
  const { all, click, page, press, search, texts } = await open(["export", trace("build.json", sources), "--by", "name,arg:detail"]);
  await search("Source:");
  assert.deepEqual(await texts("#row-list .tail"), ["/stl_algo.h", "/basic_string.h"]);
  const isWhole = (it) => it.scrollWidth <= it.clientWidth + 1;
  assert.deepEqual(await all("#row-list .label span", isWhole), [false, true, false, true]);
  await click("#row-list .row");
  await click(".copy");
  await page.waitForFunction(() => document.querySelector(".copy").textContent === "Copied");
  await press("Escape", "/");
  await page.keyboard.down("Control");
  await press("v");
  await page.keyboard.up("Control");
  assert.equal(await page.$eval("#search", (it) => it.value), `Source: ${folder}/stl_algo.h`);
});

inBrowsers("all of 100,000 rows can be reached, and only a screenful is drawn", async (open) => {
  const { click, focused, names, page, press, scroll, search, text } = await open(["export", trace("many.json", [["main", 0, 1e7], ...many(99_999)])]);
  assert.equal(await text("#count"), "100000 functions");
  await click("#headings button", "Name");
  await scroll("#rows", 1e9);
  assert.deepEqual((await names()).slice(-2), ["f99998", "main"]);
  await click("#row-list .name", "main");
  await press("Home");
  assert.match(await focused(), /f0$/);
  assert.ok((await page.evaluate(() => document.querySelectorAll("*").length)) < 1500);
  await search("f49999");
  assert.deepEqual(await names(), ["f49999"]);
});

inBrowsers("a zoom goes deeper than the graph is drawn at first", async (open) => {
  const chain = Array.from({ length: 450 }, (_, depth) => [`f${depth}`, depth, 10_000 - 2 * depth]);
  const { click, text, texts } = await open(["export", trace("chain.json", chain)]);
  assert.deepEqual([(await texts("#flame button")).at(-1), await text("#left-out")], ["f399", "Zoom in on the last level to go deeper."]);
  await click("#flame button", "f399");
  assert.deepEqual([(await texts("#flame button")).at(-1), await text("#left-out")], ["f449", ""]);
});

/** The contrast of an element's text with its own background, by the formula of WCAG. */
function contrast(it) {
  const pixel = Object.assign(document.createElement("canvas"), { width: 1, height: 1 }).getContext("2d", { willReadFrequently: true });
  const luminance = (colour) => {
    pixel.fillStyle = colour;
    pixel.fillRect(0, 0, 1, 1);
    const linear = [...pixel.getImageData(0, 0, 1, 1).data].map((value) => ((value / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05;
  };
  const { color, backgroundColor, opacity } = getComputedStyle(it);
  const ratio = luminance(color) / luminance(backgroundColor);
  return opacity === "1" ? Math.max(ratio, 1 / ratio) : 0;
}

inBrowsers("labels have enough contrast, with a search or without", async (open, browser) => {
  const slower = trace("slower.json", SMALL.map(([name, start, length]) => [name, start, length === 45 ? 49 : length]));
  for (const command of [["export", trace("flat.json", many(40))], ["diff", trace("small.json", SMALL), slower]]) {
    const { all, page, press, search } = await open(command);
    // Firefox cannot be told to prefer another scheme.
    for (const value of browser === "Chromium" ? ["light", "dark"] : [null]) {
      if (value) await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value }]);
      assert.deepEqual(await all("body", (it) => getComputedStyle(it).backgroundColor), [value === "dark" ? "rgb(18, 22, 28)" : "rgb(255, 255, 255)"]);
      for (const change of [() => search(command[0] === "diff" ? "lex" : "f1"), () => press("Escape")]) {
        await change();
        assert.ok(Math.min(...(await all("#flame button", contrast))) >= 4.5);
      }
    }
  }
});
