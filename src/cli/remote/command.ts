import { Command, Option } from "commander";
import { type Client, createClient } from "../../client/index.ts";
import { messageOf } from "../../model/errors.ts";
import { CommandError, EXIT, toCommandError } from "./errors.ts";
import { exitWhenOutputCloses, print, printJson, printNote } from "./output.ts";

const DEFAULT_URL = "http://127.0.0.1:8080";

/** About three seconds of retries: enough for a gateway restart, yet a wrong URL fails quickly. */
const SEND_RETRIES = 4;

const FOOTER = `

The key is read from REKNOCK_API_KEY.
Exit codes: 0 done, 1 bad input, 2 not confirmed, 3 gateway unavailable,
4 key refused, 5 no such id, 6 not all done, 130 interrupted.`;

/** What a remote command's handler receives. */
export interface CommandContext<Flags = object> {
  client: Client;
  flags: Flags & { json?: boolean };
  /** Prints `value` as JSON with `--json`, and `lines` otherwise. */
  printResult(value: unknown, lines: string[]): Promise<void>;
}

/** A command that talks to a gateway. Its subcommands share its flags and examples. */
export function remoteCommand(name: string, description: string, examples: string): Command {
  const url = new Option("--url <url>", "the gateway").env("REKNOCK_URL").default(DEFAULT_URL);
  return new Command(name)
    .description(description)
    .addOption(url)
    .option("--json", "print JSON, for scripts")
    .configureHelp({ showGlobalOptions: true })
    .addHelpText("afterAll", examples + FOOTER);
}

/**
 * Wraps a handler as a commander action. The handler gets an API client, and its errors become a
 * one-line message and an exit code.
 */
export function remoteAction<Flags>(
  handle: (context: CommandContext<Flags>, ...args: string[]) => Promise<void>,
) {
  return async function (this: Command): Promise<void> {
    const flags = this.optsWithGlobals<Flags & { url: string; json?: boolean }>();
    const printResult: CommandContext["printResult"] = (value, lines) =>
      flags.json ? printJson(value) : print(lines);
    exitWhenOutputCloses();

    try {
      await handle({ client: connect(flags.url), flags, printResult }, ...this.args);
    } catch (error) {
      const { message, exitCode } = toCommandError(error);
      printNote(`error: ${message}`);
      process.exitCode = exitCode;
    }
  };
}

function connect(url: string): Client {
  const apiKey = process.env.REKNOCK_API_KEY;
  if (!apiKey) {
    throw new CommandError(
      "REKNOCK_API_KEY is not set. Set it to the key that `reknock serve` printed, " +
        "or make one with `reknock keys create`.",
      EXIT.unauthorized,
    );
  }

  try {
    return createClient({ url, apiKey, sendRetries: SEND_RETRIES });
  } catch (error) {
    const message = messageOf(error).replace(/^url/, "--url or REKNOCK_URL");
    throw new CommandError(message.replace(/^apiKey/, "REKNOCK_API_KEY"));
  }
}
