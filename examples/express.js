// WEBHOOK_SECRET=whsec_… node examples/express.js
import express from "express";
import { createReceiver, memoryStore } from "reknock/receiver";

const receiver = createReceiver({
  secret: process.env.WEBHOOK_SECRET,
  store: memoryStore(),
  handle(event) {
    console.log("Handled", event.id, event.json());
  },
});

const app = express();

// Add this route before any body parser: the signature is checked against the original bytes.
app.post("/webhooks", receiver.node);

app.use(express.json());
app.post("/echo", (request, response) => response.json(request.body));

const server = app.listen(process.env.PORT ?? 3000, "127.0.0.1", (error) => {
  if (error) throw error;
  console.log(`Listening at http://127.0.0.1:${server.address().port}/webhooks`);
});
