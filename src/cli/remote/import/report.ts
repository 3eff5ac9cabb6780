import { ApiError } from "../../../client/index.ts";
import { ReknockError } from "../../../model/errors.ts";
import { type Columns, formatCount, pluralize, table } from "../format.ts";

export type Outcome = "created" | "updated" | "unchanged" | "refused";

const NOUNS = { eventTypes: "event type", applications: "application", endpoints: "endpoint" };

type Kind = keyof typeof NOUNS;

/** The statuses with which the gateway refuses one item, as opposed to the whole import. */
const REFUSALS = [400, 404, 409, 413];

/** What an import has done, and what it could not copy. */
export class ImportReport {
  readonly counts = {
    eventTypes: noOutcomes(),
    applications: noOutcomes(),
    endpoints: noOutcomes(),
  };
  readonly notCopied: { subject: string; reason: string }[] = [];

  /** Counts what `copy` did. An item that is refused is listed, and the import goes on. */
  async record(kind: Kind, id: string, copy: (note: Note) => Promise<Outcome>): Promise<void> {
    const note: Note = (reason) => this.notCopied.push({ subject: `${NOUNS[kind]} ${id}`, reason });
    const outcome = await copy(note).catch((error): Outcome => {
      if (!isRefusal(error)) throw error;
      note(error.message);
      return "refused";
    });
    this.counts[kind][outcome] += 1;
  }

  progress(): string {
    const parts = this.#rows().map(({ noun, counts }) =>
      pluralize(
        Object.values(counts).reduce((a, b) => a + b),
        noun,
      ),
    );
    return `Read ${parts.join(", ")}`;
  }

  lines(isDryRun: boolean): string[] {
    const summary = table(
      {
        "": ({ noun }) => `${noun}s`,
        [isDryRun ? "To create" : "Created"]: ({ counts }) => counts.created,
        [isDryRun ? "To update" : "Updated"]: ({ counts }) => counts.updated,
        Unchanged: ({ counts }) => counts.unchanged,
        Refused: ({ counts }) => counts.refused,
      } satisfies Columns<Row>,
      this.#rows(),
    );
    const problems = this.notCopied.map(({ subject, reason }) => `  ${subject}: ${reason}`);
    return [
      ...summary,
      ...(problems.length > 0 ? ["", `Not copied (${formatCount(problems.length)}):`] : []),
      ...problems,
      ...(isDryRun ? ["", "This was a dry run. Nothing was changed."] : []),
    ];
  }

  #rows(): Row[] {
    // `Object.keys` forgets that these are the kinds.
    const kinds = Object.keys(NOUNS) as Kind[];
    return kinds.map((kind) => ({ noun: NOUNS[kind], counts: this.counts[kind] }));
  }
}

/** Lists a part of an item that was not copied. */
export type Note = (reason: string) => void;

interface Row {
  noun: string;
  counts: Record<Outcome, number>;
}

function noOutcomes(): Record<Outcome, number> {
  return { created: 0, updated: 0, unchanged: 0, refused: 0 };
}

function isRefusal(error: unknown): error is Error {
  if (error instanceof ApiError)
    return error.code !== "unexpected_answer" && REFUSALS.includes(error.status ?? 0);
  return error instanceof ReknockError;
}
