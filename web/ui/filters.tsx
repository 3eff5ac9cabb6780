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
  const { label, value = "", options, onChange } = props;
  // A value from the URL that is not among the options is applied, so it is shown too.
  const shown = Object.hasOwn(options, value) ? options : { ...options, [value]: value };
  return <Select aria-label={label} value={value} options={shown} onChange={onChange} />;
}

const EARLIEST_DATE = "1970-01-02";

/**
 * A date and a time of day, shown in local time and stored in UTC. A date alone is enough: it means
 * the start of that day, or its end with `isEnd`. One `datetime-local` input would have no value
 * until all of it is filled in.
 */
export function TimeFilter({ label, value, onChange, isEnd }: FilterProps & { isEnd?: boolean }) {
  const [appliedDate = "", appliedTime = ""] = toLocal(value).split("T");
  const [date, setDate] = useState(appliedDate);
  const [time, setTime] = useState(appliedTime);
  const [wasIncomplete, setIncomplete] = useState(false);
  useEffect(() => setDate(appliedDate), [appliedDate]);
  useEffect(() => setTime(appliedTime), [appliedTime]);

  function apply(day: string, typedTime: string): void {
    const timeOfDay = typedTime || (isEnd ? "23:59:59" : "00:00:00");
    const start = Date.parse(`${day}T${timeOfDay}`);
    setTime(timeOfDay);
    // The end of a range includes the second that is shown.
    if (!Number.isNaN(start)) onChange(new Date(start + (isEnd ? 999 : 0)).toISOString());
    setIncomplete(false);
  }

  function changeDate({ value: day, validity }: HTMLInputElement): void {
    setDate(day);
    if (!validity.valid) return;
    if (day) apply(day, time);
    else onChange("");
  }

  function leave(input: HTMLInputElement): void {
    if (!input.validity.valid) showApplied(input);
    else if (input.value !== "" || !value) return;
    else if (input.type === "date") onChange("");
    else apply(appliedDate, "");
  }

  /** What was left half typed is not applied, so the input goes back to what is. */
  function showApplied(input: HTMLInputElement): void {
    input.value = input.type === "date" ? appliedDate : appliedTime;
    setDate(appliedDate);
    setTime(appliedTime);
    setIncomplete(true);
  }

  return (
    <span className="inline time-filter">
      <label className="inline">
        {label}
        <input
          type="date"
          min={EARLIEST_DATE}
          max="9998-12-31"
          value={date}
          onChange={({ target }) => changeDate(target)}
          onBlur={({ target }) => leave(target)}
        />
      </label>
      <input
        type="time"
        step={1}
        aria-label={`${label}, time of day`}
        disabled={!appliedDate}
        value={time}
        onChange={({ target }) => {
          setTime(target.value);
          if (target.value) apply(appliedDate, target.value);
        }}
        onBlur={({ target }) => leave(target)}
      />
      {wasIncomplete && (
        <small className="wrong" role="alert">
          That was incomplete, so it was not applied.
        </small>
      )}
    </span>
  );
}

function toLocal(instant = ""): string {
  const date = new Date(instant);
  if (Number.isNaN(date.getTime())) return "";
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}
