import type { EffectiveSettings } from "../../src/model/settings.ts";
import { SelectField, TextField } from "../ui/fields.tsx";
import { Card } from "../ui/page.tsx";
import type { Edits } from "./edits.ts";
import {
  BREAKER_FIELDS,
  LIMIT_FIELDS,
  type PolicyField,
  RETRY_FIELDS,
  textAt,
} from "./policy-fields.ts";

interface Props {
  edits: Edits;
  /** The effective settings after the edits. Fields that were not edited show these values. */
  settings: EffectiveSettings;
  problems: Record<string, string>;
  onChange: (edits: Edits) => void;
}

const BACKOFF_PATHS = ["retry.base", "retry.factor", "retry.cap"];

export function PolicyForm({ edits, settings, problems, onChange }: Props) {
  function type(path: string, text: string): void {
    // As on the server, choosing a preset resets the other retry fields.
    const kept = Object.entries(edits.texts).filter(
      ([other]) => path !== "retry.preset" || !other.startsWith("retry."),
    );
    onChange({ ...edits, texts: { ...Object.fromEntries(kept), [path]: text } });
  }

  function toInput({ path, label, hint, choices }: PolicyField) {
    const effectiveText = textAt(settings, path);
    const field = {
      label,
      hint,
      problem: problems[path],
      value: edits.texts[path] ?? effectiveText,
      onChange: (text: string) => type(path, text),
    };
    if (choices) {
      const options = Object.fromEntries(choices.map((name) => [name, name || "No preset"]));
      return <SelectField key={path} options={options} {...field} />;
    }

    const disabled = !field.problem && hasNoEffect(path, settings);
    return (
      <TextField key={path} placeholder={effectiveText || "None"} disabled={disabled} {...field} />
    );
  }

  const breakerSwitch = (
    <label className="inline">
      <input
        type="checkbox"
        checked={edits.hasBreaker}
        onChange={({ target }) => onChange({ ...edits, hasBreaker: target.checked })}
      />
      Use a breaker
    </label>
  );

  return (
    <div className="stack">
      <Card title="Retries">
        <div className="fields">{RETRY_FIELDS.map(toInput)}</div>
      </Card>
      <Card title="Breaker" actions={breakerSwitch}>
        {edits.hasBreaker ? (
          <div className="fields">{BREAKER_FIELDS.map(toInput)}</div>
        ) : (
          <p className="muted">Each delivery keeps its own schedule through an outage.</p>
        )}
      </Card>
      <Card title="Limits">
        <div className="fields">{LIMIT_FIELDS.map(toInput)}</div>
      </Card>
    </div>
  );
}

function hasNoEffect(path: string, { retry }: EffectiveSettings): boolean {
  if (path === "retry.jitterRatio") return retry.jitter !== "proportional";
  return BACKOFF_PATHS.includes(path) && retry.schedule !== null;
}
