import { eventually } from "./client.js";
import { addLane } from "./lanes.js";

/** A destination that subscribes to alerts, and shorthands for reading those that it got. */
export async function addPager(gateway, fields) {
  const subscription = { tenant: "operations", sources: ["system"], ...fields };
  const lane = await addLane(gateway, [200], subscription);
  const all = () => lane.texts().map((text) => JSON.parse(text));
  const about = ({ id }) =>
    all().filter(({ data }) => (data.destinationId ?? data.sourceId ?? data.id) === id);

  return {
    ...lane,
    all,
    about,
    heard: (subject, count) => eventually(() => about(subject).length >= count && about(subject)),
  };
}
