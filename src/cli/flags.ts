/** The flag that sets an option: `maxAttempts` is `--max-attempts`. */
export function flagName(key: string): string {
  return `--${key.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
}

/** Moves a leading `--url` or `--json` after the command's name, where the command reads it. */
export function withCommandFirst(args: string[]): string[] {
  let at = 0;
  while (/^--(json$|url(=|$))/.test(args[at] ?? "")) at += args[at] === "--url" ? 2 : 1;
  return [...args.slice(at, at + 1), ...args.slice(0, at), ...args.slice(at + 1)];
}
