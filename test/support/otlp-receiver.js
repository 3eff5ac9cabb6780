import { startReceiver } from "./receiver.js";

/** A collector for OTLP over HTTP. `spans()` decodes what it has been sent as protobuf. */
export async function startCollector(script) {
  const receiver = await startReceiver(script);
  const endpoint = `http://127.0.0.1:${receiver.port}`;
  const spans = () => receiver.arrivals.flatMap(({ body }) => spansOf(body));
  return Object.assign(receiver, { endpoint, spans });
}

/** The numbers are those of the fields in opentelemetry-proto's `trace.proto`. */
function spansOf(request) {
  return fields(request, 1).flatMap((resourceSpans) => {
    const resource = attributesOf(fields(resourceSpans, 1)[0], 1);
    const spans = fields(resourceSpans, 2).flatMap((scopeSpans) => fields(scopeSpans, 2));
    return spans.map((span) => ({
      resource,
      traceId: fields(span, 1)[0].toString("hex"),
      spanId: fields(span, 2)[0].toString("hex"),
      parentId: fields(span, 4)[0]?.toString("hex"),
      name: String(fields(span, 5)[0]),
      attributes: attributesOf(span, 9),
      isError: fields(span, 15).some((status) => fields(status, 3)[0] === 2),
    }));
  });
}

function attributesOf(message, number) {
  const entries = fields(message, number).map((pair) => {
    const [value] = fields(pair, 2);
    return [String(fields(pair, 1)[0]), fields(value, 1)[0]?.toString() ?? fields(value, 3)[0]];
  });
  return Object.fromEntries(entries);
}

const VARINT = 0;
const FIXED_BYTES = { 1: 8, 5: 4 };

/** The values of one field of a protobuf message: numbers for varints, and otherwise bytes. */
function fields(message, number) {
  let at = 0;
  function readVarint() {
    const byte = message[at++];
    return byte < 128 ? byte : byte - 128 + 128 * readVarint();
  }
  function readBytes(length) {
    at += length;
    return message.subarray(at - length, at);
  }

  const values = [];
  while (at < message.length) {
    const tag = readVarint();
    const value =
      tag % 8 === VARINT ? readVarint() : readBytes(FIXED_BYTES[tag % 8] ?? readVarint());
    if (tag >> 3 === number) values.push(value);
  }
  return values;
}
