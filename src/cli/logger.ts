import { type DestinationStream, type Logger, pino } from "pino";

/** Logs go to standard error: as JSON lines, or laid out for people when that is a terminal. */
export async function createLogger(level: string): Promise<Logger> {
  const options = {
    level,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (label: string) => ({ level: label }) },
  };
  // A log that cannot be written, as on a full disk, is no reason to stop delivering.
  process.stderr.on("error", () => {});
  return pino(options, process.stderr.isTTY ? await forTerminal() : process.stderr);
}

async function forTerminal(): Promise<DestinationStream> {
  const { prettyFactory } = await import("pino-pretty");
  const format = prettyFactory({
    ignore: "pid,hostname,eventId,status",
    singleLine: true,
    translateTime: "SYS:HH:MM:ss",
  });
  return { write: (line) => process.stderr.write(format(line)) };
}
