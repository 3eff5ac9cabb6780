import type { Socket } from "node:net";
import { unescape as percentDecode } from "node:querystring";
import { messageOf } from "../model/errors.ts";
import type { Network } from "./address-guard.ts";
import { OutboundError } from "./network-errors.ts";

/** An HTTP proxy that outgoing requests go through. */
export interface EgressProxy {
  url: URL;
  /** Addresses that are reached directly. */
  bypass: readonly Network[];
  /** The proxy gets host names, and the address guard does not see what they resolve to. */
  resolves: boolean;
}

const MAX_ANSWER_BYTES = 16 * 1024;

const CHECK_PASSWORD = "Check the user and password in --egress-proxy.";

const ADVICE: Record<number, string> = {
  401: CHECK_PASSWORD,
  403: "Its rules must allow CONNECT to this address and port.",
  407: CHECK_PASSWORD,
};

/**
 * Asks the proxy on `socket` for a tunnel. Plain HTTP is tunnelled too, so that an answer of the
 * proxy's own is never taken for the receiver's. Returns why it refused, or null.
 */
export async function requestTunnel(
  socket: Socket,
  { url }: EgressProxy,
  authority: string,
): Promise<OutboundError | null> {
  socket.write(`CONNECT ${authority} HTTP/1.1\r\nhost: ${authority}\r\n${authorization(url)}\r\n`);
  const status = Number(/^HTTP\/1\.[01] (\d{3})/.exec(await readAnswer(socket))?.[1]);
  if (status >= 200 && status < 300) return null;
  if (!status) return new OutboundError("proxy", "The egress proxy's answer was not HTTP.");

  const advice = ADVICE[status] ?? "The receiver may be down, or the proxy cannot reach it.";
  return new OutboundError("proxy", `The egress proxy answered ${status}. ${advice}`);
}

/** Tenants read this message, so it has the system's code and not the proxy's address. */
export function proxyUnreachable(error: unknown): OutboundError {
  const cause = /\bE[A-Z_]{3,}\b/.exec(messageOf(error))?.[0] ?? "no connection";
  return new OutboundError("proxy", `The egress proxy could not be reached (${cause}).`);
}

function authorization({ username, password }: URL): string {
  if (!username && !password) return "";

  const credentials = Buffer.from(`${percentDecode(username)}:${percentDecode(password)}`);
  return `proxy-authorization: Basic ${credentials.toString("base64")}\r\n`;
}

/** Reads up to the end of the answer's head, and leaves the rest in the socket. */
function readAnswer(socket: Socket): Promise<string> {
  let received = "";
  return new Promise((resolve, reject) => {
    function onClose(): void {
      reject(new OutboundError("proxy", "The egress proxy closed the connection with no answer."));
    }

    function onReadable(): void {
      received += socket.read()?.toString("latin1") ?? "";
      const head = /^.*?\r?\n\r?\n/s.exec(received)?.[0];
      if (head === undefined && received.length <= MAX_ANSWER_BYTES) return;

      socket.off("readable", onReadable).off("close", onClose);
      if (head) socket.unshift(Buffer.from(received.slice(head.length), "latin1"));
      resolve(head ?? "");
    }
    socket.on("readable", onReadable).on("close", onClose);
  });
}
