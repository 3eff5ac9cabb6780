/** The value that `share` of the values are at or below, by nearest rank. */
export function percentile(values, share) {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.max(0, Math.ceil(share * sorted.length) - 1)];
}

/** The most of these ascending times that fall within one second, wherever it starts. */
export function busiestSecond(times) {
  let most = 0;
  let oldest = 0;
  for (const [index, time] of times.entries()) {
    while (times[oldest] <= time - 1000) oldest += 1;
    most = Math.max(most, index - oldest + 1);
  }
  return most;
}
