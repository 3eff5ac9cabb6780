import { keepPreviousData, useQuery, useQueryClient } from "@tanstack/react-query";
import { type ComponentProps, type KeyboardEvent, type MouseEvent, useId, useState } from "react";
import type { Destination } from "../../src/client/index.ts";
import { useSession } from "../app/session.ts";
import { matchesQuery } from "./destination-matches.ts";
import { nameOf } from "./labels.tsx";

interface Props extends Omit<ComponentProps<"input">, "value" | "onChange"> {
  value: string;
  /** What to list. It differs from `value` when that is the name of an earlier choice. */
  search: string;
  tenant?: string;
  onType: (text: string) => void;
  onChoose: (destination: Destination) => void;
  /** Enter was pressed with no option highlighted. */
  onEnter?: () => void;
}

/** A text input that lists the destinations whose name, URL or id has the typed text. */
export function DestinationPicker(props: Props) {
  const { search, tenant, onType, onChoose, onEnter, onBlur, ...input } = props;
  const { api, isOperator } = useSession();
  const queries = useQueryClient();
  const listId = useId();
  const [isOpen, setOpen] = useState(false);
  const [highlighted, highlight] = useState(-1);
  const { data: page, error } = useQuery({
    ...matchesQuery(api, search, tenant),
    enabled: isOpen,
    placeholderData: keepPreviousData,
  });
  const options = (isOpen && page?.data) || [];

  function close(): void {
    setOpen(false);
    highlight(-1);
  }

  function choose(destination: Destination): void {
    queries.setQueryData(["destination", destination.id], destination);
    close();
    onChoose(destination);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const option = options[highlighted];
    if (event.key === "ArrowDown") {
      setOpen(true);
      highlight(Math.min(highlighted + 1, Math.max(options.length - 1, 0)));
    } else if (event.key === "ArrowUp") highlight(Math.max(highlighted - 1, -1));
    else if (event.key === "Escape" && isOpen) close();
    else if (event.key === "Enter" && option) choose(option);
    else if (event.key === "Enter" && onEnter) {
      close();
      onEnter();
    } else return;
    event.preventDefault();
  }

  return (
    <div className="picker">
      <input
        {...input}
        role="combobox"
        autoComplete="off"
        spellCheck={false}
        aria-autocomplete="list"
        aria-expanded={options.length > 0}
        aria-controls={options.length > 0 ? listId : undefined}
        aria-activedescendant={options[highlighted] && `${listId}-${highlighted}`}
        onClick={() => setOpen(true)}
        onKeyDown={onKeyDown}
        onChange={({ target }) => {
          setOpen(true);
          highlight(-1);
          onType(target.value);
        }}
        onBlur={(event) => {
          // In a dialog the list takes up room. Closing it would move the button being pressed.
          if (!event.relatedTarget?.matches("dialog button")) close();
          onBlur?.(event);
        }}
      />
      {isOpen && (page || error) && (
        <div className="popup" role="none" onMouseDown={keepFocusInInput}>
          <div id={listId} role="listbox" aria-label="Matches" hidden={options.length === 0}>
            {options.map((destination, index) => (
              <div
                key={destination.id}
                id={`${listId}-${index}`}
                ref={(row) =>
                  void (index === highlighted && row?.scrollIntoView({ block: "nearest" }))
                }
                role="option"
                tabIndex={-1}
                aria-selected={index === highlighted}
                onMouseDown={() => choose(destination)}
              >
                <span className="clipped name">{nameOf(destination)}</span>
                <small className="clipped muted">
                  {isOperator && `${destination.tenant} · `}
                  {destination.description ? destination.url : destination.id}
                </small>
              </div>
            ))}
          </div>
          {error && <p className="wrong">The destinations could not be listed.</p>}
          {page?.data.length === 0 && <p className="muted">No destination matches.</p>}
          {page?.nextCursor && <p className="muted">There are more. Type to narrow the list.</p>}
        </div>
      )}
    </div>
  );
}

function keepFocusInInput(event: MouseEvent): void {
  event.preventDefault();
}
