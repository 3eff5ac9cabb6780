import { useEffect, useState } from "react";
import { Select } from "./fields.tsx";

interface FilterProps {
  label: string;
  value: string | undefined;
  onChange: (value: string) => void;
}

/** Applies on Enter or on blur, not on each keystroke, since a partial id matches nothing. */
export function TextFilter({ label, value = "", onChange }: FilterProps) {
  const [text, setText] = useState(value);
  useEffect(() => setText(value), [value]);

  const apply = (typed: string) => typed.trim() !== value && onChange(typed.trim());
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      spellCheck={false}
      value={text}
      onChange={({ target }) => {
        setText(target.value);
        if (target.value === "") apply("");
      }}
      onKeyDown={({ key }) => key === "Enter" && apply(text)}
      onBlur={() => apply(text)}
    />
  );
}

export function ChoiceFilter(props: FilterProps & { options: Record<string, string> }) {
  const { label, value = "", ...rest } = props;
  return <Select aria-label={label} value={value} {...rest} />;
}

/** Shows local time, and stores the value in UTC. */
export function TimeFilter({ label, value, onChange }: FilterProps) {
  return (
    <label className="inline">
      {label}
      <input
        type="datetime-local"
        max="9999-12-31T23:59"
        value={toLocal(value)}
        onChange={({ target }) => onChange(target.value && new Date(target.value).toISOString())}
      />
    </label>
  );
}

function toLocal(instant = ""): string {
  const date = new Date(instant);
  if (Number.isNaN(date.getTime())) return "";
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}
