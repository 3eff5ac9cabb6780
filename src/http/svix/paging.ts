import { z } from "zod";
import { integerOrText, line } from "../../model/fields.ts";
import type { Listed, Range } from "../../model/listing.ts";
import { MEGABYTE } from "../../model/size.ts";

// An iterator is the position of a page's last item. With "-" before it, it is that of the first
// item, and asks for the page before. A position that itself begins with "-" is written after "~".

const MAX_LIMIT = 250;

/** A page ends early once its payloads are this large, which bounds an answer's memory. */
const MAX_PAGE_BYTES = 8 * MEGABYTE;

export const pageQuery = z.object({
  limit: integerOrText(0, Number.MAX_SAFE_INTEGER).default(50),
  iterator: line(300, { mayBeEmpty: true }).optional(),
});

export function orderedPageQuery(byDefault: "ascending" | "descending") {
  return pageQuery.extend({ order: z.enum(["ascending", "descending"]).default(byDefault) });
}

type PageQuery = z.output<typeof pageQuery> & { order?: "ascending" | "descending" };

interface ListSource<Item, Shown> {
  read(range: Range): Promise<Listed<Item>[]>;
  show(item: Item): Shown | Promise<Shown>;
  bytesOf?(item: Item): number;
}

/** One page in Svix's form. `done` says that there is no more in the direction that was asked. */
export async function readList<Item, Shown>(
  { limit: asked, iterator = "", order = "descending" }: PageQuery,
  { read, show, bytesOf = () => 0 }: ListSource<Item, Shown>,
) {
  const isBackwards = iterator.startsWith("-");
  const limit = Math.min(Math.max(asked, 1), MAX_LIMIT);
  const found = await read({
    limit: limit + 1,
    after: iterator.replace(/^[-~]/, "") || undefined,
    isAscending: (order === "ascending") !== isBackwards,
  });

  const page = firstThatFit(found.slice(0, limit), bytesOf);
  if (isBackwards) page.reverse();

  const data: Shown[] = [];
  for (const { item } of page) data.push(await show(item));
  return {
    data,
    iterator: page.at(-1)?.position.replace(/^-/, "~-") ?? null,
    prevIterator: page[0] ? `-${page[0].position}` : null,
    done: page.length === found.length,
  };
}

function firstThatFit<Item>(rows: Listed<Item>[], bytesOf: (item: Item) => number) {
  let bytes = 0;
  return rows.filter(({ item }) => {
    const fits = bytes < MAX_PAGE_BYTES;
    bytes += bytesOf(item);
    return fits;
  });
}
