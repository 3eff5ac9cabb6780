import { Command } from "commander";

export function demoCommand(): Command {
  return new Command("demo")
    .description("run a throwaway gateway with misbehaving receivers and live traffic")
    .option("--port <number>", "port to listen on (default: any that is free)")
    .action(async (flags: unknown) => {
      const { runDemo } = await import("./demo/run.ts");
      await runDemo(flags);
    });
}
