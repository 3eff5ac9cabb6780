import { Option } from "commander";
import type { CommandContext } from "./command.ts";
import { toCount } from "./flag-parsers.ts";
import { type Columns, formatCount, table } from "./format.ts";
import { printNote } from "./output.ts";

export interface ListFlags {
  limit: number;
}

export const MAX_PAGE_SIZE = 1000;

export function limitFlag(): Option {
  return new Option("--limit <count>", "how many to show").argParser(toCount).default(50);
}

/** Prints the newest `--limit` items, and says so if there are more. */
export async function printList<Item>(
  { flags, printResult }: CommandContext<ListFlags>,
  iterate: (page: { limit: number }) => AsyncIterable<Item>,
  columns: Columns<Item>,
  whenEmpty: string,
): Promise<void> {
  const items: Item[] = [];
  for await (const item of iterate({ limit: Math.min(flags.limit + 1, MAX_PAGE_SIZE) })) {
    if (items.push(item) > flags.limit) break;
  }

  const shown = items.slice(0, flags.limit);
  await printResult(shown, shown.length > 0 ? table(columns, shown) : [whenEmpty]);
  if (items.length > shown.length) {
    printNote(`These are the newest ${formatCount(shown.length)}. Raise --limit for more.`);
  }
}
