export interface ClientOptions {
  /** Where the gateway is, such as `http://127.0.0.1:8080`. */
  url: string;
  /** An API key, or a portal token. */
  apiKey: string;
  /** How many times a failed send, or the start of a job, is repeated. Default: 5. */
  sendRetries?: number;
  /** The timeout of each request, other than the count of a bulk cancel. Default: 30,000. */
  timeoutMs?: number;
}

const SEND_RETRIES = 5;

/** Checks the options, and fills in their defaults. */
export function readOptions(options: ClientOptions): Required<ClientOptions> {
  const { url, apiKey, sendRetries = SEND_RETRIES, timeoutMs = 30_000, ...unknown } = options;
  if (!/^https?:\/\/[^/@]+(\/|$)/i.test(url) || !URL.canParse(url)) {
    throw new TypeError('url must be like "http://127.0.0.1:8080", with no user or password.');
  }
  if (/[?#]/.test(url)) throw new TypeError("url must end before any ? or #.");
  if (!/^[\x21-\x7e]+$/.test(apiKey?.trim() ?? "")) {
    throw new TypeError("apiKey must be an API key: printable ASCII, with no spaces.");
  }
  if (!(timeoutMs > 0)) throw new TypeError("timeoutMs must be a number of milliseconds, above 0.");

  // Only a warning, because a program may pass an object that has its own settings too.
  for (const name of Object.keys(unknown)) {
    console.warn(
      `Reknock's client ignores "${name}". It takes url, apiKey, sendRetries and timeoutMs.`,
    );
  }
  return {
    url: url.replace(/(\/v1)?\/*$/, ""),
    apiKey: apiKey.trim(),
    sendRetries: readSendRetries(sendRetries),
    timeoutMs,
  };
}

/** NaN, as from an environment variable that is not set, would repeat a send for ever. */
function readSendRetries(given: number): number {
  if (!Number.isNaN(Number(given))) return given;

  console.warn(`Reknock's client uses ${SEND_RETRIES} for sendRetries, which is not a number.`);
  return SEND_RETRIES;
}
