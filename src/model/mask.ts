/** Replaces a secret in responses. In a request, it means "keep the stored value". */
export const MASK = "********";
