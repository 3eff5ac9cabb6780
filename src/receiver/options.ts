import type { ReceivedEvent } from "./event.ts";
import { assertKnownOptions, assertPositive, assertThat } from "./option-checks.ts";
import { parseSecrets } from "./secrets.ts";
import type { Store } from "./stores/store.ts";

export interface ReceiverOptions<Transaction> {
  /**
   * A secret (`whsec_…`), a public key (`whpk_…`), or a list of them, of which any may match. The
   * type allows `undefined` so that an environment variable can be passed directly, but
   * `createReceiver` throws if the value is missing.
   */
  secret: string | undefined | readonly (string | undefined)[];
  /** For `v2a` signatures: the id that the sender gave this endpoint, with its public key. */
  endpointId?: string;
  store: Store<Transaction>;
  /**
   * The event is done when the handler returns. If the handler throws, its writes in `transaction`
   * are undone.
   */
  handle: (event: ReceivedEvent, transaction: Transaction) => unknown;
  /** Called for each error but `RejectedError` and `RetryAfterError`. Default: print to stderr. */
  onError?: (error: unknown, event?: ReceivedEvent) => unknown;
  /** How far `webhook-timestamp` may be from this clock. Default: 300. */
  toleranceSeconds?: number;
  /** Default: 25 MB, the most that the gateway accepts by default. */
  maxBodyBytes?: number;
}

export type Configuration<Transaction> = ReturnType<typeof configure<Transaction>>;

export const DEFAULT_TOLERANCE_SECONDS = 300;

const NAMES = [
  "secret",
  "endpointId",
  "store",
  "handle",
  "onError",
  "toleranceSeconds",
  "maxBodyBytes",
];

export function configure<Transaction>(options: ReceiverOptions<Transaction>) {
  assertKnownOptions(options, NAMES, "createReceiver");
  const { store, handle, onError = printError } = options;
  const { toleranceSeconds = DEFAULT_TOLERANCE_SECONDS, maxBodyBytes = 25 * 1024 * 1024 } = options;

  const keys = parseSecrets(options.secret, options.endpointId);
  assertThat(
    typeof store?.once === "function",
    "store must be postgresStore(pool), sqliteStore(database) or, in development, memoryStore().",
  );
  assertThat(typeof handle === "function", "handle must be a function that takes an event.");
  assertThat(typeof onError === "function", "onError must be a function that takes an error.");
  assertPositive("toleranceSeconds", toleranceSeconds);
  assertPositive("maxBodyBytes", maxBodyBytes);

  return { keys, store, handle, onError, toleranceSeconds, maxBodyBytes };
}

export function printError(error: unknown, event?: ReceivedEvent): void {
  console.error("reknock/receiver could not handle %s:", event?.id ?? "a request", error);
}
