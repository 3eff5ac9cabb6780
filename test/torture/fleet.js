import { KEY } from "../support/client.js";
import { launch, readyAt } from "../support/program.js";
import { pause } from "./patience.js";

const ENVIRONMENT = {
  REKNOCK_API_KEY: KEY,
  REKNOCK_ALLOW_NETWORK: "127.0.0.1/32",
  REKNOCK_MIN_FREE_DISK: "0B",
};

const MAX_FAILED_STARTS = 40;

/** One `reknock serve` process, through all its restarts. */
class Member {
  /** Null while it is down. */
  url = null;
  /** The last words before each exit that nobody asked for. */
  crashes = [];
  #flags;
  #signal;
  #program = null;

  constructor(role, database, signal) {
    this.#flags = ["serve", "--port", "0", "--role", role, "--database", database];
    this.#signal = signal;
  }

  /** A start can fail while another fault has the database down or locked. */
  async start() {
    for (let failures = 0; !this.url; failures += 1) {
      this.#signal.throwIfAborted();
      const program = launch(this.#flags, { env: ENVIRONMENT });
      this.#program = program;
      try {
        this.url = await readyAt(program);
        program.exited.then((code) => this.#noteExit(program, code));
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

  send(signalName) {
    this.#program?.child.kill(signalName);
  }

  #noteExit(program, code) {
    if (program !== this.#program || !this.url || this.#signal.aborted) return;
    this.url = null;
    this.crashes.push(`exit ${code}: ${lastWordsOf(program)}`);
    this.start().catch(() => {});
  }
}

function lastWordsOf(program) {
  return program.stderr.trim().slice(-600);
}

/** An API process and its workers, none of them started yet. */
export function newFleet(database, workerCount, signal) {
  const api = new Member("api", database, signal);
  const workers = Array.from({ length: workerCount }, () => new Member("worker", database, signal));
  const members = [api, ...workers];
  return {
    api,
    workers,
    members,
    start: () => Promise.all(members.map((member) => member.start())),
    kill: () => Promise.all(members.map((member) => member.stop("SIGKILL"))),
  };
}
