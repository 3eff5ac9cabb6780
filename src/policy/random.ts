import type { Random } from "./rules.ts";

/** The same seed always gives the same numbers. */
export function seededRandom(seed: number): Random {
  let drawn = 0;
  return () => randomAt(seed, drawn++);
}

/** A seed's nth number, without drawing those before it: SplitMix in 32 bits. */
export function randomAt(seed: number, index: number): number {
  return (mix(mix(seed) + Math.imul(index + 1, 0x9e3779b9)) >>> 0) / 2 ** 32;
}

export function between(min: number, max: number, random: Random): number {
  return min + random() * (max - min);
}

function mix(value: number): number {
  const first = Math.imul(value ^ (value >>> 16), 0x21f0aaad);
  const second = Math.imul(first ^ (first >>> 15), 0x735a2d97);
  return second ^ (second >>> 15);
}
