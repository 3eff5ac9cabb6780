type Log = (fields: object, message: string) => void;

/** The part of pino's interface that the gateway uses. */
export interface Logger {
  debug: Log;
  info: Log;
  warn: Log;
  error: Log;
}

const ignore: Log = () => {};

export const SILENT: Logger = { debug: ignore, info: ignore, warn: ignore, error: ignore };
