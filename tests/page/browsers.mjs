// Runs each test in Chromium and in Firefox. SELFTIME names the command, and CHROMIUM and FIREFOX the
// browsers where they are not on PATH. With SCREENSHOTS, pictures are left in that folder.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

const SELFTIME = path.resolve(process.env.SELFTIME ?? "target/debug/selftime");
export const folder = fs.mkdtempSync(path.join(os.tmpdir(), "selftime-page-"));
const onPath = (...names) => names.flatMap((name) => process.env.PATH.split(path.delimiter).map((it) => path.join(it, name))).find(fs.existsSync);
const offline = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
const BROWSERS = {
  Chromium: { executablePath: process.env.CHROMIUM ?? onPath("chromium"), args: process.getuid?.() === 0 ? [...offline, "--no-sandbox"] : offline },
  Firefox: { browser: "firefox", executablePath: process.env.FIREFOX ?? onPath("firefox", "firefox-esr") },
};
/** Each starts with its first test, so `--test-name-pattern Chromium` does without Firefox. */
const browsers = {};
after(async () => {
  for (const browser of Object.values(browsers)) await browser.close();
  fs.rmSync(folder, { recursive: true });
});

/** Runs the command in the tests' folder. A gate may fail. */
export function selftime(...command) {
  const { status, stdout, stderr } = spawnSync(SELFTIME, command, { cwd: folder, encoding: "utf8" });
  assert.ok(status === 0 || status === 1, stderr);
  return stdout;
}

export function file(name, text) {
  fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
  fs.writeFileSync(path.join(folder, name), text);
  return name;
}

/** Writes calls, each as [name, start, duration] and perhaps further fields, as a Chrome trace. */
export const trace = (name, calls) => file(name, JSON.stringify(calls.map(([name, ts, dur, more]) => ({ ph: "X", name, ts, dur, ...more }))));

export const SMALL = [["main", 0, 100], ["parse", 10, 60], ["lex", 20, 45], ["emit", 75, 20], ["lex", 80, 2]];
export const QUEENS = path.resolve("samples/queens.json.gz");

export const many = (count) => Array.from({ length: count }, (_, id) => [`f${id}`, id * 100, 1 + (id % 90)]);

/** A phone, and two laptops. */
export const WIDTHS = [390, 1280, 1440];

/** Whether the reader sees all of an element's height: it is in the window, and nothing covers or clips it. */
function isSeen(it) {
  const { left, top, bottom, width } = it.getBoundingClientRect();
  return [top + 2, bottom - 2].every((y) => it.contains(document.elementFromPoint(left + width / 2, y)));
}

let openings = 0;

/** A page, with short ways to ask it things. */
function helped(page, url) {
  const all = async (selector, ask) => Promise.all((await page.$$(selector)).map((it) => it.evaluate(ask)));
  const drawn = () => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  const texts = (selector) => page.$$eval(selector, (found) => found.map((it) => it.textContent));
  const find = async (selector, text) => {
    const [found, index] = [await page.$$(selector), (await texts(selector)).findIndex((it) => it.startsWith(text))];
    assert.ok(index >= 0, `no ${selector} with ${text}`);
    return found[index];
  };
  return {
    page,
    all,
    drawn,
    texts,
    find,
    text: async (selector) => (await texts(selector)).join("\n"),
    seen: (selector) => all(selector, isSeen),
    /** The texts of those that the reader sees. */
    inSight: async (selector) => {
      const [seen, found] = [await all(selector, isSeen), await texts(selector)];
      return found.filter((_, index) => seen[index]);
    },
    address: () => page.evaluate(() => location.hash),
    back: () => page.evaluate(() => new Promise((done) => [addEventListener("popstate", () => setTimeout(done)), history.back()])),
    /** Loads the page afresh, with this end of an address, in a window of this width. */
    reopen: async (width, hash = "") => {
      await page.setViewport({ width, height: 800 });
      await page.goto(`${url}?${++openings}${hash}`);
    },
    names: () => texts("#row-list .name"),
    focused: () => page.evaluate(() => document.activeElement.textContent),
    click: async (selector, text = "") => (await find(selector, text)).click(),
    press: async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    },
    search: (text) => page.type("#search", text),
    scroll: async (selector, top) => {
      await page.$eval(selector, (it, top) => (it.scrollTop = top), top);
      await drawn();
    },
  };
}

/** `body` gets a function that opens what a command writes. The page must not err, alert or fetch. */
export function inBrowsers(name, body) {
  for (const [browserName, settings] of Object.entries(BROWSERS)) {
    test(`${name} (${browserName})`, async () => {
      const browser = (browsers[browserName] ??= await puppeteer.launch(settings));
      const [pages, faults] = [[], []];
      async function open(command, width = 1200) {
        const target = path.join(folder, `page-${pages.length}.html`);
        selftime(...command, "-o", target);
        const [page, url] = [await browser.newPage(), pathToFileURL(target).href];
        pages.push(page);
        page.on("pageerror", (error) => faults.push(error));
        page.on("console", (message) => faults.push(message.text()));
        page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
        page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
        await page.setViewport({ width, height: 800 });
        await page.goto(url);
        return helped(page, url);
      }
      try {
        await body(open, browserName);
      } finally {
        for (const [index, page] of pages.entries()) {
          const picture = `${name.replace(/\W+/g, "-")}-${browserName}-${index}.png`;
          if (process.env.SCREENSHOTS) await page.bringToFront();
          if (process.env.SCREENSHOTS) await page.screenshot({ path: path.join(process.env.SCREENSHOTS, picture), fullPage: true });
          await page.close();
        }
      }
      assert.deepEqual(faults, []);
    });
  }
}
