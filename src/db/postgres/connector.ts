import pg from "pg";
import { codeOf, messageOf } from "../../model/errors.ts";
import { type Logger, SILENT } from "../../model/logger.ts";
import { requireChannelBinding } from "./channel-binding.ts";
import { clientConfigs } from "./client-configs.ts";
import { readParameters } from "./connection-parameters.ts";
import type { ConnectionParameters } from "./connection-url.ts";

/** The driver's callback gets an error, or null and the client. */
type OnConnect = (error: never, client: never) => void;

/**
 * Opens connections as a URL asks. A URL can allow several ways, such as with TLS and without. The
 * way that last worked is used until the server turns it down.
 */
export class Connector {
  readonly #parameters: ConnectionParameters;
  readonly #environment: NodeJS.ProcessEnv;
  #configs: pg.ClientConfig[];
  #current = 0;

  constructor(url: string, logger: Logger = SILENT, environment = process.env) {
    this.#parameters = readParameters(url, environment, logger);
    this.#environment = environment;
    this.#configs = clientConfigs(this.#parameters, environment);
  }

  /** A pool whose idle connections may break unnoticed: each then fails its next query. */
  newPool(config: pg.PoolConfig): pg.Pool {
    const connectionTimeoutMillis = this.#configs[0]?.connectionTimeoutMillis;
    const pool = new pg.Pool({ ...config, connectionTimeoutMillis, Client: this.#clientClass() });
    return pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  }

  newClient(config: pg.ClientConfig): pg.Client {
    return new (this.#clientClass())(config);
  }

  /** Takes a connection from a pool of `newPool`, and tries each way before giving up. */
  async acquire(pool: pg.Pool): Promise<pg.PoolClient> {
    const refusals: unknown[] = [];
    while (refusals.length < this.#configs.length) {
      try {
        return await pool.connect();
      } catch (error) {
        if (!isWrongWay(error)) throw error;
        refusals.push(error);
      }
    }
    throw refusals.find((error) => !isWithoutTls(error)) ?? refusals[0];
  }

  #clientClass() {
    const connector = this;

    return class extends pg.Client {
      readonly #way = connector.#current;

      constructor(config?: pg.ClientConfig) {
        super({ ...config, ...connector.#readConfig() });
        // The driver leaves the socket open when a login fails on its own side, as with no password.
        this.connection.once("error", () => this.connection.stream.destroy());
      }

      /** The pool passes a callback, whose declared type is a union that cannot be called. */
      override connect(onConnect?: OnConnect): Promise<pg.Client> {
        const connecting = this.#connect();
        const tell = onConnect as ((error: unknown, client?: pg.Client) => void) | undefined;
        if (tell) connecting.then((client) => tell(null, client), tell);
        return connecting;
      }

      async #connect(): Promise<pg.Client> {
        const mustBind = connector.#parameters.channel_binding === "require";
        const assertBound = mustBind ? requireChannelBinding(this) : null;
        // An error that follows the login at once would find nobody listening yet.
        this.on("error", () => {});
        try {
          await super.connect();
          assertBound?.();
          return this;
        } catch (error) {
          this.connection.stream.destroy();
          if (isWrongWay(error)) connector.#current = this.#way + 1;
          throw error;
        }
      }
    };
  }

  /** Reads the certificates again, so that renewing them needs no restart. */
  #readConfig(): pg.ClientConfig | undefined {
    try {
      this.#configs = clientConfigs(this.#parameters, this.#environment);
    } catch {
      // A file can be missing while it is renewed. The last contents are used meanwhile.
    }
    return this.#configs[this.#current % this.#configs.length];
  }
}

/** The driver gives this error no code. */
export function isWithoutTls(error: unknown): boolean {
  return messageOf(error) === "The server does not support SSL connections";
}

/**
 * Whether another way might get in. `pg_hba.conf` refuses with 28000, and PgBouncer with 08P01. A
 * certificate that fails its check is not among these, so it never leads to plain text.
 */
function isWrongWay(error: unknown): boolean {
  return isWithoutTls(error) || /^(28000|08P01|ERR_SSL_|EPROTO$)/.test(codeOf(error));
}
