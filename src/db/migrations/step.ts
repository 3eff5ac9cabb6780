/** The parts of the DDL that an engine spells its own way. */
export interface Ddl {
  /** Text that sorts by its bytes. */
  key: string;
  bytes: string;
  /** Never gives the same number twice. */
  serialPrimaryKey: string;
  /** Options of a table of small rows that are found by primary key. */
  narrow: string;
  /** The same, for one whose rows are rewritten or deleted constantly. */
  churning: string;
}

/** One part of a migration. */
export interface MigrationStep {
  /** Logged before the step runs. */
  description: string;
  sql(ddl: Ddl): string;
}
