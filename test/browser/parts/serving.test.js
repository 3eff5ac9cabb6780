import { expect, test } from "vitest";
import { startGateway } from "../../support/gateway.js";
import { refusalOf } from "../../support/program.js";

test("the page is never cached and cannot be framed, and its assets are kept", async () => {
  const { request } = await startGateway();

  const page = await request("GET", "/");
  const asset = await request("GET", /\/assets\/[\w-]+\.js/.exec(page.bytes.toString())[0]);

  const policy = page.headers.get("content-security-policy");
  expect(policy).toContain("default-src 'none'");
  expect(policy).toContain("frame-ancestors 'none'");
  expect(policy).not.toContain("unsafe");
  expect(page.headers.get("cache-control")).toBe("public, max-age=0");
  expect(page.headers.get("etag") ?? page.headers.get("last-modified")).toBeNull();
  expect(asset.headers.get("cache-control")).toContain("immutable");
});

test("the API carries none of the page's headers, and an unknown route is still a problem", async () => {
  const { request } = await startGateway();

  const answers = [await request("GET", "/v1/status"), await request("POST", "/in/none", "{}")];
  for (const { headers } of answers) expect(headers.has("content-security-policy")).toBe(false);

  for (const path of ["/v1/nothing", "/nothing", "/assets/nothing.js"]) {
    expect(await request("GET", path)).toMatchObject({ status: 404, body: { code: "not_found" } });
  }
  expect((await request("GET", "/assets/")).status).toBeOneOf([403, 404]);
});

test("--frame-origins takes origins only", async () => {
  expect(await refusalOf(["serve", "--frame-origins", "https://app.example.com/settings"])).toMatch(
    /--frame-origins.* must be an origin/,
  );
});
