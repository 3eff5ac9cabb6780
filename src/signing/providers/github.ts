import { fieldsOf } from "./fields.ts";
import type { Provider } from "./provider.ts";
import { checkSignatures, hmacOf, missing } from "./signature.ts";

const HEADER = "x-hub-signature-256";

export const github: Provider = {
  verify({ headers, body }, secret) {
    const given = headers[HEADER];
    if (!given) return missing(HEADER);
    const expected = `sha256=${hmacOf("sha256", secret, "", body).toString("hex")}`;
    return checkSignatures(HEADER, [given], expected);
  },

  read(request) {
    const { "x-github-delivery": id, "x-github-event": name } = request.headers;
    const { action } = fieldsOf(request);
    const type = name && typeof action === "string" && action ? `${name}.${action}` : name;
    return { kind: "event", id, type };
  },
};
