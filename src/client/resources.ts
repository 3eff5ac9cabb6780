import type { Page } from "../model/page.ts";
import { ApiError } from "./errors.ts";
import type { Transport } from "./transport.ts";

export function listMethods<Item, Query extends object>(api: Transport, path: string) {
  return {
    /** One page, newest first. */
    list: (query?: Query) => api.json<Page<Item>>("GET", path, { query }),
    /** Every match, newest first, for `for await`. */
    iterate: (query?: Query) => api.iterate<Item>(path, query),
  };
}

export function readMethods<Item, Query extends object>(api: Transport, path: string) {
  const get = (id: string) => api.json<Item>("GET", resourcePath(path, id));
  return { ...listMethods<Item, Query>(api, path), get };
}

export function resourcePath(path: string, id: string, action?: string): string {
  // An empty id, "." or ".." would make the URL resolve to another route.
  if (/^\.{0,2}$/.test(id)) {
    throw new ApiError(`"${id}" is not an id. Check it.`, { code: "invalid_request" });
  }
  return [path, encodeURIComponent(id), action ?? []].flat().join("/");
}
