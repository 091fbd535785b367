import { describe, test } from "vitest";
import { batchOrdeal } from "../batch/ordeal.js";
import { seeds } from "../faults/ordeal.js";
import { realServer } from "../support/servers.js";

describe.concurrent("a batch on a bad line", { timeout: 600_000 }, () => {
  test.for(seeds([2]))("seed %i", (seed) => batchOrdeal(realServer(), seed, { timeoutMs: 5000 }));
});
