/** Stands for a secret wherever one is read back. Sent in again, it means "unchanged". */
export const MASK = "********";
