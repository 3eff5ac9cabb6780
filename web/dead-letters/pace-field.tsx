import { TextField } from "../ui/fields.tsx";

export const DEFAULT_PACE = "100";

/** The pace of a replay or a backfill. */
export function PaceField(field: { value: string; onChange: (value: string) => void }) {
  return (
    <TextField
      label="Requests a second"
      type="number"
      step="any"
      min={0.001}
      max={1_000_000}
      required
      hint="The destination's own limits and breaker still apply."
      {...field}
    />
  );
}
