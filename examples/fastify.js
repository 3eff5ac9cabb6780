// WEBHOOK_SECRET=whsec_… node examples/fastify.js
import Fastify from "fastify";
import { createReceiver, memoryStore } from "reknock/receiver";

const receiver = createReceiver({
  secret: process.env.WEBHOOK_SECRET,
  store: memoryStore(),
  handle(event) {
    console.log("Handled", event.id, event.json());
  },
});

const app = Fastify();

// This plugin leaves bodies unread, because the signature is checked against the original bytes.
app.register(async (webhooks) => {
  webhooks.removeAllContentTypeParsers();
  webhooks.addContentTypeParser("*", (_request, _body, done) => done(null));

  webhooks.post("/webhooks", (request, reply) => {
    reply.hijack();
    return receiver.node(request.raw, reply.raw);
  });
});

app.post("/echo", (request) => request.body);

const address = await app.listen({ port: Number(process.env.PORT ?? 3000), host: "127.0.0.1" });
console.log(`Listening at ${address}/webhooks`);
