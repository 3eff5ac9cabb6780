import type { ReactNode } from "react";

export interface Column<Item> {
  title: string;
  /** Shown in place of the title. */
  head?: ReactNode;
  cell: (item: Item) => ReactNode;
  /** `wide` is left out on a phone, and `actions` has no visible title. */
  kind?: "wide" | "number" | "wide number" | "actions" | "check";
}

/** An entry is `false` for a column that is hidden from this user. */
export type Columns<Item> = (Column<Item> | false)[];

interface Props<Item> {
  items: Item[];
  columns: Columns<Item>;
  keyOf: (item: Item) => string;
}

export function Table<Item>({ items, columns, keyOf }: Props<Item>) {
  const shown = columns.filter((column) => column !== false);

  return (
    <table className="list">
      <thead>
        <tr>
          {shown.map(({ title, head, kind }) => (
            <th key={title} scope="col" className={kind}>
              {head ?? (
                <span className={kind === "actions" ? "visually-hidden" : undefined}>{title}</span>
              )}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {items.map((item) => (
          <tr key={keyOf(item)}>
            {shown.map(({ title, cell, kind }) => (
              <td key={title} className={kind}>
                {cell(item)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
