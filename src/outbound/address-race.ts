import { connect, isIPv6, type Socket } from "node:net";
import { codeOf } from "../model/errors.ts";
import { shortageOf } from "./shortages.ts";

/** How long an address has to itself before the next one is also tried, as RFC 8305 advises. */
const HEAD_START_MS = 250;

/** With no socket to spare, how much longer to wait before the slowest address is given up. */
const GIVE_UP_AFTER_MS = 750;

const MAX_AT_ONCE = 4;

/** TCP keep-alive stops a NAT or firewall from forgetting a connection that waits for minutes. */
const SOCKET_OPTIONS = { noDelay: true, keepAlive: true, keepAliveInitialDelay: 60_000 };

/** How many sockets all races together may still open, beyond the one that each request has. */
export interface SpareSockets {
  count: number;
}

/**
 * Connects to whichever address answers first. A slow one stays in the race while the next is
 * tried. Node's `autoSelectFamily` closes it, so there one lost packet can fail the connection.
 */
export class AddressRace {
  readonly winner: Promise<Socket>;

  readonly #untried: string[];
  readonly #port: number;
  readonly #spare: SpareSockets;
  readonly #connecting = new Set<Socket>();
  readonly #errors: Error[] = [];
  #timer: NodeJS.Timeout | undefined;
  #resolve: (socket: Socket) => void = () => {};
  #reject: (error: unknown) => void = () => {};

  constructor(addresses: string[], port: number, spare: SpareSockets) {
    this.#untried = alternateFamilies(addresses);
    this.#port = port;
    this.#spare = spare;
    this.winner = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
      this.#tryNext();
    });
  }

  /** Closes every socket but the winner. */
  stop(): void {
    clearTimeout(this.#timer);
    for (const socket of this.#connecting) this.#drop(socket);
  }

  #tryNext(): void {
    clearTimeout(this.#timer);
    const host = this.#untried.shift();
    if (host === undefined) return;

    const socket = connect({ host, port: this.#port, ...SOCKET_OPTIONS });
    if (this.#connecting.size > 0) this.#spare.count -= 1;
    this.#connecting.add(socket);
    socket.on("connect", () => this.#onConnect(socket));
    socket.on("error", (error) => this.#onError(socket, error));

    if (this.#untried.length > 0) this.#timer = setTimeout(() => this.#onSlow(), HEAD_START_MS);
  }

  #onSlow(): void {
    if (this.#spare.count > 0 && this.#connecting.size < MAX_AT_ONCE) this.#tryNext();
    else this.#timer = setTimeout(() => this.#replaceSlowest(), GIVE_UP_AFTER_MS);
  }

  #replaceSlowest(): void {
    const [slowest] = this.#connecting;
    if (slowest) this.#drop(slowest);
    this.#tryNext();
  }

  #onConnect(socket: Socket): void {
    this.#remove(socket);
    this.stop();
    this.#resolve(socket);
  }

  #onError(socket: Socket, error: Error): void {
    if (!this.#remove(socket)) return;
    this.#errors.push(error);

    // Ports are counted for each address, so another may have some. Other shortages affect all.
    const shortage = shortageOf(error);
    if (shortage === null || shortage === "ports") this.#tryNext();
    else this.stop();

    if (this.#connecting.size === 0) this.#reject(errorToReport(this.#errors));
  }

  #drop(socket: Socket): void {
    this.#remove(socket);
    socket.destroy();
  }

  #remove(socket: Socket): boolean {
    const wasConnecting = this.#connecting.delete(socket);
    if (wasConnecting && this.#connecting.size > 0) this.#spare.count += 1;
    return wasConnecting;
  }
}

/** Keeps the resolver's first choice, and then takes IPv4 and IPv6 in turn. */
export function alternateFamilies(addresses: string[]): string[] {
  const isPreferred = (address: string) => isIPv6(address) === isIPv6(addresses[0] ?? "");
  const preferred = addresses.filter(isPreferred);
  const others = addresses.filter((address) => !isPreferred(address));

  const pairs = preferred.flatMap((address, index) => [address, ...others.slice(index, index + 1)]);
  return [...pairs, ...others.slice(preferred.length)];
}

/**
 * The error to report. A local shortage comes first, because it kept an address from being tried.
 * Then a refusal, which says more than a missing route.
 */
function errorToReport(errors: Error[]): Error | undefined {
  return (
    errors.find((error) => shortageOf(error)) ??
    errors.find((error) => codeOf(error) === "ECONNREFUSED") ??
    errors[0]
  );
}
