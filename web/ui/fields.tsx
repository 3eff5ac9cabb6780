import { type ComponentProps, type FormEvent, type ReactNode, useId, useState } from "react";

interface Labelled {
  label: string;
  hint?: string;
  problem?: string;
  value: string;
  onChange: (value: string) => void;
}

type TextProps = Labelled & Omit<ComponentProps<"input">, keyof Labelled>;

export function TextField({ label, hint, problem, onChange, ...input }: TextProps) {
  const [refused, setRefused] = useState<{ value: string; problem: string }>();

  // Replaces the browser's own bubble, which names no field and soon disappears.
  function showRefusal(event: FormEvent<HTMLInputElement>): void {
    event.preventDefault();
    const { currentTarget } = event;
    setRefused({ value: input.value, problem: `${label} ${describeConstraint(currentTarget)}.` });
    currentTarget.form?.querySelector<HTMLElement>("input:invalid")?.focus();
  }

  return (
    <Field
      label={label}
      hint={hint}
      problem={refused?.value === input.value ? refused.problem : problem}
    >
      {(controlProps) => (
        <input
          autoComplete="off"
          spellCheck={false}
          {...controlProps}
          {...input}
          onInvalid={showRefusal}
          onChange={(event) => onChange(event.target.value)}
        />
      )}
    </Field>
  );
}

function describeConstraint({ validity, type, min, max }: HTMLInputElement): string {
  if (validity.badInput) return type === "number" ? "must be a number" : "is incomplete";
  if (validity.valueMissing) return "must not be empty";
  if (validity.rangeUnderflow) return `must be at least ${min}`;
  if (validity.rangeOverflow) return `must be at most ${max}`;
  return validity.stepMismatch && type === "number" ? "must be a whole number" : "is not valid";
}

/** A secret that a password manager must not fill in. */
export function SecretField(props: TextProps) {
  return <TextField type="password" autoComplete="new-password" {...props} />;
}

type LinesProps = Labelled & Pick<ComponentProps<"textarea">, "rows" | "placeholder">;

export function LinesField({ value, onChange, rows = 3, placeholder, ...field }: LinesProps) {
  return (
    <Field {...field}>
      {(controlProps) => (
        <textarea
          rows={rows}
          placeholder={placeholder}
          autoCapitalize="off"
          spellCheck={false}
          {...controlProps}
          value={value}
          onChange={(event) => onChange(event.target.value)}
        />
      )}
    </Field>
  );
}

/** Maps each option's value to its label. */
export type Options = Record<string, string>;

export function SelectField({
  value,
  onChange,
  options,
  ...field
}: Labelled & { options: Options }) {
  return (
    <Field {...field}>
      {(controlProps) => (
        <Select {...controlProps} value={value} options={options} onChange={onChange} />
      )}
    </Field>
  );
}

type SelectProps = Pick<Labelled, "value" | "onChange"> & {
  options: Options;
  "aria-label"?: string;
};

export function Select({ options, onChange, ...select }: SelectProps) {
  return (
    <select {...select} onChange={(event) => onChange(event.target.value)}>
      {Object.entries(options).map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}

interface FieldProps extends Pick<Labelled, "label" | "hint" | "problem"> {
  children: (controlProps: {
    id: string;
    "aria-describedby"?: string;
    "aria-invalid": boolean;
  }) => ReactNode;
}

export function Field({ label, hint, problem, children }: FieldProps) {
  const id = useId();
  const note = problem ?? hint;
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, "aria-describedby": note && `${id}-note`, "aria-invalid": Boolean(problem) })}
      {note && (
        <small id={`${id}-note`} className={problem ? "wrong" : "muted"} role={problem && "alert"}>
          {note}
        </small>
      )}
    </div>
  );
}
