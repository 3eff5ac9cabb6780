/** A Standard Webhooks secret of any usual length. The CLI checks one without loading a schema. */
export const SIGNING_SECRET = /^whsec_[A-Za-z0-9+/]{8,200}={0,2}$/;
