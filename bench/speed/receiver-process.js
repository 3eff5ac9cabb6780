// A receiver that runs as a child process. The parent sends a count, and this process replies when
// that many distinct webhook ids have arrived.
import { createServer } from "node:http";

const delayMs = Number(process.argv[2]);
const ids = new Set();
let targetCount = Infinity;

const server = createServer((request, response) => {
  request.resume().on("end", () => {
    if (request.headers["webhook-signature"]) ids.add(request.headers["webhook-id"]);
    if (delayMs > 0) setTimeout(() => response.end(), delayMs);
    else response.end();
    notifyIfReached();
  });
});

function notifyIfReached() {
  if (ids.size < targetCount) return;
  targetCount = Infinity;
  ids.clear();
  process.send("reached");
}

process.on("message", (count) => {
  targetCount = count;
  notifyIfReached();
});
process.on("disconnect", () => process.exit());
server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }, () => {
  process.send(server.address().port);
});
