import type { EffectiveSettings, SettingsLayers } from "../../src/model/settings.ts";
import type { Problems } from "../ui/field-problems.ts";
import { SelectField, TextField } from "../ui/fields.tsx";
import { pluralize } from "../ui/format.ts";
import { Card } from "../ui/page.tsx";
import { type Edits, hasBreaker, shownText } from "./edits.ts";
import {
  BREAKER_FIELDS,
  LIMIT_FIELDS,
  type PolicyField,
  RETRY_FIELDS,
  textOf,
} from "./policy-fields.ts";

interface Props {
  layers: SettingsLayers;
  edits: Edits;
  /** The effective settings after the edits. An empty field shows its value from these, in grey. */
  settings: EffectiveSettings;
  problems: Problems;
  onChange: (edits: Edits) => void;
}

const BACKOFF_PATHS = ["retry.base", "retry.factor", "retry.cap"];

export function PolicyForm({ layers, edits, settings, problems, onChange }: Props) {
  function toInput(field: PolicyField) {
    const { path, label, hint, choices } = field;
    const value = shownText(field, layers, edits);
    const effectiveText = textOf(field, settings);
    const props = {
      label,
      hint: noteOn(path, value, settings) ?? hint,
      problem: problems[path],
      value,
      onChange: (text: string) => onChange({ ...edits, texts: { ...edits.texts, [path]: text } }),
    };
    if (!choices) return <TextField key={path} placeholder={effectiveText || "none"} {...props} />;

    const inherited = effectiveText ? `Default (${effectiveText})` : "No preset";
    const options = {
      "": value === "" ? inherited : "Default",
      ...Object.fromEntries(choices.map((name) => [name, name])),
    };
    return <SelectField key={path} options={options} {...props} />;
  }

  const breakerSwitch = (
    <label className="inline">
      <input
        type="checkbox"
        checked={hasBreaker(layers, edits)}
        onChange={({ target }) => onChange({ ...edits, hasBreaker: target.checked })}
      />
      Use a breaker
    </label>
  );

  return (
    <div className="stack">
      <Card title="Limits">
        <div className="fields">{LIMIT_FIELDS.map(toInput)}</div>
      </Card>
      <Card title="Retries">
        <div className="fields">{RETRY_FIELDS.map(toInput)}</div>
      </Card>
      <Card title="Breaker" actions={breakerSwitch}>
        {hasBreaker(layers, edits) ? (
          <div className="fields">{BREAKER_FIELDS.map(toInput)}</div>
        ) : (
          <p className="muted">Each delivery keeps its own schedule through an outage.</p>
        )}
      </Card>
    </div>
  );
}

/** Says when another field overrides or limits this one. */
function noteOn(path: string, text: string, { retry }: EffectiveSettings): string | undefined {
  const { jitter, schedule, maxAttempts } = retry;
  if (path === "retry.jitterRatio" && jitter !== "proportional") {
    return "Used only by proportional jitter";
  }
  if (!schedule) return undefined;

  const attempts = pluralize(maxAttempts, "attempt");
  if (BACKOFF_PATHS.includes(path)) return "Not used with fixed waits";
  if (path === "retry.maxAttempts" && Number(text) > maxAttempts) {
    return `The fixed waits allow only ${attempts}`;
  }
  if (path === "retry.schedule" && schedule.length >= maxAttempts) {
    return `Not all are used: Most attempts allows only ${attempts}`;
  }
  return undefined;
}
