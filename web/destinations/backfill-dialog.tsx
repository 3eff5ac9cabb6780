import { useState } from "react";
import type { Client, Destination } from "../../src/client/index.ts";
import { useStaticQuery } from "../app/queries.ts";
import { useSession } from "../app/session.ts";
import { DEFAULT_PACE, PaceField } from "../dead-letters/pace-field.tsx";
import { type Closable, FormDialog } from "../ui/dialog.tsx";
import { TimeFilter } from "../ui/filters.tsx";
import { formatCount, pluralize } from "../ui/format.ts";
import { ErrorNotice, Loaded } from "../ui/states.tsx";
import { DestinationName } from "./destination-name.tsx";

const DEFAULT_DAYS = 7;

interface Range {
  since: string;
  until: string;
}

export function BackfillDialog({ destination, onClose }: Closable & { destination: Destination }) {
  const { api } = useSession();
  const { id, filter } = destination;
  const [range, setRange] = useState<Range>(() => ({ since: defaultStart(), until: "" }));
  const [perSecond, setPerSecond] = useState(DEFAULT_PACE);
  const problem = problemOf(range);
  const count = useStaticQuery(["backfill", id, range], async () =>
    problem ? null : countMissed(api, id, range),
  );
  const total = count.data?.total;

  const bind = (name: keyof Range) => ({
    value: range[name],
    onChange: (value: string) => setRange({ ...range, [name]: value }),
  });

  async function submit(): Promise<void> {
    if (!count.data) return;
    await api.destinations.backfill(id, { ...count.data.range, perSecond: Number(perSecond) });
  }

  return (
    <FormDialog
      title="Backfill missed events"
      verb={total ? `Send ${filter ? "up to " : ""}${formatCount(total)}` : "Send"}
      isReady={Boolean(total)}
      submit={submit}
      onClose={onClose}
    >
      <p>
        <DestinationName id={id} /> gets the stored events that it matches today and never had,
        oldest first. Events that it was sent and failed are dead letters: replay those instead.
      </p>
      <TimeFilter label="From" {...bind("since")} />
      <TimeFilter label="To" isEnd {...bind("until")} />
      <PaceField value={perSecond} onChange={setPerSecond} />
      <ErrorNotice message={problem} />
      <Loaded query={count}>
        {(found) =>
          found && (
            <p role="status">
              It missed <strong>{pluralize(found.total, "event")}</strong> in this time.
              {filter && found.total > 0 && " Those that its filter leaves out are skipped."}
            </p>
          )
        }
      </Loaded>
    </FormDialog>
  );
}

function defaultStart(): string {
  const now = new Date();
  return new Date(now.getFullYear(), now.getMonth(), now.getDate() - DEFAULT_DAYS).toISOString();
}

function problemOf({ since, until }: Range): string | undefined {
  if (!since) return "Give a date in From.";
  if (until && until <= since) return "To must be later than From.";
  return undefined;
}

/** Ends the range at the gateway's current time at the latest, so that what is counted is sent. */
async function countMissed(api: Client, id: string, { since, until }: Range) {
  const { time } = await api.reports.status();
  const range = { since, until: until && until < time ? until : time };
  if (range.until <= since) return { range, total: 0 };

  return { range, ...(await api.destinations.backfill(id, { ...range, dryRun: true })) };
}
