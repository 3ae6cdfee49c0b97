import { data } from "./data.js";
import { detailsUnderTable, setUpDetails } from "./details.js";
import { byId } from "./dom.js";
import { scrollGraphTo, setUpFlameGraph } from "./flame.js";
import { setUpLesson } from "./lesson.js";
import { setUpOverview } from "./overview.js";
import { setUpRequests } from "./requests.js";
import { bringIntoView, isInView, setUpScrolling } from "./scroll.js";
import { setUpSearch } from "./search.js";
import { setUpShown, shown } from "./shown.js";
import { scrollTableToChosen, setUpTable } from "./table.js";
import { setUpThreads } from "./threads.js";
import { followAddress } from "./view.js";

/** Scrolls to what the address names. Each step moves as little as it can, and the last one wins. */
function revealView() {
  const box = scrollGraphTo("zoom") ?? scrollGraphTo("match");
  const row = scrollTableToChosen();
  if (!box) scrollGraphTo("chosen");
  if (shown.thread && !row) bringIntoView(byId("profile"));
  if (row && !isInView(row)) bringIntoView(byId("columns"));
  if (row && !box) bringIntoView(detailsUnderTable());
  for (const it of shown.zoom?.name === shown.chosen?.name ? [row, box] : [box, row]) bringIntoView(it);
}

setUpShown();
setUpScrolling();
setUpOverview();
if (data.lesson) setUpLesson(data.lesson);
if (data.threads.length > 1) setUpThreads();
if (data.requests.length) setUpRequests();
setUpSearch();
setUpFlameGraph();
setUpTable();
setUpDetails();
followAddress((changed) => changed.some((key) => key !== "step") && revealView());
