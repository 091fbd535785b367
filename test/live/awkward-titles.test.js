// Whatever the server makes of a title and of names, a machine with no local state finds the record again.
import { randomUUID } from "node:crypto";
import pLimit from "p-limit";
import { expect, test } from "vitest";
import { awkwardCreators, awkwardTitle } from "../faults/awkward-text.js";
import { seeds } from "../faults/ordeal.js";
import { dice } from "../faults/schedule.js";
import { folder } from "../support/folder.js";
import { realServer } from "../support/servers.js";

// This user has few records, which keeps the listing for a title with no plain word short.
const server = realServer().as("hidden");
const usualSeeds = Array.from({ length: 12 }, (_, index) => index + 1);

async function depositTwice(title, creators) {
  const meta = { title, creators, type: "dataset", publisher: "Observatory" };
  const deposit = () => server.client({ stateDir: folder() }).deposit({ paths: [folder({ a: "1" })], meta });
  const [first, second] = [await deposit(), await deposit()];
  expect([second.id, second.outcome], JSON.stringify(meta)).toEqual([first.id, "unchanged"]);
  await server.client().drafts.delete(first.id);
}

test("seeded titles and names in many scripts", { timeout: 1_800_000 }, async () => {
  await pLimit(4).map(seeds(usualSeeds), (seed) => {
    const roll = dice("awkward", seed);
    return depositTwice(awkwardTitle(roll, randomUUID().slice(0, 8)), awkwardCreators(roll));
  });
});

test("a title that the server mends in a way that the client does not foresee", async () => {
  // This is Russian in UTF-8, read as Windows-1251.
  const garbled = new TextDecoder("windows-1251").decode(Buffer.from("Приливы Белого моря"));
  await depositTwice(`${garbled} ${randomUUID().slice(0, 8)}`, [{ organization: "Observatory" }]);
});
