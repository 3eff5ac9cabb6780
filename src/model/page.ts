import { z } from "zod";
import { integerOrText, line } from "./fields.ts";

export const pageFields = {
  limit: integerOrText(1, 1000).default(50).describe("How many to return."),
  cursor: line(300).optional().describe("The `nextCursor` of the page before."),
};

export const pageQuery = z.strictObject(pageFields);
export type PageQuery = z.output<typeof pageQuery>;

export function pageOf<Item extends z.ZodType>(item: Item) {
  return z.object({ data: z.array(item), nextCursor: z.string().nullable() });
}

export interface Page<Item> {
  data: Item[];
  nextCursor: string | null;
}
