import { ApiError } from "../../client/index.ts";

export const EXIT = {
  refused: 1,
  unconfirmed: 2,
  unavailable: 3,
  unauthorized: 4,
  notFound: 5,
  incomplete: 6,
  interrupted: 130,
} as const;

/** Ends a command with one line, which names the cause and the remedy. */
export class CommandError extends Error {
  readonly exitCode: number;

  constructor(message: string, exitCode: number = EXIT.refused) {
    super(message);
    this.exitCode = exitCode;
  }
}

/** Converts an error that the user can act on. Any other error is a bug, and is rethrown. */
export function toCommandError(error: unknown): CommandError {
  if (error instanceof CommandError) return error;
  if (!(error instanceof ApiError)) throw error;

  const subject = error.code === "unauthorized" ? "REKNOCK_API_KEY was refused. " : "";
  return new CommandError(subject + error.message, exitCodeOf(error));
}

export function isUnavailable(error: unknown): error is ApiError {
  return error instanceof ApiError && exitCodeOf(error) === EXIT.unavailable;
}

function exitCodeOf({ code, status }: ApiError): number {
  if (code === "unreachable" || code === "unexpected_answer") return EXIT.unavailable;
  if (status === 401 || status === 403) return EXIT.unauthorized;
  if (status === 404) return EXIT.notFound;
  return status === 408 || (status ?? 0) >= 500 ? EXIT.unavailable : EXIT.refused;
}
