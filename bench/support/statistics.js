/** The value that `share` of the values are at or below, by nearest rank. */
export function percentile(values, share) {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.max(0, Math.ceil(share * sorted.length) - 1)];
}

/** The largest number of `times` within a sliding one-second window. `times` must be ascending. */
export function busiestSecond(times) {
  let max = 0;
  let oldest = 0;
  for (const [index, time] of times.entries()) {
    while (times[oldest] <= time - 1000) oldest += 1;
    max = Math.max(max, index - oldest + 1);
  }
  return max;
}
