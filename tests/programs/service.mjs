// A service under OpenTelemetry's SDK that times itself. It writes OTLP's JSON to the file that it
// is given, and prints the self times of each kind of request, in nanoseconds and by round.
import { writeFileSync } from "node:fs";
import { context, trace } from "@opentelemetry/api";
import { JsonTraceSerializer } from "@opentelemetry/otlp-transformer";
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-node";

const exporter = new InMemorySpanExporter();
const provider = new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
const tracer = provider.getTracer("timed");

/** @param {number} milliseconds */
function work(milliseconds) {
  const end = performance.now() + milliseconds;
  while (performance.now() < end);
}

/** @type {Record<string, number[]>} */
const selfTimes = {};

/**
 * Each batch has the lengths of calls that run side by side. The spans get their ends from the SDK.
 * @param {string} name
 * @param {number[][]} batches
 */
function request(name, batches) {
  const root = tracer.startSpan(name, { attributes: { round: selfTimes[name]?.length ?? 0 } });
  const [start, within] = [performance.now(), trace.setSpan(context.active(), root)];
  let waited = 0;
  for (const lengths of batches) {
    work(0.05);
    const first = tracer.startSpan("call", {}, within);
    const asked = performance.now();
    const calls = [first, ...lengths.slice(1).map(() => tracer.startSpan("call", {}, within))];
    calls.forEach((call, index) => {
      work(asked + (lengths[index] ?? 0) - performance.now());
      if (index === calls.length - 1) waited += performance.now() - asked;
      call.end();
    });
  }
  work(1);
  (selfTimes[name] ??= []).push(Math.round(1e6 * (performance.now() - start - waited)));
  root.end();
}

for (let round = 0; round < 60; round += 1) {
  request("short calls", Array(10).fill([0.3]));
  request("long calls", [[1.4], [2.3], [0.2], [1.1]]);
  request("parallel calls", [[2, 2.2, 2.5], [0.4]]);
}
await provider.forceFlush();
writeFileSync(process.argv[2] ?? "", JsonTraceSerializer.serializeRequest(exporter.getFinishedSpans()) ?? "");
console.log(JSON.stringify(selfTimes));
