import { data } from "./data.js";
import { setUpDetails } from "./details.js";
import { setUpFlameGraph } from "./flame.js";
import { setUpLesson } from "./lesson.js";
import { drawOverview } from "./overview.js";
import { setUpSearch } from "./search.js";
import { setUpTable } from "./table.js";

drawOverview();
setUpSearch();
setUpFlameGraph();
setUpTable();
setUpDetails();
if (data.lesson) setUpLesson(data.lesson);
