// The examples share one tenant and one event type. So they build on each other, and trying them
// on a gateway that is in use changes nothing else.

export const TENANT = "example-tenant";
export const EVENT_TYPE = "example.order.paid";

/** A portal token cannot send events, so its examples use those of "Send a test event". */
export const TEST_EVENT_TYPE = "reknock.test";

/** `.invalid` is reserved and never has an address, so a tried example sends nothing to anyone. */
export const RECEIVER = "https://receiver.invalid";

export const DESTINATION_ID = "example-shop";
export const PUT_DESTINATION_ID = "example-archive";
export const SOURCE_ID = "example-github";
export const PUT_SOURCE_ID = "example-unsigned";

/** How the example's destination is found when its id was generated. */
export const DESCRIPTION = "Example from the API reference";
