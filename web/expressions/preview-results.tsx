import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Preview, PreviewInput } from "../../src/client/index.ts";
import { quote } from "../../src/model/errors.ts";
import { useStaticQuery } from "../app/queries.ts";
import { useSession } from "../app/session.ts";
import { errorText } from "../ui/error-text.ts";
import { problemsOf } from "../ui/field-problems.ts";
import { ErrorNotice, Loading } from "../ui/states.tsx";
import { TextBlock } from "../ui/text-block.tsx";
import { useDebounced } from "../ui/use-debounced.ts";
import { ErrorPosition } from "./error-position.tsx";
import { LABELS } from "./labels.ts";

const MAX_SHOWN_LENGTH = 20_000;

export function ChannelResult({ eventId, channels }: { eventId: string; channels: string[] }) {
  const { api } = useSession();
  const event = useStaticQuery(["payload's event", eventId], () => api.events.get(eventId)).data;
  if (!event || event.channels.some((channel) => channels.includes(channel))) return null;

  const own = event.channels.join(", ") || "none";
  return <p className="notice warn">The channels leave this event out. It has {own}.</p>;
}

export function FilterResult({ input }: { input: PreviewInput }) {
  return (
    <Previewed input={input}>
      {({ matches, missingField }) => (
        <p className={matches ? "notice good" : "notice warn"}>
          {matches ? "The filter lets this event through" : "The filter leaves this event out"}
          {missingField && `: it has no field ${quote(missingField)}`}.
        </p>
      )}
    </Previewed>
  );
}

export function TransformResult({ input }: { input: PreviewInput }) {
  return (
    <Previewed input={input}>
      {({ body }) => (
        <div className="field">
          <h3>The transform's result</h3>
          {body ? <TextBlock text={body.slice(0, MAX_SHOWN_LENGTH)} /> : <p>An empty body.</p>}
          {body && body.length > MAX_SHOWN_LENGTH && <p className="muted">This is its start.</p>}
        </div>
      )}
    </Previewed>
  );
}

/** Tries one expression. Each input is a query of its own, so a late answer replaces no newer one. */
function Previewed(props: { input: PreviewInput; children: (preview: Preview) => ReactNode }) {
  const { api } = useSession();
  const typed = JSON.stringify(props.input);
  const settled = useDebounced(typed);
  const { data, error, isPlaceholderData, refetch } = useQuery({
    queryKey: ["preview", settled],
    async queryFn() {
      const input: PreviewInput = JSON.parse(settled);
      const source = input.filter ?? input.transform?.body ?? "";
      return { source, ...(await api.expressions.preview(input)) };
    },
    placeholderData: keepPreviousData,
    staleTime: "static",
    gcTime: 0,
  });

  const refusal = Object.values(problemsOf(error, LABELS, () => [])).join(" ");
  if (error) {
    return (
      <ErrorNotice message={refusal || errorText(error)}>
        <button type="button" onClick={() => refetch()}>
          Try again
        </button>
      </ErrorNotice>
    );
  }
  if (!data) return <Loading />;
  return (
    <div className="result" aria-busy={typed !== settled || isPlaceholderData}>
      {data.error ? (
        <div className="notice bad">
          <p>{data.error}</p>
          <ErrorPosition source={data.source} error={data.error} />
        </div>
      ) : (
        props.children(data)
      )}
    </div>
  );
}
