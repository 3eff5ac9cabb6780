import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";

export const BIN = fileURLToPath(new URL("../../dist/bin.cjs", import.meta.url));

const MAX_OUTPUT = 4 * 1024 * 1024;

/** Starts the built program. `wrapper` is a command to run it under, such as a shell with limits. */
export function launch(args, { env = {}, cwd, wrapper = [], bin = BIN } = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("REKNOCK_"));
  const [command, ...rest] = [...wrapper, process.execPath, bin, ...args];
  const child = spawn(command, rest, { cwd, env: { ...Object.fromEntries(inherited), ...env } });

  const exited = once(child, "close").then(([code, signal]) => code ?? signal);
  const program = { child, stdout: "", stderr: "", exited, printed, stop };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      if (program[stream].length > MAX_OUTPUT) program[stream] = "";
      program[stream] += text;
      child.emit("output");
    });
  }

  /** Resolves with the match once the output has one. */
  async function printed(pattern) {
    for (let hasExited = false; ; ) {
      const match = pattern.exec(program.stdout + program.stderr);
      if (match) return match;
      if (hasExited) throw new Error(`It exited without printing ${pattern}:\n${program.stderr}`);
      hasExited = await Promise.race([
        once(child, "output").then(() => false),
        exited.then(() => true),
      ]);
    }
  }

  function stop(signal = "SIGKILL") {
    child.kill(signal);
    return exited;
  }
  return program;
}

/** Runs a command to its end. */
export async function run(args, options) {
  const program = launch(args, options);
  const code = await program.exited;
  return { code, stdout: program.stdout, stderr: program.stderr };
}

/** The URL that a launched `reknock serve` listens at, once it is ready. */
export async function readyAt(program) {
  const [, url] = await program.printed(/"url":"([^"]+)","role"/);
  return url;
}

/** The message with which a command refuses to run. Anything but one line and status 1 throws. */
export async function refusalOf(args, options) {
  const program = launch(args, options);
  program.printed(/Reknock is ready|Listening for/).then(
    () => program.stop(),
    () => {},
  );

  const code = await program.exited;
  const output = program.stdout + program.stderr;
  const [, message] = /^error: (.+(?:\n\(Did you mean .+)?)\n$/.exec(output) ?? [];
  if (code === 1 && message) return message;
  throw new Error(`"${args.join(" ")}" ended with ${code}, and not with one message:\n${output}`);
}
