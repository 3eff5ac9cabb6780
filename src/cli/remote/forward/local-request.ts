import { once } from "node:events";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { connect } from "node:net";
import { urlToHttpOptions } from "node:url";
import { codeOf, messageOf } from "../../../model/errors.ts";

const TIMEOUT_SECONDS = 30;
const MAX_ANSWER_CHARACTERS = 200;

export interface LocalAnswer {
  /** Null if no answer came. */
  status: number | null;
  /** The start of the answer's body, on one line. */
  body: string;
  /** Why no answer came. */
  error: string | null;
  durationMs: number;
}

/** Sends exactly these headers, where `fetch` would add its own. A failure is a result. */
export async function postLocally(
  url: string,
  headers: Record<string, string>,
  payload: Uint8Array,
): Promise<LocalAnswer> {
  const startedAt = performance.now();
  const elapsedMs = () => Math.round(performance.now() - startedAt);
  const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);

  try {
    // With no agent, no connection is reused after the local server has restarted.
    const options = { method: "POST", headers, signal, agent: false };
    const request = (url.startsWith("https:") ? https : http).request(url, options);
    // An error after the status has arrived changes nothing.
    request.on("error", () => {});
    const [response] = await once(request.end(payload), "response");

    const body = await startOf(response);
    return { status: response.statusCode, body, error: null, durationMs: elapsedMs() };
  } catch (error) {
    const cause = signal.aborted
      ? `none in ${TIMEOUT_SECONDS} s`
      : codeOf(error) || messageOf(error);
    return { status: null, body: "", error: cause, durationMs: elapsedMs() };
  }
}

/** False only if a connection is refused. A request will report any other failure. */
export async function isListening(url: string): Promise<boolean> {
  const { hostname, port, protocol } = urlToHttpOptions(new URL(url));
  const socket = connect(Number(port ?? (protocol === "https:" ? 443 : 80)), hostname ?? "");
  try {
    await once(socket, "connect");
    return true;
  } catch (error) {
    return codeOf(error) !== "ECONNREFUSED";
  } finally {
    socket.destroy();
  }
}

async function startOf(response: IncomingMessage): Promise<string> {
  let text = "";
  try {
    for await (const chunk of response.setEncoding("utf8")) {
      text += chunk;
      if (text.length >= MAX_ANSWER_CHARACTERS) break;
    }
  } catch {
    // The status counts even if the body is cut short.
  }
  return text.slice(0, MAX_ANSWER_CHARACTERS).replace(/\s+/g, " ").trim();
}
