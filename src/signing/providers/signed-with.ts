import { signatureOf } from "../hmac-scheme.ts";
import { type HeaderScheme, signatureHeaders, valuesInHeader } from "../signature-headers.ts";
import type { Placeholders } from "../template.ts";
import { checkTimestamp, isAmong, mismatch, missing } from "./checks.ts";
import type { Provider } from "./provider.ts";

type SignatureMethods = Required<Pick<Provider, "verify">> & Pick<Provider, "renewSignature">;

/** Verifies and renews a signature from the same description that outgoing requests are signed by. */
export function signedWith(scheme: HeaderScheme): SignatureMethods {
  const isTimed = scheme.content.includes("{timestamp}");
  const signed = ["id", "timestamp"].filter((name) => scheme.content.includes(`{${name}}`));

  function headerWith(placeholder: string): { name: string; template: string } {
    const [name = "", template = ""] =
      Object.entries(scheme.headers).find(([, text]) => text.includes(`{${placeholder}}`)) ?? [];
    return { name: name.toLowerCase(), template };
  }

  const verify: Provider["verify"] = function* ({ headers, body }, expectation) {
    const carrier = headerWith("signature");
    const given = headers[carrier.name];
    if (!given) return missing(`the header ${carrier.name}`);

    const values: Placeholders = {};
    for (const placeholder of signed) {
      const { name, template } = headerWith(placeholder);
      const header = headers[name] ?? "";
      const isWhole = template === `{${placeholder}}`;
      const [value] = isWhole ? [header] : valuesInHeader(template, header, placeholder);
      if (!value) return missing(isWhole ? `the header ${name}` : `the ${placeholder} in ${name}`);
      values[placeholder] = value;
    }

    const expected = yield* signatureOf(scheme, expectation.secret, values, body);
    if (!isAmong(valuesInHeader(carrier.template, given, "signature"), expected)) {
      return mismatch(`the signature in ${carrier.name}`, "that no proxy changes the body");
    }
    return isTimed ? checkTimestamp(Number(values.timestamp) * 1000, expectation) : null;
  };

  const renewSignature: Provider["renewSignature"] = ({ body }, secrets, now) =>
    signatureHeaders(scheme, secrets, { timestamp: String(Math.floor(now / 1000)) }, body);

  return isTimed ? { verify, renewSignature } : { verify };
}

/** Reads an event's id and type from these paths of its body. */
export function identifiedBy(paths: {
  id?: string;
  type: string;
}): Pick<Provider, "paths" | "read"> {
  return {
    paths: Object.values(paths),
    read: (_request, fields) => ({
      kind: "event",
      id: paths.id && fields[paths.id],
      type: fields[paths.type],
    }),
  };
}
