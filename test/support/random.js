import { createHash } from "node:crypto";

/** A repeatable stand-in for `Math.random`. */
export function seededRandom(seed) {
  let draws = 0;
  return () => {
    draws += 1;
    return createHash("md5").update(`${seed} ${draws}`).digest().readUIntBE(0, 6) / 2 ** 48;
  };
}
