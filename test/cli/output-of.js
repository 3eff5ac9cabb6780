import { vi } from "vitest";

/** Runs a command in this process, and returns what it printed. */
export async function outputOf(command, flags) {
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  try {
    await command.exitOverride().parseAsync(flags, { from: "user" });
    return log.mock.calls.join("\n");
  } finally {
    log.mockRestore();
  }
}
