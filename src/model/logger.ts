import { messageOf } from "./errors.ts";

type Log = (fields: object, message: string) => void;

/** The part of pino's interface that the gateway uses. */
export interface Logger {
  debug: Log;
  info: Log;
  warn: Log;
  error: Log;
}

export type LogLevel = keyof Logger;

/** A logger that hands every line to one function. */
export function loggerFrom(
  write: (level: LogLevel, fields: object, message: string) => void,
): Logger {
  return {
    debug: (fields, message) => write("debug", fields, message),
    info: (fields, message) => write("info", fields, message),
    warn: (fields, message) => write("warn", fields, message),
    error: (fields, message) => write("error", fields, message),
  };
}

export const SILENT = loggerFrom(() => {});

/**
 * Wraps an application's logger, so that its failure never interrupts the work that was logged. The
 * first failure becomes a process warning.
 */
export function neverThrowing(logger: Logger): Logger {
  let hasWarned = false;
  function warnOnce(error: unknown): void {
    if (!hasWarned) process.emitWarning(`Reknock's logger failed: ${messageOf(error)}`);
    hasWarned = true;
  }

  return loggerFrom((level, fields, message) => {
    try {
      const result: unknown = logger[level](fields, message);
      if (result instanceof Promise) result.catch(warnOnce);
    } catch (error) {
      warnOnce(error);
    }
  });
}
