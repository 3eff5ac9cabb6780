export function assertKnownOptions(options: object, names: readonly string[], owner: string): void {
  assertThat(
    typeof options === "object" && options !== null && !ArrayBuffer.isView(options),
    `${owner} takes one object, with any of: ${names.join(", ")}.`,
  );
  const unknown = Object.keys(options).find((name) => !names.includes(name));
  if (unknown === undefined) return;
  throw new TypeError(`${owner} has no option "${unknown}". It has: ${names.join(", ")}.`);
}

export function assertPositive(name: string, value: number): void {
  if (Number.isFinite(value) && value > 0) return;
  throw new TypeError(`${name} must be a finite number above 0.`);
}

export function assertThat(condition: boolean, problem: string): void {
  if (!condition) throw new TypeError(problem);
}
