import { available, type Bucket, nextTokenAt, take } from "../../policy/bucket.ts";
import type { Bid } from "../queue/outlook.ts";
import { ANY_TIME, type Session } from "../session.ts";
import type { ReplayRow } from "../tables.ts";
import { lockReplays } from "./replays.ts";

/** Lets the lanes of a fast replay send a few at each look. */
const LEAST_GAP_MS = 10;

/**
 * Fills the room that live traffic leaves in each bid with deliveries of bulk replays. The pace is
 * applied here, at the claim, so that what piled up in a stall does not leave in a burst.
 */
export async function offerReplays(session: Session, bids: Bid[]): Promise<void> {
  const takers = bids.filter(({ front, due, limit }) => front.replayId && due.length < limit);
  if (takers.length === 0) return;

  const replayIds = [...new Set(takers.flatMap(({ front }) => front.replayId ?? []))];
  const replays = new Map((await lockReplays(session, replayIds)).map((row) => [row.id, row]));

  for (const id of replayIds) {
    const own = takers.filter(({ front }) => front.replayId === id);
    await offer(session, id, replays.get(id), own);
  }
}

/** `replay` is missing if its deliveries have waited for longer than its record is kept. */
async function offer(session: Session, id: string, replay: ReplayRow | undefined, bids: Bid[]) {
  const { dialect, now } = session;
  const perSecond = replay?.perSecond ?? null;
  const before: Bucket = JSON.parse(replay?.bucket ?? "{}");

  let tokens = available(before, perSecond, now);
  const ranges = bids.flatMap(({ lane, limit, due }, index) => {
    const share = Math.min(limit - due.length, Math.ceil(tokens / (bids.length - index)));
    tokens -= share;
    const range = { laneId: lane.id, stage: "replay" as const, dueBy: ANY_TIME, limit: share };
    return share > 0 ? [range] : [];
  });

  const rows = (await dialect.frontOf(ranges)).filter((row) => row.replayId === id);
  const bucket = take(before, rows.length, perSecond, now);
  for (const bid of bids) {
    bid.due.push(...rows.filter((row) => row.laneId === bid.lane.id));
    bid.nextReplayAt = Math.max(nextTokenAt(bucket, perSecond, now), now + LEAST_GAP_MS);
  }
  await dialect.update("replays", "id", [{ id, bucket: JSON.stringify(bucket) }]);
}
