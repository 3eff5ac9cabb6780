/** A token bucket. The rate is passed to each call, because it can change. */
export interface Bucket {
  tokens: number;
  at: number;
}

/**
 * A bucket's capacity is one token plus this much time at its rate. That is enough for a late claim
 * to lose no throughput, and little enough to spread each second's requests over the second.
 */
const SLACK_MS = 40;

export const FULL_BUCKET: Bucket = { tokens: 1, at: 0 };

/** The number of whole tokens in the bucket. A null rate is unlimited. */
export function available(bucket: Bucket, perSecond: number | null, now: number): number {
  return perSecond === null ? Infinity : Math.floor(refill(bucket, perSecond, now).tokens);
}

export function take(bucket: Bucket, count: number, perSecond: number | null, now: number): Bucket {
  if (perSecond === null) return bucket;
  const { tokens, at } = refill(bucket, perSecond, now);
  return { tokens: tokens - count, at };
}

/** The earliest time, from now on, at which the bucket has a token. */
export function nextTokenAt(bucket: Bucket, perSecond: number | null, now: number): number {
  if (perSecond === null) return now;
  const { tokens, at } = refill(bucket, perSecond, now);
  return tokens >= 1 ? now : at + Math.ceil(((1 - tokens) * 1000) / perSecond);
}

function refill(bucket: Bucket, perSecond: number, now: number): Bucket {
  // `now` can be before `bucket.at`, if this transaction had to wait for the lane's lock.
  const at = Math.max(now, bucket.at);
  const depth = 1 + (perSecond * SLACK_MS) / 1000;
  return { tokens: Math.min(depth, bucket.tokens + ((at - bucket.at) * perSecond) / 1000), at };
}
