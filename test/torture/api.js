import { clientOf } from "../support/client.js";
import { persist, Unexpected, until } from "./patience.js";

/** The public API, at whichever port its process has now. */
export function apiOf(member, signal) {
  /** One try. A 5xx or a broken connection leaves it unknown whether the request took effect. */
  async function tryOnce(method, path, ...rest) {
    await until(() => member.url, signal);
    const response = await clientOf(member.url).request(method, path, ...rest);
    if (response.status < 300) return response;

    const Failure = response.status < 500 ? Unexpected : Error;
    throw new Failure(`${method} ${path}: ${response.status} ${response.body?.detail}`);
  }

  const insist = (...request) => persist(() => tryOnce(...request), signal);
  return { tryOnce, insist, get: async (path) => (await insist("GET", path)).body };
}
