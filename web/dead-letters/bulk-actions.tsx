import { useState } from "react";
import type { Client } from "../../src/client/index.ts";
import type { Cause, DeliveryFilter } from "../../src/model/delivery.ts";
import { useStaticQuery } from "../app/queries.ts";
import { useSession } from "../app/session.ts";
import { type Closable, FormDialog } from "../ui/dialog.tsx";
import { formatCount, pluralize } from "../ui/format.ts";
import { ErrorNotice, Loaded } from "../ui/states.tsx";
import { DEFAULT_PACE, PaceField } from "./pace-field.tsx";
import { SelectionFacts } from "./selection.tsx";

export type DeadFilter = Omit<DeliveryFilter, "status"> & { ids?: string[] };

/** A replay or discard of many dead letters, waiting for confirmation. */
export interface BulkAction {
  verb: "Replay" | "Discard";
  filter: DeadFilter;
  /** Given for a filter of `ids`, which the gateway does not summarise. */
  causes?: Cause[];
  onDone?: () => void;
}

export interface BulkActionProps {
  filter: DeadFilter;
  onBulkAction: (bulk: BulkAction) => void;
}

export function BulkButtons({
  filter,
  suffix = "",
  onBulkAction,
}: BulkActionProps & { suffix?: string }) {
  const { canChange, isAdmin } = useSession();
  const button = (verb: BulkAction["verb"]) => (
    <button type="button" onClick={() => onBulkAction({ verb, filter })}>
      {verb + suffix}
    </button>
  );
  return (
    <>
      {isAdmin && button("Discard")}
      {canChange && button("Replay")}
    </>
  );
}

export function BulkDialog({ bulk, onClose }: Closable & { bulk: BulkAction }) {
  const { api } = useSession();
  const [perSecond, setPerSecond] = useState(DEFAULT_PACE);
  const [discarded, setDiscarded] = useState<number | null>(null);
  const [trouble, setTrouble] = useState<string>();
  const count = useStaticQuery(["bulk", bulk.verb, bulk.filter], () => countMatches(api, bulk));
  const isReplay = bulk.verb === "Replay";
  const total = count.data?.total;

  async function submit(): Promise<void> {
    if (!count.data) return;
    const { filter } = count.data;
    if (isReplay) await api.replays.create({ filter, perSecond: Number(perSecond) });
    else await discard(filter);
    bulk.onDone?.();
  }

  async function discard(filter: DeadFilter): Promise<void> {
    const discarding = api.deliveries.cancelMany(
      { filter },
      {
        onProgress({ result }) {
          setDiscarded(result.total);
          setTrouble(undefined);
        },
        onTrouble: ({ message }) => setTrouble(`${message} Trying again.`),
      },
    );
    await discarding.finally(() => setTrouble(undefined));
  }

  return (
    <FormDialog
      title={`${bulk.verb} dead letters`}
      verb={total ? `${bulk.verb} ${formatCount(total)}` : bulk.verb}
      isDangerous={!isReplay}
      isReady={Boolean(total)}
      submit={submit}
      onClose={onClose}
    >
      <Loaded query={count}>
        {(found) => (
          <>
            <p>
              <strong>{pluralize(found.total, "dead letter")}</strong>{" "}
              {isReplay
                ? "will be sent again, with the same webhook-id and fresh attempts. " +
                  "Any of a disabled or deleted destination are skipped."
                : "will be marked as cancelled, and deleted when their retention ends."}
            </p>
            <SelectionFacts filter={found.filter} causes={found.causes} />
          </>
        )}
      </Loaded>
      {discarded !== null && (
        <>
          <div className="row">
            <progress aria-label="Discard progress" value={discarded} max={total || 1} />
          </div>
          <p className="muted">{formatCount(discarded)} discarded. It goes on if you close this.</p>
        </>
      )}
      <ErrorNotice message={trouble} />
      {isReplay && <PaceField value={perSecond} onChange={setPerSecond} />}
    </FormDialog>
  );
}

/**
 * Counts the matches. Caps the filter's `until` at the gateway's current time, so that the action
 * leaves out deliveries that become dead letters after the count.
 */
async function countMatches(api: Client, bulk: BulkAction) {
  const { time } = await api.reports.status();
  const { until = time } = bulk.filter;
  const filter = {
    ...bulk.filter,
    until: Date.parse(String(until)) < Date.parse(time) ? until : time,
  };

  const [{ total }, causes] = await Promise.all([
    bulk.verb === "Replay"
      ? api.replays.create({ filter, dryRun: true })
      : api.deliveries.cancelMany({ filter, dryRun: true }),
    bulk.causes ?? api.deliveries.deadLetterSummary(filter),
  ]);
  return { filter, total, causes };
}
