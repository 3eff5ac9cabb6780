import { createServer } from "node:http";
import { createReceiver } from "reknock/receiver";
import { openLedger } from "./ledger.js";

const ledger = openLedger(process.env.DATABASE);
const die = () => process.kill(process.pid, "SIGKILL");

const receiver = createReceiver({
  secret: process.env.WEBHOOK_SECRET,
  store: ledger.store(),
  async handle(event, transaction) {
    const fault = event.headers["x-fault"];

    // Simulates a handler's own I/O, during which a duplicate can arrive.
    await new Promise((resolve) => setTimeout(resolve, 1));
    await ledger.recordPayment(transaction, event.json(), () => {
      if (fault === "die-midway") die();
      if (fault === "throw-midway") throw new Error("failed on purpose");
    });
  },
});

const server = createServer((request, response) => {
  if (request.headers["x-fault"] === "die-after-commit") response.writeHead = die;
  receiver.node(request, response);
});
server.listen(0, "127.0.0.1", () => {
  console.log(`Listening at http://127.0.0.1:${server.address().port}/`);
});
