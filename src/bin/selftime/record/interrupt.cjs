// Node writes its profile only when it exits, and Ctrl-C kills it without that. A handler is not
// enough, since busy code never yields to one. So a second thread waits for the file `interrupted`,
// and makes the main thread exit wherever it is.
const { Worker, isMainThread, workerData } = require("node:worker_threads");

if (isMainThread) {
  process.on("SIGINT", () => process.exit(130));
  const apart = { execArgv: [], stdout: true, stderr: true, workerData: __filename };
  new Worker(__filename, apart).unref();
} else if (workerData === __filename) {
  const timer = setInterval(() => {
    if (!require("node:fs").existsSync(`${__dirname}/interrupted`)) return;
    clearInterval(timer);
    const session = new (require("node:inspector").Session)();
    session.connectToMainThread();
    session.post("Runtime.evaluate", { expression: "process.exit(130)" });
  }, 50);
}
