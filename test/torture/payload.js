/** A payload that is unique to the event, and whose bytes change if it is parsed and serialized. */
export function payloadOf(serial) {
  const padding = "é😀".repeat(serial % 40);
  return `{"serial":${serial}, "2":0,"id":1152921506151679042,"s":"\\u0000\\ud800${padding}"}`;
}

/** The serial number that a payload carries, or null. */
export function serialOf(bytes) {
  const match = /^\{"serial":(\d+),/.exec(bytes.toString("latin1", 0, 32));
  return match && Number(match[1]);
}
