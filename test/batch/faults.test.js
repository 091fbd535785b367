import { describe, expect, test } from "vitest";
import { seeds } from "../faults/ordeal.js";
import { stepOf } from "../faults/schedule.js";
import { practiceServer } from "../support/servers.js";
import { batchOrdeal } from "./ordeal.js";

const server = practiceServer({ indexLagMs: 200 });

// Most of a run is waiting, so several go at once.
describe.concurrent("a batch on a bad line", { timeout: 240_000 }, () => {
  test.for(seeds([1, 4]))("seed %i", (seed) => batchOrdeal(server, seed));

  test("the check can fail: it notices a draft that the proxy made behind a refusal", async () => {
    let creates = 0;
    const hideFirstDraft = (request) => {
      if (stepOf(request) === "POST /api/records" && creates++ === 0)
        return { lose: { status: 429, headers: { "retry-after": "0" } } };
      return undefined;
    };
    await expect(batchOrdeal(server, 1, { schedule: hideFirstDraft, timeoutMs: 60_000 })).rejects.toThrow(
      /the drafts and records of this table|same title and creators/,
    );
  });
});
