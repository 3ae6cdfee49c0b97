// Times what a reader does on a page: `node page.mjs PAGE.html`. CHROMIUM names the browser.

import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

const args = ["--disable-gpu", "--disable-background-networking", ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])];
const browser = await puppeteer.launch({ executablePath: process.env.CHROMIUM, args });
const page = await browser.newPage();
await page.setViewport({ width: 1400, height: 1200 });
await page.goto(pathToFileURL(process.argv[2]).href);
const times = await page.evaluate(async () => {
  /** @param {string} selector */
  const find = (selector) => /** @type {HTMLInputElement} */ (document.querySelector(selector));
  /** @param {string} text */
  const search = (text) => Object.assign(find("#search"), { value: text }).dispatchEvent(new Event("input"));
  const actions = {
    "sort by total": () => find("#headings > :nth-child(4) button").click(),
    "sort by self time": () => find("#headings button").click(),
    "go to the last row": () => (find("#rows").scrollTop = 1e9),
    "choose a row": () => find("#row-list .row:last-child").click(),
    "search": () => search("f1"),
    "show all again": () => search(""),
  };
  const measured = [["open", performance.now()]];
  for (const [name, act] of Object.entries(actions)) {
    const start = performance.now();
    act();
    await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
    measured.push([name, performance.now() - start]);
  }
  return measured;
});
for (const [name, time] of times) console.log(`| ${name} | ${Number(time).toFixed()} ms |`);
await browser.close();
