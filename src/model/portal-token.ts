/** Starts every portal token, and no API key that the gateway makes. */
export const PORTAL_TOKEN_PREFIX = "rkp_";
