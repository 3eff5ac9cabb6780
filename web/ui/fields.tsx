import { type ComponentProps, type ReactNode, useId } from "react";

interface Labelled {
  label: string;
  hint?: string;
  problem?: string;
  value: string;
  onChange: (value: string) => void;
}

type TextProps = Labelled & Omit<ComponentProps<"input">, keyof Labelled>;

export function TextField({ label, hint, problem, onChange, ...input }: TextProps) {
  return (
    <Field label={label} hint={hint} problem={problem}>
      {(controlProps) => (
        <input
          autoComplete="off"
          spellCheck={false}
          {...controlProps}
          {...input}
          onChange={(event) => onChange(event.target.value)}
        />
      )}
    </Field>
  );
}

export function LinesField({ value, onChange, ...field }: Labelled) {
  return (
    <Field {...field}>
      {(controlProps) => (
        <textarea
          rows={3}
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

function Field({ label, hint, problem, children }: FieldProps) {
  const id = useId();
  const note = problem ?? hint;
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, "aria-describedby": note && `${id}-note`, "aria-invalid": Boolean(problem) })}
      {note && (
        <small id={`${id}-note`} className={problem ? "wrong" : "muted"}>
          {note}
        </small>
      )}
    </div>
  );
}
