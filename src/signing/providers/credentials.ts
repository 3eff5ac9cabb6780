import { asText, isSecret, mismatch, missing } from "./checks.ts";
import { none } from "./none.ts";
import type { Provider, SourceSettings } from "./provider.ts";

// Senders that sign nothing, and send the secret itself.

export const basic: Provider = {
  ...none,
  authenticate: 'Basic realm="webhooks", charset="UTF-8"',

  // biome-ignore lint/correctness/useYield: the body is not read.
  *verify({ headers }, { secret }) {
    const [, given] = /^basic +(\S+)$/i.exec(headers.authorization ?? "") ?? [];
    if (!given) return missing("an Authorization header with a Basic user and password");

    const isRight = isSecret(Buffer.from(given, "base64").toString(), secret);
    return isRight ? null : mismatch("the user or password in Authorization");
  },
};

export const token: Provider = {
  ...none,
  secretPlace: placeOf,

  *verify({ headers, query }, expectation) {
    const place = placeOf(expectation);
    const given: string[] = [];
    const names: string[] = [];
    if (place.header) {
      names.push(`the header ${place.header}`);
      if (Object.hasOwn(headers, place.header)) given.push(asText(headers[place.header] ?? ""));
    }
    if (place.query) {
      names.push(`the query parameter ${place.query}`);
      // A token that was pasted into a URL has its "+" unescaped, which would be read as a space.
      for (const text of query ? [query, query.replaceAll("+", "%2B")] : []) {
        given.push(...new URLSearchParams(text).getAll(place.query).slice(0, 1));
      }
    }

    if (given.length === 0) return missing(names.join(" or "));
    const isRight = given.some((text) =>
      isSecret(withoutBearer(text), withoutBearer(expectation.secret)),
    );
    return isRight ? null : mismatch(`the token in ${names.join(" or ")}`);
  },
};

function placeOf({ token }: SourceSettings): { header?: string; query?: string } {
  const { header = token?.query ? undefined : "authorization", query } = token ?? {};
  return { header: header?.toLowerCase(), query };
}

function withoutBearer(text: string): string {
  return text.replace(/^bearer +/i, "");
}
