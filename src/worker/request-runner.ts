import type { ClaimedDelivery, Completion } from "../operations/dispatch/leases.ts";
import { LEASE_GRACE_MS } from "../operations/dispatch/leases.ts";
import type { Sender } from "../outbound/sender.ts";
import { InFlightRequests } from "./in-flight-requests.ts";
import type { PayloadLoader } from "./payload-loader.ts";
import { type HeldLease, WaitingLeases } from "./waiting-leases.ts";

/** A request that started later than this after its claim could outlive its lease. */
const MAX_START_DELAY_MS = LEASE_GRACE_MS - 1000;

/** `isShortage` means that this machine was too slow, or short of something, to make the request. */
type OnCompletion = (completion: Completion, isShortage: boolean) => void;

/** Makes the requests of a worker's leases. Every lease ends in one call of `onCompletion`. */
export class RequestRunner {
  readonly inFlight: InFlightRequests;
  readonly waiting = new WaitingLeases(
    (lease) => void this.#send(lease),
    (delivery) => this.#giveBack(delivery, false),
  );

  readonly #sender: Sender;
  readonly #payloads: PayloadLoader;
  readonly #onCompletion: OnCompletion;
  #isStopping = false;

  constructor(sender: Sender, payloads: PayloadLoader, onCompletion: OnCompletion) {
    this.inFlight = new InFlightRequests(sender.maxSockets);
    this.#sender = sender;
    this.#payloads = payloads;
    this.#onCompletion = onCompletion;
  }

  /** `claimedAt` is when the claim began, on `performance.now()`. */
  start(claimed: ClaimedDelivery[], claimedAt: number): void {
    for (const delivery of claimed) {
      const receivedAt = performance.now();
      const isLate = receivedAt > claimedAt + MAX_START_DELAY_MS;

      this.inFlight.start(delivery);
      if (isLate || this.#isStopping) this.#giveBack(delivery, isLate);
      else this.waiting.add({ delivery, claimedAt, receivedAt });
    }
  }

  /** Gives back every lease whose request has not started, now and from now on. */
  stopStarting(): void {
    this.#isStopping = true;
    this.waiting.giveBackAll();
  }

  #giveBack(delivery: ClaimedDelivery, isShortage: boolean): void {
    this.inFlight.finish(delivery);
    this.#onCompletion({ lease: delivery.lease, result: null }, isShortage);
  }

  async #send({ delivery, claimedAt, receivedAt }: HeldLease): Promise<void> {
    const { lease, event, waitsBehind } = delivery;
    const waitedMs = waitsBehind === null ? 0 : Math.floor(performance.now() - receivedAt);
    // The history derives a request's timestamp from the start of its attempt, so both move.
    delivery.leasedAt += waitedMs;

    const isStoredInParts = event.payload.length < event.size;
    const result = await (isStoredInParts
      ? this.#loadAndSend(delivery, claimedAt + MAX_START_DELAY_MS)
      : this.#sender.send(delivery));

    this.inFlight.finish(delivery);
    this.#onCompletion({ lease, result, waitedMs }, result === null);
    this.waiting.finish(lease.laneId, result);
  }

  /** A payload that is not loaded in time costs its delivery no attempt. */
  async #loadAndSend(delivery: ClaimedDelivery, startBy: number): Promise<Completion["result"]> {
    const payload = await this.#payloads.load(delivery.event, startBy);
    return payload && this.#sender.send({ ...delivery, event: { ...delivery.event, payload } });
  }
}
