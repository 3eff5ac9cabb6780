import { type FormEvent, useEffect, useState } from "react";
import "./events.css";

/** Submits even an unchanged text, so that a search can be made again for newer events. */
export function SearchBox(props: { value: string | undefined; onSearch: (text: string) => void }) {
  const { value = "", onSearch } = props;
  const [text, setText] = useState(value);
  useEffect(() => setText(value), [value]);

  function submit(event: FormEvent): void {
    event.preventDefault();
    onSearch(text.trim());
  }

  return (
    <form className="event-search" onSubmit={submit}>
      <input
        type="search"
        aria-label="Search events"
        placeholder="An id, a key, or text in the payload"
        spellCheck={false}
        autoCapitalize="off"
        maxLength={500}
        value={text}
        onChange={({ target }) => {
          // A value pasted from a spreadsheet may bring a tab with it.
          setText(target.value.replace(/\p{Cc}/gu, " "));
          if (target.value === "") onSearch("");
        }}
      />
      <button type="submit" className="primary">
        Search
      </button>
    </form>
  );
}
