import { codeOf, messageOf, quote, ReknockError } from "../model/errors.ts";

/** Throws a server's `listen` error as a message that tells the user which flag to change. */
export function explainListenError(error: unknown, host: string, port: number): never {
  throw new ReknockError("invalid_configuration", listenProblem(error, host, port));
}

function listenProblem(error: unknown, host: string, port: number): string {
  switch (codeOf(error)) {
    case "EADDRINUSE":
      return `Port ${port} is already in use. Stop what is using it, or choose another with --port.`;
    case "EACCES":
      return `This user may not listen on port ${port}. Choose one above 1023 with --port.`;
    default:
      return (
        `Cannot listen on ${quote(host)} (${codeOf(error) || messageOf(error)}). ` +
        "Give --host an address of this machine, such as 127.0.0.1 or 0.0.0.0."
      );
  }
}
