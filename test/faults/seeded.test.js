import { describe, test } from "vitest";
import { practiceServer } from "../support/servers.js";
import { ordeal, seeds } from "./ordeal.js";
import { seeded } from "./schedule.js";
import { STORIES } from "./stories.js";

const servers = {
  stock: practiceServer({ indexLagMs: 200 }),
  zenodo: practiceServer({ flavor: "zenodo", indexLagMs: 200 }),
};
const stories = [...Object.keys(STORIES).map((name) => ["stock", name]), ["zenodo", "publish"], ["zenodo", "version"]];

// Most of a run is waiting, so several go at once. Even seeds lose their local state between runs.
describe.concurrent("a deposit on a bad line", { timeout: 240_000 }, () => {
  test.for(seeds([5, 6]).flatMap((seed) => stories.map((story) => [...story, seed])))(
    "%s %s %i",
    ([flavor, name, seed]) =>
      ordeal(servers[flavor], STORIES[name], seeded(`${flavor} ${name} ${seed}`), { wipe: seed % 2 === 0 }),
  );
});
