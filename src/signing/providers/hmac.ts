import type { Provider } from "./provider.ts";
import { checkSignatures, hmacOf, missing } from "./signature.ts";

/** Any sender that puts an HMAC of the body in a header, with or without a label like "sha256=". */
export const hmac: Provider = {
  verify({ headers, body }, secret, _now, { hmac: { header, hash, encoding } }) {
    const given = headers[header.toLowerCase()]?.replace(/^[\w-]{1,16}=(?=[^=])/, "");
    if (!given) return missing(header);

    const expected = hmacOf(hash, secret, "", body).toString(encoding);
    const plain = (text: string) =>
      encoding === "hex" ? text.toLowerCase() : text.replace(/=+$/, "");
    return checkSignatures(header, [plain(given)], plain(expected));
  },

  read: ({ headers }, { hmac: { idHeader, typeHeader } }) => ({
    kind: "event",
    id: idHeader && headers[idHeader.toLowerCase()],
    type: typeHeader && headers[typeHeader.toLowerCase()],
  }),
};
