// What a payload's labels say about its bytes. The dashboard uses this file too.

export function isJsonType(contentType: string | null): boolean {
  return /^[^;]*[/+]json\s*(;|$)/i.test(contentType ?? "");
}

export function isFormType(contentType: string | null): boolean {
  return /^application\/x-www-form-urlencoded\s*(;|$)/i.test(contentType ?? "");
}

export function charsetOf(contentType: string | null): string | undefined {
  return /;\s*charset\s*=\s*"?([\w:.-]+)/i.exec(contentType ?? "")?.[1]?.toLowerCase();
}

export function isLatin1Type(contentType: string | null): boolean {
  return /^(iso[-_]?8859-1|latin-?1|windows-1252|cp1252)$/.test(charsetOf(contentType) ?? "");
}

export type Compression = "gzip" | "deflate" | "brotli";

const COMPRESSIONS = new Map<string, Compression>([
  ["gzip", "gzip"],
  ["x-gzip", "gzip"],
  ["deflate", "deflate"],
  ["br", "brotli"],
]);

/** Null for a payload that is not compressed, or not in a known way. */
export function compressionOf(contentEncoding: string | null): Compression | null {
  return COMPRESSIONS.get(contentEncoding?.trim().toLowerCase() ?? "") ?? null;
}
