import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { Svix } from "svix";
import { eventually, KEY } from "../../support/client.js";
import { startReceiver } from "../../support/receiver.js";

// The SDK copies an answer's fields without checking them. So each result is checked here against
// the types in the SDK's own source, which say what its users' programs rely on.

const SOURCE = new URL("../../../node_modules/svix/src/", import.meta.url);

function sourceOf(path) {
  return readFileSync(new URL(path, SOURCE), "utf8").replace(/\/\*\*.*?\*\//gs, "");
}

const PLAIN_TYPES = {
  any: (value) => value !== undefined,
  string: (value) => typeof value === "string",
  number: (value) => Number.isInteger(value),
  boolean: (value) => typeof value === "boolean",
  Date: (value) => value instanceof Date && !Number.isNaN(value.getTime()),
  "{ [key: string]: string }": (value) =>
    Boolean(value) && Object.values(value).every((inner) => typeof inner === "string"),
};

function assertType(value, type, path) {
  const fail = () => {
    throw new Error(`${path} is ${JSON.stringify(value)}, and the SDK declares ${type}`);
  };
  if (type.endsWith(" | null")) return value === null || assertType(value, type.slice(0, -7), path);
  if (type in PLAIN_TYPES) return PLAIN_TYPES[type](value) || fail();
  if (type.endsWith("[]")) {
    if (!Array.isArray(value)) fail();
    return value.map((item) => assertType(item, type.slice(0, -2), `${path}[]`));
  }

  const model = sourceOf(`models/${type[0].toLowerCase()}${type.slice(1)}.ts`);
  const [, kind, body] = /export (enum|interface) \w+ \{(.*?)\}\n\nexport const/s.exec(model);
  if (kind === "enum") return body.includes(`= ${JSON.stringify(value)},`) || fail();

  return [...body.matchAll(/(\w+)(\??): (.+);/g)]
    .filter(([, name, isOptional]) => !isOptional || value[name] !== undefined)
    .map(([, name, , inner]) => assertType(value[name], inner, `${path}.${name}`));
}

function checked(resource, group) {
  return new Proxy(resource, {
    get:
      (_, method) =>
      async (...args) => {
        const result = await resource[method](...args);
        const signature = new RegExp(`public (?:async )?${method}\\(.*?Promise<(\\w+)>`, "s");
        const [, type] = signature.exec(sourceOf(`api/${group}.ts`));
        if (type !== "void") assertType(result, type, `${group}.${method}()`);
        return result;
      },
  });
}

/** Every request that the SDK can make, with "x" for each id. */
export function routesOfSdk() {
  const source = readdirSync(new URL("api", SOURCE)).map((file) => sourceOf(`api/${file}`));
  const requests = source.join("").matchAll(/HttpMethod\.(\w+),\s*"(.+?)"/g);
  return [...requests].map(([, method, path]) => ({ method, path: path.replace(/\{\w+\}/g, "x") }));
}

/** The official SDK, with only `serverUrl` set. */
export function svixOf(gateway, token = KEY) {
  const svix = new Svix(token, { serverUrl: gateway.url });
  return new Proxy({}, { get: (_, group) => checked(svix[group], group) });
}

/** The status and the parsed body with which a call of the SDK fails. */
export function refusalOf(call) {
  return call.then(
    () => Promise.reject(new Error("The call succeeded.")),
    (error) => {
      if (!("code" in error)) throw error;
      const body = typeof error.body === "string" ? JSON.parse(error.body) : error.body;
      return { status: error.code, ...body };
    },
  );
}

/** An application of its own, with one endpoint whose receiver follows the script. */
export async function newApplication(gateway, script, fields = {}) {
  const svix = svixOf(gateway);
  const { uid: app } = await svix.application.create({ name: "Acme", uid: randomUUID() });
  const receiver = await startReceiver(script);
  const endpoint = await svix.endpoint.create(app, { url: receiver.url, ...fields });

  const send = (message = {}, options = {}) =>
    svix.message.create(app, { eventType: "thing.happened", payload: {}, ...message }, options);
  const statsAre = (expected) =>
    eventually(async () => {
      const stats = await svix.endpoint.getStats(app, endpoint.id);
      return Object.entries(expected).every(([name, count]) => stats[name] === count);
    });
  return { svix, app, receiver, endpoint, send, statsAre };
}

/** Reads a list two at a time to its end, and then back to its start. Returns the pages. */
export async function pageBothWays(list) {
  const forwards = [await list({ limit: 2 })];
  while (!forwards.at(-1).done) {
    forwards.push(await list({ limit: 2, iterator: forwards.at(-1).iterator }));
  }

  const backwards = [await list({ limit: 2, iterator: forwards.at(-1).prevIterator })];
  while (!backwards[0].done) {
    backwards.unshift(await list({ limit: 2, iterator: backwards[0].prevIterator }));
  }

  const idsOf = (pages) => pages.map(({ data }) => data.map(({ id, name }) => id ?? name));
  return { forwards: idsOf(forwards), backwards: idsOf(backwards) };
}

/** What `pageBothWays` gives for five items. */
export function pagesOf([a, b, c, d, e]) {
  const full = [
    [a, b],
    [c, d],
  ];
  return { forwards: [...full, [e]], backwards: full };
}
