// The list of threads, with the figures of the command's `threads`. A click shows one alone.

import { data } from "./data.js";
import { button, byId, element, growingTable, nameLabel } from "./dom.js";
import { amount, amountWithUnit, counted, share } from "./format.js";
import { bringIntoView, scrollAfter } from "./scroll.js";
import { shown } from "./shown.js";
import { show, watch } from "./view.js";

/** @param {import("./data.js").Thread} thread */
function threadCells({ name, process, span, busy, top, scope }) {
  /** @param {MouseEvent} event */
  const choose = (event) => {
    show({ thread: name, zoom: "" });
    scrollAfter(event, () => bringIntoView(byId("profile")));
  };
  const link = scope ? button("link", choose, name) : element("span", "", name);
  link.ariaPressed = scope && String(name === shown.thread?.name);
  const others = [process, top].filter(Boolean).map((text) => element("span", "quiet", nameLabel(text)));
  const [whole, part] = data.hasStarts ? [amount(span), share(busy, span)] : ["-", "-"];
  return [whole, amount(busy), part, element("span", "thread", link, ...others)];
}

function markThread() {
  const { thread } = shown;
  for (const link of byId("thread-list").querySelectorAll(".link")) link.ariaPressed = String(link.textContent === thread?.name);
  if (!thread && document.activeElement === byId("all-threads")) byId("search").focus({ preventScroll: true });
  byId("thread").hidden = !thread;
  byId("thread-name").textContent = thread?.name ?? "";
  byId("thread-summary").textContent = thread ? [thread.process, `${amountWithUnit(thread.busy)} busy`].filter(Boolean).join(", ") : "";
}

export function setUpThreads() {
  const FIRST_ROWS = 50;
  const { threads, nouns } = data;
  const lacking = threads.filter((it) => !it.scope).length;
  const names = `Thread, ${threads.some((it) => it.process) ? "process " : ""}and top ${nouns[0]}`.replace(", and", " and");
  byId("threads").hidden = false;
  byId("thread-count").textContent = counted(threads.length, ["thread", "threads"]);
  byId("thread-hint").textContent = lacking ? `${lacking} cannot be chosen here; export such a thread alone.` : "Choose one to see it alone.";
  byId("thread-list").append(...growingTable(["Span", "Busy", "% busy", names], threads, threadCells, FIRST_ROWS));
  byId("all-threads").addEventListener("click", () => show({ thread: "", zoom: "" }));
  watch(["thread"], markThread);
}
