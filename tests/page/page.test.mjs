// The exported page in a real Chromium. SELFTIME names the command, and CHROMIUM the browser where
// it is not on PATH. With SCREENSHOTS, pictures are left in that folder.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const SELFTIME = path.resolve(process.env.SELFTIME ?? "target/debug/selftime");
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "selftime-page-"));
const onPath = (name) => process.env.PATH.split(path.delimiter).map((it) => path.join(it, name)).find(fs.existsSync);
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? onPath("chromium"),
  args: ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
});
after(async () => {
  await browser.close();
  fs.rmSync(folder, { recursive: true });
});

/** Writes calls, each as [name, start, duration], as a Chrome trace. */
function trace(file, calls) {
  fs.writeFileSync(path.join(folder, file), JSON.stringify(calls.map(([name, ts, dur]) => ({ ph: "X", name, ts, dur }))));
  return file;
}

/** Opens what the command writes. The test fails if the page errs, alerts or asks for anything. */
async function open(context, command, colorScheme = "light") {
  execFileSync(SELFTIME, [...command, "-o", "page.html"], { cwd: folder, stdio: "pipe" });
  const page = await browser.newPage({ colorScheme, viewport: { width: 1200, height: 800 } });
  const [url, faults] = [pathToFileURL(path.join(folder, "page.html")).href, []];
  page.on("pageerror", (error) => faults.push(error));
  page.on("console", (message) => faults.push(message.text()));
  page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  page.on("request", (request) => request.url() !== url && faults.push(request.url()));
  context.after(async () => {
    if (process.env.SCREENSHOTS) await page.screenshot({ path: path.join(process.env.SCREENSHOTS, `${context.name.replace(/\W+/g, "-")}-${colorScheme}.png`) });
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

const texts = (page, selector) => page.locator(selector).allTextContents();
const names = (page) => texts(page, "#functions td.name");
const focused = (page) => page.locator(":focus").textContent();
const SMALL = [["main", 0, 100], ["parse", 10, 60], ["lex", 20, 45], ["emit", 75, 20], ["lex", 80, 2]];

test("the table sorts, searches, and shows callers and callees", async (context) => {
  const page = await open(context, ["export", trace("small.json", SMALL)]);
  assert.deepEqual(await texts(page, "#functions tbody tr:first-child td"), ["47.0 µs", "47.0%", "2", "47.0 µs", "lex"]);
  assert.deepEqual(await names(page), ["lex", "main", "emit", "parse"]);
  await page.click("th button:text('Total')");
  assert.deepEqual(await names(page), ["main", "parse", "lex", "emit"]);
  await page.click("th button:text('Total')");
  assert.deepEqual(await names(page), ["emit", "lex", "parse", "main"]);
  await page.fill("#search", "LE");
  assert.deepEqual(await names(page), ["lex"]);
  assert.deepEqual((await texts(page, "#flame .dimmed")).sort(), ["emit", "main", "parse"]);
  await page.click("#functions td.name button");
  assert.deepEqual(await texts(page, ".callers td"), ["45.0 µs", "1 ×", "parse", "2.00 µs", "1 ×", "emit"]);
  await page.click(".callers button:text('emit')");
  assert.deepEqual(await texts(page, "#details td.name"), ["main", "lex"]);
  assert.ok(await page.isHidden("#warnings"));
});

test("the keyboard reaches everything, and the flame graph zooms", async (context) => {
  const page = await open(context, ["export", trace("small.json", SMALL)]);
  const width = async (name) => Math.round((await page.locator(`#flame button:text('${name}')`).boundingBox()).width);
  const whole = await width("main");
  assert.equal(await width("parse"), Math.round(whole * 0.6));
  for (const [key, expected] of [["Tab", "main"], ["ArrowDown", "emit"], ["ArrowRight", "parse"], ["Enter", "parse"]]) {
    await page.keyboard.press(key);
    assert.equal(await focused(page), expected);
  }
  assert.deepEqual(await texts(page, "#flame button"), ["main", "parse", "lex"]);
  assert.equal(await width("parse"), whole);
  await page.keyboard.press("Escape");
  assert.equal(await width("parse"), Math.round(whole * 0.6));
  await page.keyboard.type("/emit");
  for (let stop = 0; stop < 6; stop++) await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  assert.deepEqual(await texts(page, "#details h2"), ["emit"]);
});

test("a short log can be stepped through", async (context) => {
  const page = await open(context, ["export", path.resolve("samples/classic.log")]);
  const timeline = async () => (await texts(page, "#timeline td")).map((mark) => mark || ".").join("");
  await page.click("#forward");
  await page.keyboard.press("ArrowRight");
  assert.match(await page.textContent("#step"), /to 1: 5 − 2 \+ 1 = 4/);
  await page.click("#forward");
  assert.equal(await timeline(), "##----#" + "..####.");
  await page.click("#back");
  assert.equal(await timeline(), "##----." + "..####.");
});

test("hostile names stay text, and warnings are shown", async (context) => {
  const hostile = ["</script><img src=x onerror=alert(1)>", "<!--<script>", '"><svg onload=alert(2)>', "&lt;{title}{style}"];
  const file = trace("<img src=x>.json", hostile.map((name, index) => [name, 10 * index, 100]));
  for (const command of [["export", file], ["diff", file, file]]) {
    const page = await open(context, command);
    assert.deepEqual((await names(page)).sort(), hostile.toSorted());
    for (const button of await page.locator("#functions td.name button").all()) await button.click();
    assert.match(await page.textContent("#warnings"), /overlap/);
    assert.ok((await page.textContent("h1")).includes(file));
    assert.equal(await page.locator("img, svg").count(), 0);
  }
});

test("with 50,000 functions only a screenful is drawn", async (context) => {
  const calls = Array.from({ length: 50_000 }, (_, id) => [`f${id}`, id * 100, 1 + (id % 90)]);
  const page = await open(context, ["export", trace("many.json", [["main", 0, 5_000_000], ...calls])]);
  assert.equal(await page.textContent("#count"), "200 of 50001");
  assert.ok((await page.locator("*").count()) < 3000);
  await page.fill("#search", "f49999");
  assert.deepEqual(await names(page), ["f49999"]);
  context.diagnostic(`loaded in ${await page.evaluate(() => performance.getEntriesByType("navigation")[0].duration.toFixed())} ms`);
});

test("a difference shows what grew", async (context) => {
  const slower = SMALL.map(([name, start, length]) => [name, start, length === 45 ? 49 : length]);
  const page = await open(context, ["diff", trace("small.json", SMALL), trace("slower.json", slower)]);
  assert.deepEqual(await texts(page, "#functions td:first-child"), ["+4.00 µs", "0 ns", "0 ns", "-4.00 µs"]);
  assert.deepEqual(await names(page), ["lex", "emit", "main", "parse"]);
});

test("a real trace follows the colour scheme", async (context) => {
  for (const [scheme, background] of [["light", "rgb(255, 255, 255)"], ["dark", "rgb(18, 22, 28)"]]) {
    fs.copyFileSync("samples/queens.json.gz", path.join(folder, "queens.json.gz"));
    const page = await open(context, ["export", "queens.json.gz"], scheme);
    await page.locator("#functions td.name button").nth(1).click();
    await page.evaluate(() => scrollTo(0, 0));
    assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), background);
  }
});
