import type { Provider } from "./provider.ts";
import { checkSignatures, hmacOf, missing } from "./signature.ts";

const LABEL = /^[\w-]{1,16}=(?=[^=])/;

/**
 * Any sender that puts an HMAC of the body in a header, with or without a label like "sha256=".
 * While a sender rotates its secret the header may hold several, and any one of them may match.
 */
export const hmac: Provider = {
  *verify({ headers, body }, secret, _now, { hmac: { header, hash, encoding } }) {
    const given = headers[header.toLowerCase()];
    if (!given) return missing(header);

    const expected = (yield* hmacOf(hash, secret, "", body)).toString(encoding);
    const plain = (text: string) =>
      encoding === "hex" ? text.toLowerCase() : text.replace(/=+$/, "");
    const signatures = given.split(/[\s,;]+/).map((entry) => plain(entry.replace(LABEL, "")));
    return checkSignatures(header, signatures, plain(expected));
  },

  read: ({ headers }, _fields, { hmac: { idHeader, typeHeader } }) => ({
    kind: "event",
    id: idHeader && headers[idHeader.toLowerCase()],
    type: typeHeader && headers[typeHeader.toLowerCase()],
  }),
};
