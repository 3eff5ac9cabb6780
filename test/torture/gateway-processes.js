import { KEY } from "../support/client.js";
import { launch, readyAt } from "../support/program.js";
import { pause } from "./polling.js";

const ENV_VARS = {
  REKNOCK_API_KEY: KEY,
  REKNOCK_ALLOW_NETWORK: "127.0.0.1/32",
  REKNOCK_MIN_FREE_DISK: "0B",
};

const MAX_FAILED_STARTS = 40;

/** One `reknock serve` process, through all its restarts. */
class GatewayProcess {
  /** Null while the process is down. */
  url = null;
  /** The exit code and the end of stderr for each unexpected exit. */
  crashes = [];
  /** The released program, until this process is upgraded. Undefined for the current one. */
  releasedBin;
  #flags;
  #signal;
  #program = null;

  constructor(role, database, signal, releasedBin) {
    this.releasedBin = releasedBin;
    this.#flags = ["serve", "--port", "0", "--role", role, "--database", database];
    this.#signal = signal;
  }

  /** A start can fail while another fault has the database down or locked. */
  async start() {
    for (let failures = 0; !this.url; failures += 1) {
      this.#signal.throwIfAborted();
      const program = launch(this.#flags, { env: ENV_VARS, bin: this.releasedBin });
      this.#program = program;
      try {
        this.url = await readyAt(program);
        program.exited.then((code) => this.#onExit(program, code));
      } catch (error) {
        if (failures === MAX_FAILED_STARTS) throw error;
        await pause(250, this.#signal);
      }
    }
  }

  async stop(signalName) {
    this.url = null;
    await this.#program?.stop(signalName);
  }

  sendSignal(signalName) {
    this.#program?.child.kill(signalName);
  }

  #onExit(program, code) {
    if (program !== this.#program || !this.url || this.#signal.aborted) return;
    this.url = null;
    this.crashes.push(`exit ${code}: ${stderrTailOf(program)}`);
    this.start().catch(() => {});
  }
}

function stderrTailOf(program) {
  return program.stderr.trim().slice(-600);
}

/** Creates one API process and `workerCount` workers, without starting them. */
export function createGatewayProcesses(database, workerCount, signal, releasedBin) {
  const api = new GatewayProcess("api", database, signal, releasedBin);
  const workers = Array.from(
    { length: workerCount },
    () => new GatewayProcess("worker", database, signal, releasedBin),
  );
  const all = [api, ...workers];
  return {
    api,
    workers,
    all,
    start: () => Promise.all(all.map((gateway) => gateway.start())),
    kill: () => Promise.all(all.map((gateway) => gateway.stop("SIGKILL"))),
  };
}
