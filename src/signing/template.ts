/** The values of a template's placeholders, by name. */
export type Placeholders = Record<string, string>;

const PLACEHOLDER = /\{(\w+)\}/g;

/** Fills in a template in one pass, so a value is never read for placeholders. */
export function fillTemplate(template: string, values: Placeholders): string {
  return template.replace(PLACEHOLDER, (whole, name) =>
    Object.hasOwn(values, name) ? (values[name] ?? "") : whole,
  );
}
