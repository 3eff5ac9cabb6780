import type { IdLookup } from "../../src/http/openapi/types.ts";

/** The id that a parameter's `x-example-from` leads to. Undefined if there is none yet. */
export async function findExampleId(
  gatewayUrl: string,
  token: string,
  { list, where = {} }: IdLookup,
): Promise<string | undefined> {
  const headers = { authorization: `Bearer ${token}` };
  const response = await fetch(gatewayUrl + list, { headers });
  if (!response.ok) return undefined;

  const { data }: { data: { id: string }[] } = await response.json();
  return data.find((item) => includes(item, where))?.id;
}

function includes(value: unknown, part: unknown): boolean {
  if (typeof part !== "object" || part === null) return value === part;
  return Object.entries(part).every(([name, inner]) => includes(Object(value)[name], inner));
}
