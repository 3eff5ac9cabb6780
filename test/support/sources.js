import { request } from "node:http";
import { json } from "node:stream/consumers";
import { sign } from "@octokit/webhooks-methods";
import { onTestFinished } from "vitest";
import { addLane } from "./lanes.js";

/** Fit for every provider. */
export const SECRET = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw";

/** A request that the test writes itself, with any header at all. `answer` is what comes back. */
export function beginPost(url, headers = {}) {
  const outgoing = request(url, { method: "POST", headers, agent: false });
  onTestFinished(() => void outgoing.destroy());

  const answer = new Promise((resolve) => {
    outgoing.on("error", (error) => resolve({ error }));
    outgoing.on("response", async (response) => {
      resolve({ status: response.statusCode, body: await json(response) });
    });
  });
  return { outgoing, answer };
}

export function post(url, body, headers) {
  const { outgoing, answer } = beginPost(url, headers);
  outgoing.end(body);
  return answer;
}

/** A source, and a destination that hears it. */
export async function addSource(gateway, provider, fields = {}) {
  const secret = provider === "none" ? undefined : SECRET;
  const source = await gateway.post("/v1/sources", { name: provider, provider, secret, ...fields });
  const lane = await addLane(gateway, [200], { sources: [source.id], tenant: source.tenant });
  const path = `/v1/sources/${source.id}`;

  return {
    ...source,
    path,
    lane,
    post: (body, headers) => post(source.url, body, headers),
    refusals: async () => (await gateway.get(path)).refusals,
  };
}

export async function signedByGitHub(body, secret = SECRET) {
  return { "x-hub-signature-256": await sign(secret, body) };
}
