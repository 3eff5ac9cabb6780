import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import type { Destination } from "../../src/client/index.ts";
import { useSession } from "../app/session.ts";
import { bestMatches, findDestinations, matchesQuery } from "./destination-matches.ts";
import { DestinationPicker } from "./destination-picker.tsx";
import { nameOf } from "./labels.tsx";

const ID = /^[\w-]{1,64}$/;
const GENERATED_ID = /^dst_\w+$/;

interface Props {
  /** The id of the destination. */
  value: string | undefined;
  onChange: (id: string) => void;
}

/** Filters a list by a destination, which is chosen by its name, URL or id. */
export function DestinationFilter({ value: id = "", onChange }: Props) {
  const { api } = useSession();
  const queries = useQueryClient();
  const [typed, setTyped] = useState<string | null>(null);
  const [problem, setProblem] = useState<string>();
  const { data: chosen } = useQuery({
    queryKey: ["destination", id],
    queryFn: () => api.destinations.get(id),
    enabled: id !== "",
  });

  function apply(nextId: string): void {
    setTyped(null);
    setProblem(undefined);
    if (nextId !== id) onChange(nextId);
  }

  /** Applies typed text that means one destination. Otherwise the input goes back to what applies. */
  function applyMatch(text: string, matches: Destination[] | undefined): void {
    const [found, other] = matches ?? [];
    // A deleted destination is not listed, but its deliveries are still found by its id.
    const isId = matches ? !found && ID.test(text) : GENERATED_ID.test(text);
    if (found && !other) apply(found.id);
    else if (isId) apply(text);
    else {
      setTyped(null);
      setProblem(`“${text}” was not applied. Choose a destination from the list.`);
    }
  }

  async function onEnter(): Promise<void> {
    const text = typed?.trim();
    if (text) applyMatch(text, await findDestinations(api, text).catch(() => undefined));
  }

  /** Waits for no answer: a click on a bulk action may follow, and must act on what is shown. */
  function onBlur(): void {
    const text = typed?.trim();
    if (!text) return;

    const listed = queries.getQueryData(matchesQuery(api, text).queryKey);
    applyMatch(text, listed && bestMatches(listed.data, text));
  }

  return (
    <>
      <DestinationPicker
        type="search"
        aria-label="Destination"
        placeholder="Destination name or URL"
        value={typed ?? (chosen ? nameOf(chosen) : id)}
        search={typed ?? ""}
        onType={(text) => (text.trim() === "" ? apply("") : setTyped(text))}
        onChoose={(destination) => apply(destination.id)}
        onEnter={onEnter}
        onBlur={onBlur}
      />
      {problem && (
        <small className="wrong" role="alert">
          {problem}
        </small>
      )}
    </>
  );
}
