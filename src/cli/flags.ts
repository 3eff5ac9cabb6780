/** The flag that sets an option: `maxAttempts` is `--max-attempts`. */
export function flagName(key: string): string {
  return `--${key.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
}
