import type { ReplayRow } from "../../db/rows/bulk-work.ts";
import type { Transaction } from "../../db/transaction.ts";
import { lockReplays } from "../dispatch/replay-pacing.ts";
import { addItems, ITEM_BATCH, lockLanesOfGroups, readItems, takeItems } from "./items.ts";
import { actingFor, progressAfter, requestOf } from "./replays.ts";
import { type ItemBatch, selectItems } from "./selection.ts";
import { sendNextItems } from "./send-items.ts";

// A replay advances in steps, through the phases of `ReplayRow`. Each step is one transaction that
// handles a few items and records that it has, so any worker can take the next and none is repeated.

export interface ReplayStep {
  replayId: string;
  /** While the replay is selecting: its next matches, and the cursor that they were read from. */
  selected: { from: string; batch: ItemBatch } | null;
}

const SUCCEEDED = { failures: 0, error: null };

/** Finding matches can be slow, so it is separate from the step's write. */
export async function planReplayStep(tx: Transaction, replayId: string): Promise<ReplayStep> {
  const replay = await readReplay(tx, replayId);
  if (replay.phase !== "selecting") return { replayId, selected: null };

  const { createdAt, cursor } = replay;
  const batch = await selectItems(actingFor(tx, replay), requestOf(replay), createdAt, cursor);
  return { replayId, selected: { from: cursor, batch } };
}

export async function runReplayStep(tx: Transaction, step: ReplayStep): Promise<void> {
  if (step.selected) return addSelected(tx, step.replayId, step.selected);

  const replay = await readReplay(tx, step.replayId);
  if (replay.phase === "sending") await sendNextItems(tx, replay);
  else if (replay.phase === "releasing") await releaseNextItems(tx, replay);
}

async function addSelected(
  tx: Transaction,
  id: string,
  { from, batch }: NonNullable<ReplayStep["selected"]>,
): Promise<void> {
  await lockLanesOfGroups(tx, batch.items);
  const [replay] = await lockReplays(tx, [id]);
  if (replay?.phase !== "selecting" || replay.cursor !== from) return;

  await addItems(tx, id, batch.items);
  await tx.dialect.update("bulkReplays", "id", [
    { id, ...progressAfter(batch), nextStepAt: tx.now, ...SUCCEEDED },
  ]);
}

/** Drops items of a cancelled replay, which frees their ordering keys. It is safe to repeat. */
async function releaseNextItems(tx: Transaction, { id }: ReplayRow): Promise<void> {
  const items = await readItems(tx, id, "", ITEM_BATCH);
  await lockLanesOfGroups(tx, items);
  await takeItems(tx, id, items);

  const phase = items.length < ITEM_BATCH ? "ended" : "releasing";
  await tx.dialect.update("bulkReplays", "id", [{ id, phase, nextStepAt: tx.now, ...SUCCEEDED }]);
}

function readReplay({ db }: Transaction, id: string): Promise<ReplayRow> {
  return db.selectFrom("bulkReplays").selectAll().where("id", "=", id).executeTakeFirstOrThrow();
}
