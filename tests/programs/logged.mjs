// logged.mjs LINES FILE: serves requests side by side, logs its calls with pino and prints their
// self times in nanoseconds.
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import pino from "pino";

const [lines, file] = process.argv.slice(2);
const root = pino({ name: "shop" }, pino.destination({ dest: file, sync: true }));
const selfTimes = { handle: 0, query: 0, render: 0 };

async function call(log, fn, caller, work) {
  const start = process.hrtime.bigint();
  if (lines === "events") log.info({ fn }, "enter");
  await work();
  const length = Number(process.hrtime.bigint() - start);
  log.info({ fn, durationMs: length / 1e6 }, lines === "events" ? "exit" : "done");
  selfTimes[fn] += length;
  if (caller) selfTimes[caller] -= length;
}

async function handle(request) {
  await sleep(10 * request);
  const log = root.child({ reqId: `req-${request}` });
  await call(log, "handle", null, async () => {
    await call(log, "query", "handle", () => sleep(30 + 2 * request));
    await sleep(40);
    await call(log, "render", "handle", () => sleep(50));
  });
}

await Promise.all(Array.from({ length: 12 }, (_, request) => handle(request)));
process.stdout.write(JSON.stringify(selfTimes));
