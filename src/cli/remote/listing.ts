import { Option } from "commander";
import type { Call } from "./command.ts";
import { type Columns, figure, table } from "./format.ts";
import { note } from "./output.ts";
import { toCount } from "./values.ts";

export interface ListFlags {
  limit: number;
}

const LARGEST_PAGE = 1000;

export function limitFlag(): Option {
  return new Option("--limit <count>", "how many to show").argParser(toCount).default(50);
}

/** Prints the newest `--limit` items, and says so if there are more. */
export async function printList<Item>(
  { flags, answer }: Call<ListFlags>,
  iterate: (page: { limit: number }) => AsyncIterable<Item>,
  columns: Columns<Item>,
  whenEmpty: string,
): Promise<void> {
  const items: Item[] = [];
  for await (const item of iterate({ limit: Math.min(flags.limit + 1, LARGEST_PAGE) })) {
    if (items.push(item) > flags.limit) break;
  }

  const shown = items.slice(0, flags.limit);
  await answer(shown, shown.length > 0 ? table(columns, shown) : [whenEmpty]);
  if (items.length > shown.length) {
    note(`These are the newest ${figure(shown.length)}. Raise --limit for more.`);
  }
}
