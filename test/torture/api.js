import { clientOf } from "../support/client.js";
import { retryUntilSuccess, UnexpectedError, until } from "./polling.js";

/** A client for the gateway's API. It follows the process to its new port after a restart. */
export function createApiClient(gateway, signal) {
  /** Does not retry. After a 5xx or a broken connection, the request may have taken effect. */
  async function requestOnce(method, path, ...rest) {
    await until(() => gateway.url, signal);
    const response = await clientOf(gateway.url).request(method, path, ...rest);
    if (response.status < 300) return response;

    const { status, body } = response;
    const ErrorClass = status < 500 && status !== 429 ? UnexpectedError : Error;
    throw Object.assign(new ErrorClass(`${method} ${path}: ${status} ${body?.detail}`), { status });
  }

  const requestWithRetry = (...request) => retryUntilSuccess(() => requestOnce(...request), signal);
  return {
    requestOnce,
    requestWithRetry,
    get: async (path) => (await requestWithRetry("GET", path)).body,
  };
}
