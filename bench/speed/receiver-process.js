// The receiver, in a process of its own. It counts distinct ids, and tells its parent on request.
import { createServer } from "node:http";

const delayMs = Number(process.argv[2]);
const ids = new Set();
let awaited = Infinity;

const server = createServer((request, response) => {
  request.resume().on("end", () => {
    if (request.headers["webhook-signature"]) ids.add(request.headers["webhook-id"]);
    if (delayMs > 0) setTimeout(() => response.end(), delayMs);
    else response.end();
    tellIfReached();
  });
});

function tellIfReached() {
  if (ids.size < awaited) return;
  awaited = Infinity;
  ids.clear();
  process.send("reached");
}

process.on("message", (count) => {
  awaited = count;
  tellIfReached();
});
process.on("disconnect", () => process.exit());
server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }, () => {
  process.send(server.address().port);
});
