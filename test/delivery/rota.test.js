import { expect, test } from "vitest";
import { Rota } from "../../src/delivery/rota.ts";

function rotaWithCrowd() {
  const rota = new Rota();
  for (let laneId = 100; laneId < 300; laneId += 1) rota.suggest(laneId, laneId);
  return rota;
}

test("a proven lane goes ahead of a crowd, which then goes a few at a time", () => {
  const rota = rotaWithCrowd();
  rota.classify(1, true);
  rota.suggest(1, 500);

  expect(rota.takeDue(500)).toEqual([1, 100, 101, 102, 103]);
  expect(rota.takeDue(510)).toEqual([104, 105, 106, 107]);
});

test("with no proven lane in sight, a crowd goes faster but still in short turns", () => {
  expect(rotaWithCrowd().takeDue(500)).toHaveLength(16);
});
