// Seeded sequences of different commands on three datasets, checked against a simple model of what the user meant.
import assert from "node:assert/strict";
import { dice, pick } from "../schedule.js";
import { ACTIONS, batch, deposit } from "./actions.js";
import { currentOf } from "./model.js";
import { World } from "./world.js";

const STEPS = 16;
const WEIGHTED = ACTIONS.flatMap(([weight, action]) => Array(weight).fill(action));

/**
 * Plays one sequence, and throws if a law was broken. Returns whether any command stopped on the way.
 * `tamper(world)` runs before each step, to show that these checks can fail.
 */
export async function playSequence(server, seed, tamper) {
  const roll = dice("sequence", seed);
  const traits = {
    shareTitle: roll() < 0.25,
    shareLicence: roll() < 0.5,
    restricted: [0, 1, 2].map(() => roll() < 0.4),
  };
  const world = await World.open(server, traits);
  world.table.keys = pick(roll, ["numbers", "numbers", "names", ...(traits.shareTitle ? [] : ["none", "none"])]);
  world.table.wasNumbered = world.table.keys === "numbers";
  // Most things happen to one dataset, so that they meet.
  const favourites = [...world.datasets, world.datasets[0], world.datasets[0]];
  try {
    for (let step = 0; step < STEPS; step++) {
      const action = pick(roll, step === 0 ? [deposit, batch] : WEIGHTED);
      await tamper?.(world);
      await action(world, pick(roll, favourites), roll);
    }
    const ending = world.log.some((line) => line.endsWith(": 5")) ? "with stops" : "without stops";
    // Whatever has happened, naming the record and consenting gets the user there.
    const dataset = world.datasets[0];
    dataset.edit = undefined;
    const last = currentOf(world, dataset) && (await deposit(world, dataset, () => 0.5, ["--overwrite", "--adopt"]));
    assert.equal(last?.error, undefined, "There is no way on.");
    return ending;
  } catch (error) {
    error.message = `Seed ${seed}: ${error.message}\n${JSON.stringify({ ...traits, keys: world.table.keys })}\n${world.log.join("\n")}`;
    throw error;
  } finally {
    await world.close();
  }
}
