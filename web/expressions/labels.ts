export const LABELS = {
  channels: "Channels",
  filter: "Filter",
  "transform.body": "Transform",
  "transform.contentType": "Content type",
};

/** The text of each field in the form for channels, a filter and a transform. */
export type Draft = Record<keyof typeof LABELS, string>;
