import { ApiError } from "./errors.ts";
import { readMethods, resourcePath } from "./resources.ts";
import { isRetryable, newIdempotencyKey, sleep, withRetries } from "./retries.ts";
import type { Transport } from "./transport.ts";
import type { IdempotencyOptions, Job, JobInput, JobQuery } from "./types.ts";

export type JobOf<Kind extends Job["kind"]> = Extract<Job, { kind: Kind }>;

export interface WaitOptions<Followed extends Job = Job> {
  /** Called with each reading of a job that is still running. */
  onProgress?(job: Followed): void;
  /** Called when the gateway stops answering, or the job starts failing. The wait goes on. */
  onTrouble?(error: ApiError): void;
}

const PATH = "/jobs";
const FIRST_POLL_MS = 20;
const MAX_POLL_MS = 500;

/** Long enough for a gateway or its database to restart. */
const TROUBLE_TIMEOUT_MS = 60_000;

export function jobMethods(api: Transport, retries: number) {
  const reads = readMethods<Job, JobQuery>(api, PATH);

  /** Resolves when the job is done or cancelled. Throws after a minute of unbroken trouble. */
  async function wait<Followed extends Job>(
    first: Followed,
    { onProgress, onTrouble }: WaitOptions<Followed> = {},
  ): Promise<Followed> {
    let job = first;
    let troubleSince: number | null = null;

    for (let polls = 0; job.status === "running"; polls += 1) {
      await sleep(Math.min(FIRST_POLL_MS * 2 ** polls, MAX_POLL_MS));
      try {
        job = await api.json<Followed>("GET", resourcePath(PATH, job.id));
        if (job.error !== null) throw failingError(job);
      } catch (error) {
        if (!isRetryable(error)) throw error;
        if (troubleSince === null) onTrouble?.(error);
        troubleSince ??= performance.now();
        if (performance.now() - troubleSince > TROUBLE_TIMEOUT_MS) throw error;
        continue;
      }
      troubleSince = null;
      if (job.status === "running") onProgress?.(job);
    }
    return job;
  }

  return {
    ...reads,
    wait,
    /** Starts a job. A request whose answer is lost is repeated, and starts no second job. */
    create<Input extends JobInput>(
      json: Input,
      { idempotencyKey = newIdempotencyKey() }: IdempotencyOptions = {},
    ): Promise<JobOf<Input["kind"]>> {
      return withRetries(retries, () => api.json("POST", PATH, { json, idempotencyKey }));
    },
    cancel: (id: string) => api.json<Job>("POST", resourcePath(PATH, id, "cancel")),
  };
}

export type JobMethods = ReturnType<typeof jobMethods>;

/**
 * Resolves with a job's result once it is done. A gateway that is too old to have jobs gets the
 * same work `inOneRequest`.
 */
export async function runJob<Followed extends Job>(
  jobs: JobMethods,
  starting: Promise<Followed>,
  options: WaitOptions<Followed> | undefined,
  inOneRequest: () => Promise<Followed["result"]>,
): Promise<Followed["result"]> {
  const job = await starting.catch((error) => {
    if (error instanceof ApiError && error.status === 404) return null;
    throw error;
  });
  if (!job) return inOneRequest();

  const { id, status, result } = await jobs.wait(job, options);
  if (status === "done") return result;

  throw new ApiError(`Job ${id} was cancelled before it was done.`, {
    code: "wrong_state",
    status: 409,
  });
}

function failingError({ id, error }: Job): ApiError {
  return new ApiError(`Job ${id} is failing (${error}).`, { code: "internal", status: 500 });
}
