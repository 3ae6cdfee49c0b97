// The kinds of request in a difference of spans, as `diff` lists them. One is shown at a time.

import { data } from "./data.js";
import { button, byId, element, growingTable, nameLabel } from "./dom.js";
import { amount, counted, percentChange, signedAmount } from "./format.js";
import { shown } from "./shown.js";
import { show, watch } from "./view.js";

/** @param {import("./data.js").Request} request */
function requestCells([name, counts, [before, after], status, scope]) {
  const link = scope ? button("link", () => show({ request: name, function: "", zoom: "", status: "" }), nameLabel(name)) : element("span", "", name);
  link.ariaPressed = scope && String(name === shown.request);
  const times = [before, after].map((time) => (time ? amount(time) : ""));
  const change = before && after ? [signedAmount(after - before), percentChange(before, after)] : ["", ""];
  return [...times, ...change, counts.join(" → "), status, link];
}

function markRequest() {
  for (const link of byId("request-list").querySelectorAll(".link")) link.ariaPressed = String(link.textContent === shown.request);
  byId("request-name").hidden = !shown.request;
  byId("request-name").textContent = `One request: ${shown.request}`;
}

export function setUpRequests() {
  const FIRST_ROWS = 50;
  const headings = ["Before", "After", "Change", "%", "Requests", "Status", "Kind"];
  byId("requests").hidden = false;
  byId("request-count").textContent = `Durations of ${counted(data.requests.length, ["kind", "kinds"])} of request`;
  byId("request-list").append(...growingTable(headings, data.requests, requestCells, FIRST_ROWS));
  watch(["request"], markRequest);
}
