import { expect, test } from "vitest";
import { flagName } from "../../src/cli/flags.ts";
import { formatTable } from "../../src/cli/table.ts";

test("a column is as wide as its widest cell, and aligned as asked", () => {
  const rows = [["a longer name", "7"], ["b"]];

  expect(formatTable(["Name", "Count"], rows, { align: ["left", "right"] }).split("\n")).toEqual([
    "Name           Count",
    "-------------  -----",
    "a longer name      7",
    "b",
  ]);
});

test("an option's key becomes the flag that sets it", () => {
  expect(["port", "minFreeDisk"].map(flagName)).toEqual(["--port", "--min-free-disk"]);
});
