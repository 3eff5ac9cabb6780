import { seededRandom } from "../support/random.js";
import { until } from "./polling.js";

/** The first events go to the destinations round-robin, so that a short run uses all of them. */
const ROUND_ROBIN_EVENTS = 1000;

const KEYS_PER_PRODUCER = 8;
const EVENTS_PER_SET_OF_KEYS = 5000;

/** Generates the run's events and tracks their outcomes. An event's serial is its array index. */
export class Traffic {
  events = [];
  acknowledged = 0;
  /** How many events the producers may take in total. `injectFaults` raises it for each fault. */
  limit = 0;
  #taken = 0;
  #total;
  #destinations = [];
  #random;

  constructor(total, seed) {
    this.#total = total;
    this.#random = seededRandom(`${seed} traffic`);
  }

  get isComplete() {
    return this.acknowledged >= this.#total;
  }

  addDestinations(destinations) {
    this.#destinations.push(...destinations.filter(({ share }) => share > 0));
  }

  /** Returns up to `max` new events, or none when the run has enough. */
  async take(max, producer, signal) {
    const remaining = () => Math.min(this.limit, this.#total) - this.#taken;
    await until(() => remaining() > 0 || this.isComplete, signal, 5);

    const count = Math.max(0, Math.min(max, remaining()));
    this.#taken += count;
    return this.generate(count, producer);
  }

  /** Creates events without counting them towards the run's total. */
  generate(count, producer) {
    const submission = this.events.length;
    return Array.from({ length: count }, () => this.#add(producer, submission));
  }

  acknowledge(events, receipts = []) {
    events.forEach((event, index) => {
      event.outcome = "acknowledged";
      event.id = receipts[index]?.id ?? null;
    });
    this.acknowledged += events.length;
  }

  /** Leaves the outcome of these events unknown, and lets new events replace them. */
  abandon(events) {
    this.#taken -= events.length;
  }

  #add(producer, submission) {
    const serial = this.events.length;
    const { id: type, tenant } = this.#chooseDestination(serial);
    const orderingKey = type === "ordered" ? orderingKeyOf(serial, producer) : undefined;
    const routing = { type, tenant: tenant?.name, orderingKey };
    const event = { serial, ...routing, submission, outcome: "unknown", id: null };
    this.events.push(event);
    return event;
  }

  #chooseDestination(serial) {
    const all = this.#destinations;
    if (serial < ROUND_ROBIN_EVENTS) return all[serial % all.length];

    let point = this.#random() * all.reduce((sum, { share }) => sum + share, 0);
    for (const destination of all) {
      point -= destination.share;
      if (point < 0) return destination;
    }
    return all[0];
  }
}

/**
 * Each key is used by one producer, which sends sequentially, so a key's events are accepted in the
 * order of their serial numbers.
 */
function orderingKeyOf(serial, producer) {
  const set = Math.floor(serial / EVENTS_PER_SET_OF_KEYS);
  return `${producer}-${set}-${serial % KEYS_PER_PRODUCER}`;
}
