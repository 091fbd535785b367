import { rmSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { startPractice } from "../../src/practice/index.js";
import { testSchedules } from "./interference.js";
import { seeds } from "./ordeal.js";
import { playSequence } from "./sequences/play.js";

/** Each sequence has a repository of its own. Every other one has a search index that lags. */
async function playOnPractice(seed, tamper) {
  const server = await startPractice({ indexLagMs: seed % 2 ? 50 : 0 });
  return playSequence(server, seed, tamper).finally(() => server.close());
}

/** In this sequence, a deposit follows someone's edit to a published record. */
const SEED_WITH_EDIT = 17;

const usualSeeds = Array.from({ length: 8 }, (_, index) => index + 1);
testSchedules(seeds(usualSeeds), { groupSize: 100, atOnce: 6 }, (seed) => playOnPractice(seed));

test("the checks can fail: they notice when the guards lose their memory behind the model's back", async () => {
  const forgetEdits = (world) =>
    rmSync(path.join(world.stateHome, "rdm-repo", "applied"), { recursive: true, force: true });
  await expect(playOnPractice(SEED_WITH_EDIT, forgetEdits)).rejects.toThrow("An edit was overwritten.");
});
