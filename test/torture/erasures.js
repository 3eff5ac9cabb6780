import { payloadOf } from "./payload.js";
import { pause, until } from "./polling.js";

const EVENTS = 100;
const POLL_MS = 250;
const PAUSE_MS = 2000;

/**
 * Signs one tenant up after another, and erases each while its events are being delivered. Returns
 * what the API still lists of each afterwards.
 */
export async function injectErasures(context) {
  const { processes, traffic, signal } = context;
  await until(() => processes.all.every(({ releasedBin }) => !releasedBin), signal);

  const erasures = [];
  do {
    const tenant = `leaving-${erasures.length}`;
    await signUp(context, tenant);
    await erase(context, tenant);
    erasures.push({ tenant, left: await listsThatHave(context, tenant) });
    if (!traffic.isComplete) await pause(PAUSE_MS, signal);
  } while (!traffic.isComplete);
  return erasures;
}

async function signUp({ api, leavingReceiver: { url } }, tenant) {
  await api.requestWithRetry("PUT", `/v1/destinations/${tenant}`, { tenant, url, timeout: "2s" });
  const events = Array.from({ length: EVENTS }, (_, serial) => ({
    tenant,
    type: "leaving",
    body: payloadOf(serial),
    idempotencyKey: String(serial),
  }));
  await api.requestWithRetry("POST", "/v1/events/batch", { events });
}

async function erase({ api, signal }, tenant) {
  const isGone = (method) =>
    api.requestWithRetry(method, `/v1/tenants/${tenant}`).then(
      () => false,
      (error) => error.status === 404 || Promise.reject(error),
    );
  if (!(await isGone("DELETE"))) await until(() => isGone("GET"), signal, POLL_MS);
}

async function listsThatHave({ api }, tenant) {
  const lists = [];
  for (const list of ["destinations", "events", "deliveries"]) {
    if ((await api.get(`/v1/${list}?tenant=${tenant}`)).data.length > 0) lists.push(list);
  }
  return lists;
}
