import { type Command, Option } from "commander";
import { DEFAULT_DATABASE } from "../gateway/options.ts";
import type { Wording } from "../model/validation.ts";
import { flagName } from "./flags.ts";

/** A flag that is also an environment variable. */
export function setting(flags: string, description: string): Option {
  const option = new Option(flags, description);
  return option.env(variableName(option.attributeName()));
}

export function databaseSetting(): Option {
  return setting("--database <path|url>", "a SQLite file, or a postgres:// URL").default(
    DEFAULT_DATABASE,
  );
}

/** Makes validation errors name the flag or environment variable that gave the wrong value. */
export function errorWordingOf(command: Command): Wording {
  // A secret has no flag, since other users of a machine can read a command line.
  const isFromEnvironment = (key: string) =>
    /encryptionKey$/i.test(key) || command.getOptionValueSource(key) === "env";
  return {
    code: "invalid_configuration",
    noun: "setting",
    rename: (key) => (isFromEnvironment(key) ? variableName(key) : flagName(key)),
  };
}

function variableName(key: string): string {
  return `REKNOCK_${flagName(key).slice(2).replaceAll("-", "_").toUpperCase()}`;
}
