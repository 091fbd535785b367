import { describe, test } from "vitest";
import { ordeal, seeds } from "../faults/ordeal.js";
import { seeded } from "../faults/schedule.js";
import { STORIES } from "../faults/stories.js";
import { realServer } from "../support/servers.js";

const S3_STORE = "http://127.0.0.1:5018";
const stories = ["disk", "s3"].flatMap((kind) => ["publish", "parts", "version"].map((name) => [kind, name]));

// Even seeds lose their local state between runs.
describe.concurrent("a deposit on a bad line", () => {
  test.for(seeds([1, 2]).flatMap((seed) => stories.map((story) => [...story, seed])))(
    "%s %s %i",
    ([kind, name, seed]) =>
      ordeal(realServer(kind), STORIES[name], seeded(`${kind} ${name} ${seed}`), {
        wipe: seed % 2 === 0,
        timeoutMs: 3000,
        store: S3_STORE,
      }),
  );
});
