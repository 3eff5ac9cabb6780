import axe from "axe-core";
import { chromium as driver } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { KEY } from "../../support/client.js";
import { chromium } from "../../support/programs.js";

const TIMEOUT_MS = 45_000;

const DISABLED_FEATURES = [
  // With these, each new context starts three renderers that no test uses.
  "SpareRendererForSitePerProcess",
  "WebUIOmniboxAimPopup",
  "WebUIOmniboxPopup",
  // Playwright disables these itself, but Chromium reads only the last `--disable-features`.
  "AimEnabled",
  "AvoidCorsURLLoaderRestartOnRedirect",
  "AvoidUnnecessaryBeforeUnloadCheckSync",
  "DestroyProfileOnBrowserClose",
  "HttpsFirstBalancedModeAutoEnable",
  "HttpsUpgrades",
  "LensOverlay",
  "MediaRouter",
  "NetworkTimeServiceQuerying",
  "OptimizationHints",
  "PaintHolding",
  "PreconnectToSearch",
  "SuppressFullscreenFromUnfocusedView",
  "ThirdPartyStoragePartitioning",
];

const FLAGS = [
  `--disable-features=${DISABLED_FEATURES}`,
  // Drawing directly is cheaper than emulating a graphics card.
  "--disable-gpu",
];

/** Runs a browser for a file's tests. Returns a function that opens a gateway's dashboard in it. */
export function withBrowser() {
  let browser;
  beforeAll(async () => {
    browser = await driver.launch({ executablePath: chromium, args: FLAGS });
  });
  afterAll(() => browser.close());

  return async function open({ url }, { token = KEY, route, ...options } = {}) {
    const context = await browser.newContext(options);
    context.setDefaultTimeout(TIMEOUT_MS);
    const page = await context.newPage();
    const errors = await collectPageErrors(page);
    onTestFinished(async () => {
      await context.close();
      expect(errors).toEqual([]);
    });

    await page.goto(token ? `${url}/#token=${token}` : url);
    if (route) await visit(page, route);
    return page;
  };
}

/** Collects what no page may do: uncaught errors, CSP violations and requests to other hosts. */
async function collectPageErrors(page) {
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  await page.exposeFunction("reportViolation", (what) => errors.push(what));
  await page.addInitScript(() =>
    addEventListener("securitypolicyviolation", ({ violatedDirective, blockedURI }) =>
      globalThis.reportViolation(`${violatedDirective} ${blockedURI}`),
    ),
  );
  await page.route(
    ({ hostname }) => hostname !== "127.0.0.1",
    (route) => {
      errors.push(route.request().url());
      return route.abort();
    },
  );
  return errors;
}

export function visit(page, route) {
  return page.evaluate((to) => {
    location.hash = to;
  }, route);
}

export const button = (within, name) => within.getByRole("button", { name, exact: true });
export const link = (within, name) => within.getByRole("link", { name, exact: true });
export const card = (page, name) => page.getByRole("region", { name, exact: true });
export const field = (page, label) => page.getByLabel(label, { exact: true });

/** Waits until the field is marked as wrong and has the focus, and returns the text beside it. */
export async function problemOf(page, label) {
  const input = field(page, label).and(page.locator('[aria-invalid="true"]:focus'));
  return page.locator(`[id="${await input.getAttribute("aria-describedby")}"]`).textContent();
}

/** Waits until the text is visible. */
export async function expectText(within, text) {
  const match = within.getByText(text).filter({ visible: true }).first();
  await match.waitFor();
  expect(await match.textContent()).toMatch(text);
}

/** Fills the open dialog's fields by their labels, submits, and waits for the dialog to close. */
export async function confirm(page, verb, fields = {}) {
  const dialog = page.getByRole("dialog").filter({ has: button(page, verb) });
  for (const [label, value] of Object.entries(fields)) {
    await dialog.getByLabel(label, { exact: true }).fill(value);
  }
  await button(dialog, verb).click();
  await dialog.waitFor({ state: "detached" });
}

/** Axe's serious and critical findings, of all its rules or of those named. */
export async function seriousFindings(page, runOnly) {
  if (!(await page.evaluate(() => "axe" in globalThis))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate((options) => globalThis.axe.run(options), {
    resultTypes: ["violations"],
    ...(runOnly && { runOnly }),
  });
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}
