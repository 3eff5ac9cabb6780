// WEBHOOK_SECRET=whsec_… node examples/hono.js
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { createReceiver, memoryStore } from "reknock/receiver";

const receiver = createReceiver({
  secret: process.env.WEBHOOK_SECRET,
  store: memoryStore(),
  handle(event) {
    console.log("Handled", event.id, event.json());
  },
});

const app = new Hono();

// No middleware on this route may read the body: the signature is checked against the raw bytes.
app.post("/webhooks", (context) => receiver.fetch(context.req.raw));

app.post("/echo", async (context) => context.json(await context.req.json()));

const port = Number(process.env.PORT ?? 3000);
serve({ fetch: app.fetch, port, hostname: "127.0.0.1" }, (address) => {
  console.log(`Listening at http://127.0.0.1:${address.port}/webhooks`);
});
