import { expect, test } from "vitest";
import { startReceiver } from "../support/receiver.js";
import { newSender } from "./sending.js";

test.each(
  [
    ["/hooks?shop=o'neil"],
    ["/a!$&'()*+,;=:@~b?a!$&'()*+,;=:@~/?b"],
    ["/%7e%2F%2e/%2E%2e/%25?%27=%zz%"],
    ["//a//b/?"],
    ["/a[0]|b?ids[]={1}|2"],
    ["", "/"],
    ["?a=1", "/?a=1"],
    ["/a/./b/../c?d=../e#part", "/a/c?d=../e"],
    ['/é"<😀?é"<😀', "/%C3%A9%22%3C%F0%9F%98%80?%C3%A9%22%3C%F0%9F%98%80"],
  ].map(([typed, sent = typed]) => [typed, sent]),
)("%j is sent as %j", async (typed, sent) => {
  const receiver = await startReceiver();

  await newSender()(`http://127.0.0.1:${receiver.port}${typed}`);

  expect(receiver.arrivals[0].path).toBe(sent);
});

test("Accept is */* unless the destination sets one", async () => {
  const send = newSender();
  const receiver = await startReceiver();

  await send(receiver.url);
  await send(receiver.url, { target: { headers: { Accept: "text/xml" } } });

  expect(receiver.arrivals.map(({ headers }) => headers.accept)).toEqual(["*/*", "text/xml"]);
});

test("an empty body is sent with its length", async () => {
  const receiver = await startReceiver();

  expect(await newSender()(receiver.url, { body: "" })).toMatchObject({ statusCode: 200 });
  expect(receiver.arrivals[0].headers["content-length"]).toBe("0");
});

test.each([
  { contentType: "a/b\r\nx-added: 1" },
  { contentType: "a/b\u010ax-added: 1" },
  { inbound: { headers: { "x-a: 1\r\nx-added": "1" } } },
])("a header that would become two is not sent: %j", async (event) => {
  const receiver = await startReceiver();

  const result = await newSender()(receiver.url, { event });

  expect(result.message).toContain("a character that HTTP does not allow");
  expect(receiver.sockets).toEqual([]);
});
