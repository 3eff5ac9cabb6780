import { ApiError } from "../../src/client/index.ts";
import { isInPortal } from "../app/token.ts";
import { problemsOf } from "./field-problems.ts";

/** What the screens call the parameters of a list. */
const FILTER_LABELS = {
  destinationId: "Destination",
  eventId: "Event id",
  eventType: "Event type",
  lastStatusCode: "Status code",
  q: "Search",
  reason: "Reason",
  search: "Search",
  since: "From",
  source: "Source",
  status: "Status",
  tenant: "Tenant",
  type: "Event type",
  until: "To",
};

/** The parts of a destination that can conflict with what another of its forms saves. */
const DESTINATION_LABELS = {
  url: "The destination's URL",
  headers: "The destination's list of headers",
  auth: "OAuth2",
};

const LABELS = { ...FILTER_LABELS, ...DESTINATION_LABELS };

const NO_ANSWER_CODES = ["unreachable", "unexpected_answer"];

/** An error in the screen's words. A tenant is not told to check a gateway that it does not run. */
export function errorText(error: Error | null): string | undefined {
  if (error instanceof ApiError && NO_ANSWER_CODES.includes(error.code) && isInPortal()) {
    return "The service did not answer. Check your connection, and try again in a moment.";
  }
  return Object.values(problemsOf(error, LABELS, () => [])).join(" ") || error?.message;
}
