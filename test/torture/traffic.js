import { seededRandom } from "../support/random.js";
import { until } from "./patience.js";

/** So many events go to the destinations in turn, so that a short run tries every one of them. */
const DEALT_EVENLY = 1000;

const KEYS_PER_PRODUCER = 8;
const EVENTS_PER_SET_OF_KEYS = 5000;

/** Makes up the run's events and keeps their record, in which an event's serial is its index. */
export class Traffic {
  events = [];
  acknowledged = 0;
  /** How many events may have been taken so far. Faults raise it as they strike. */
  allowance = 0;
  #taken = 0;
  #total;
  #destinations;
  #random;

  constructor(total, destinations, seed) {
    this.#total = total;
    this.#destinations = destinations.filter(({ share }) => share > 0);
    this.#random = seededRandom(`${seed} traffic`);
  }

  get isComplete() {
    return this.acknowledged >= this.#total;
  }

  /** Up to `most` new events, or none when the run has enough. */
  async take(most, producer, signal) {
    const room = () => Math.min(this.allowance, this.#total) - this.#taken;
    await until(() => room() > 0 || this.isComplete, signal, 5);

    const count = Math.max(0, Math.min(most, room()));
    this.#taken += count;
    return this.makeUp(count, producer);
  }

  /** Events outside the run's count. */
  makeUp(count, producer) {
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

  /** Their outcome stays unknown, and other events are made in their place. */
  abandon(events) {
    this.#taken -= events.length;
  }

  #add(producer, submission) {
    const serial = this.events.length;
    const type = this.#chooseDestination(serial).id;
    const orderingKey = type === "ordered" ? orderingKeyOf(serial, producer) : undefined;
    const event = { serial, type, orderingKey, submission, outcome: "unknown", id: null };
    this.events.push(event);
    return event;
  }

  #chooseDestination(serial) {
    const all = this.#destinations;
    if (serial < DEALT_EVENLY) return all[serial % all.length];

    let point = this.#random() * all.reduce((sum, { share }) => sum + share, 0);
    for (const destination of all) {
      point -= destination.share;
      if (point < 0) return destination;
    }
    return all[0];
  }
}

/** A key belongs to one producer, which sends in turn, so its order is that of the serials. */
function orderingKeyOf(serial, producer) {
  const set = Math.floor(serial / EVENTS_PER_SET_OF_KEYS);
  return `${producer}-${set}-${serial % KEYS_PER_PRODUCER}`;
}
