export const PRESET_NAMES = ["default", "fast", "patient", "standard-webhooks", "none"] as const;

export const DEFAULT_RETRY = {
  base: "1s",
  factor: 2,
  cap: "1h",
  jitter: "full" as const,
  maxAttempts: 80,
  maxAge: "24h",
  alsoRetry: [],
};

export const PRESETS = {
  default: DEFAULT_RETRY,
  fast: { base: "1s", factor: 2, cap: "60s", maxAttempts: 8 },
  // Enough attempts that the three days, not the count, end it.
  patient: {
    base: "5s",
    factor: 2,
    cap: "2h",
    maxAttempts: 200,
    maxAge: "3d",
    alsoRetry: [401, 403, 404],
  },
  // The specification asks for jitter; this kind keeps each wait at least as long as it lists.
  "standard-webhooks": {
    schedule: ["5s", "5m", "30m", "2h", "5h", "10h", "14h", "20h", "24h"],
    jitter: "proportional" as const,
    jitterRatio: 0.1,
  },
  none: { maxAttempts: 1 },
};
