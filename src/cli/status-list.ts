/** Reads a flag such as `401,404` or `4xx`. The schema of `alsoRetry` refuses any other word. */
export function toStatusList(text: string): (number | string)[] {
  return text
    .toLowerCase()
    .split(/[,\s]+/)
    .filter((word) => word !== "" && word !== "none")
    .map((word) => (/^\d+$/.test(word) ? Number(word) : word));
}
