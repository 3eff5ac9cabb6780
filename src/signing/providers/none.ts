import type { Provider } from "./provider.ts";

/** For a sender that signs nothing. Whoever knows the source's URL can send to it. */
export const none: Provider = {
  read: () => ({ kind: "event", id: undefined, type: undefined }),
};
