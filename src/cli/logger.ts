import { type DestinationStream, type Logger, pino } from "pino";

/** Logs go to standard error: as JSON lines, or laid out for people when that is a terminal. */
export async function createLogger(level: string): Promise<Logger> {
  const options = {
    level,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (label: string) => ({ level: label }) },
  };
  // Ignore errors from writing the log, as on a full disk, so that deliveries continue.
  process.stderr.on("error", () => {});
  return pino(options, process.stderr.isTTY ? await createPrettyStream() : process.stderr);
}

async function createPrettyStream(): Promise<DestinationStream> {
  const { prettyFactory } = await import("pino-pretty");
  const format = prettyFactory({
    ignore: "pid,hostname,eventId,status",
    singleLine: true,
    translateTime: "SYS:HH:MM:ss",
  });
  return { write: (line) => process.stderr.write(format(line)) };
}
