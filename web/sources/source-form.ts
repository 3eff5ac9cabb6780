import type { Source, SourceInput } from "../../src/client/index.ts";
import type { ProviderName } from "../../src/model/source.ts";

export const LABELS = {
  name: "Name",
  provider: "Provider",
  tenant: "Tenant",
  secret: "Secret",
  verifyToken: "Verify token",
  "hmac.header": "Signature header",
  "hmac.content": "Signed content",
  "hmac.timestampHeader": "Timestamp header",
  "hmac.hash": "Hash",
  "hmac.encoding": "Signature encoding",
  "hmac.secretEncoding": "Key encoding",
  "hmac.idHeader": "Event id header",
  "hmac.typeHeader": "Event type header",
  "token.header": "Header",
  "token.query": "Query parameter",
  idPath: "Event id field",
  typePath: "Event type field",
  tolerance: "Clock tolerance",
  "limits.perSecond": "Events per second",
};

export type FieldName = keyof typeof LABELS;
type Values = Record<FieldName, string>;

/** The texts of a source's form. With no source, those of a new one. */
export function toValues(source?: Source): Values {
  const { hmac, token } = source ?? {};
  return {
    name: source?.name ?? "",
    provider: source?.provider ?? "github",
    tenant: source?.tenant ?? "",
    secret: "",
    verifyToken: "",
    "hmac.header": hmac?.header ?? "",
    "hmac.content": hmac?.content ?? "",
    "hmac.timestampHeader": hmac?.timestampHeader ?? "",
    "hmac.hash": hmac?.hash ?? "sha256",
    "hmac.encoding": hmac?.encoding ?? "hex",
    "hmac.secretEncoding": hmac?.secretEncoding ?? "text",
    "hmac.idHeader": hmac?.idHeader ?? "",
    "hmac.typeHeader": hmac?.typeHeader ?? "",
    "token.header": token?.header ?? "",
    "token.query": token?.query ?? "",
    idPath: source?.idPath ?? "",
    typePath: source?.typePath ?? "",
    tolerance: source?.tolerance ?? "",
    "limits.perSecond": String(source?.limits.perSecond ?? ""),
  };
}

export function providerOf(values: Values): ProviderName {
  // The cast is safe: the select offers only provider names.
  return values.provider as ProviderName;
}

/** Leaves out other providers' fields, and empty ones. A secret that is left out is kept. */
export function toInput(values: Values): SourceInput {
  const provider = providerOf(values);
  const text = (name: FieldName) => values[name].trim() || undefined;
  const group = (prefix: string) =>
    Object.fromEntries(
      Object.entries(values)
        .filter(([name, value]) => name.startsWith(prefix) && value.trim())
        .map(([name, value]) => [name.slice(prefix.length), value.trim()]),
    );
  const perSecond = text("limits.perSecond");

  return {
    name: values.name.trim(),
    provider,
    tenant: text("tenant"),
    secret: provider === "none" ? undefined : text("secret"),
    verifyToken: provider === "meta" ? text("verifyToken") : undefined,
    hmac: provider === "hmac" ? group("hmac.") : undefined,
    token: provider === "token" ? group("token.") : undefined,
    idPath: text("idPath"),
    typePath: text("typePath"),
    tolerance: text("tolerance"),
    limits: { perSecond: perSecond ? Number(perSecond) : null },
  };
}
