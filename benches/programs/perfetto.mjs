// Self time by Perfetto's trace processor, in the WebAssembly build that its viewer runs as a worker.
// Usage: node perfetto.mjs FOLDER_OF_ENGINE_BUNDLE TRACE [wall|thread|sched].
// Prints [name, calls, self] for each function.

import fs from "node:fs";
import path from "node:path";
import vm from "node:vm";

const ON_THREADS = "slice join thread_track track on slice.track_id = track.id";
const SCHEDULED = `select sum(min(run.ts + run.dur, slice.ts + slice.dur) - max(run.ts, slice.ts))
  from sched run
  where run.utid = track.utid and run.ts < slice.ts + slice.dur and run.ts + run.dur > slice.ts`;

/** By clock: the calls, each with its time. @type {Record<string, string>} */
const CALLS = {
  wall: "select id, parent_id, name, dur as time from slice",
  thread: `select slice.id, slice.parent_id, slice.name, thread_dur as time from ${ON_THREADS}
    where thread_dur >= 0 and dur > 0`,
  sched: `select slice.id, slice.parent_id, slice.name, ifnull((${SCHEDULED}), 0) as time
    from ${ON_THREADS}`,
};

/** @param {string} clock */
const query = (clock) => `
  with call as not materialized (${CALLS[clock]})
  select json_array(name, sum(calls), sum(time)) from (
    select name, count(*) as calls, sum(time) as time from call where time >= 0 group by name
    union all
    select parent.name, 0, -sum(child.time)
    from call child join call parent on child.parent_id = parent.id group by parent.name
  ) group by name`;

// From trace_processor.proto.
const Method = { append: 1, finalize: 2, query: 3 };
const Field = { message: 1, request: 2, data: 101, query: 103, sql: 1, result: 203 };
const Result = { error: 2, batch: 3, strings: 5 };

/** @param {number} value @returns {number[]} */
const varint = (value) => (value < 128 ? [value] : [value % 128 | 128, ...varint(value >>> 7)]);

/** @param {number} number @param {Uint8Array} bytes */
const field = (number, bytes) =>
  Buffer.concat([Buffer.from([...varint(number * 8 + 2), ...varint(bytes.length)]), bytes]);

/** The contents of each field `wanted`. @param {Buffer} bytes @param {number} wanted */
function fields(bytes, wanted) {
  const found = [];
  let at = 0;
  const next = () => {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      value += (bytes[at] % 128) * scale;
      if (bytes[at++] < 128) return value;
    }
  };
  while (at < bytes.length) {
    const tag = next();
    const length = tag % 8 === 1 ? 8 : next();
    if (tag === wanted * 8 + 2) found.push(bytes.subarray(at, at + length));
    if (tag % 8 !== 0) at += length;
  }
  return found;
}

/** Gives the bundle the little that it needs of a browser's worker. @param {string} folder */
async function startEngine(folder) {
  class XMLHttpRequest {
    /** @param {string} _method @param {string} name */
    open(_method, name) {
      this.response = fs.readFileSync(path.join(folder, name));
    }
    send() {}
  }
  /** @type {any} */
  const self = { location: { href: "worker" } };
  const code = fs.readFileSync(path.join(folder, "engine_bundle.js"), "utf8");
  const scope = { self, XMLHttpRequest, WorkerGlobalScope: Object, process: undefined };
  vm.compileFunction(code, Object.keys(scope))(...Object.values(scope));
  await new Promise(setImmediate);
  /** @type {Uint8Array[]} */
  const replies = [];
  /** @type {any} */
  const port = { postMessage: (/** @type {Uint8Array} */ reply) => replies.push(reply) };
  self.onmessage({ data: port });
  return (/** @type {number} */ method, payload = Buffer.alloc(0)) => {
    const request = Buffer.concat([Buffer.from([Field.request * 8, method]), payload]);
    port.onmessage({ data: field(Field.message, request) });
    return fields(Buffer.concat(replies.splice(0)), Field.message);
  };
}

const [folder, trace, clock = "wall"] = process.argv.slice(2);
const call = await startEngine(folder);
for await (const chunk of fs.createReadStream(trace, { highWaterMark: 4 << 20 })) {
  call(Method.append, field(Field.data, chunk));
}
call(Method.finalize);
const sql = field(Field.sql, Buffer.from(query(clock)));
const replies = call(Method.query, field(Field.query, sql));
for (const result of replies.flatMap((reply) => fields(reply, Field.result))) {
  for (const error of fields(result, Result.error)) throw new Error(error.toString());
  for (const rows of fields(result, Result.batch).flatMap((it) => fields(it, Result.strings))) {
    process.stdout.write(rows.toString().replaceAll("\0", "\n"));
  }
}
