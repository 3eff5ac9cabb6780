/** The fields of a destination that a portal token may not set. */
export const OPERATOR_FIELDS = ["timeout", "retry", "breaker", "limits"] as const;
