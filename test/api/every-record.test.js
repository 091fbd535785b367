import fc from "fast-check";
import { expect, test } from "vitest";
import { everyRecord } from "../../src/sdk/endpoints/every-record.js";
import { takeHits } from "../../src/sdk/endpoints/paging.js";

/** A search that gives 20 hits at most, four to a page. `afterPage` can change its records meanwhile. */
function search(records, afterPage) {
  return async ({ page, narrowedBy, sort }) => {
    const [from, until] = /\[(.*) TO (.*)\]/
      .exec(narrowedBy ?? "[* TO *]")
      .slice(1)
      .map((end) => Date.parse(end.replaceAll('"', "")));
    const inRange = records.filter(({ created }) => !(Date.parse(created) < from) && !(Date.parse(created) > until));
    const all = sort === "oldest" ? inRange : inRange.toReversed();
    const hits = all.slice((page - 1) * 4, page * 4);
    afterPage();
    return { hits, total: all.length, page, size: 4, hasNext: page * 4 < Math.min(all.length, 20) };
  };
}

const madeAt = (id, time) => ({ id: String(id), created: new Date(time).toISOString() });

test("a list has each record that stayed, past the server's window and whatever is deleted meanwhile", async () => {
  const sorts = fc.constantFrom("oldest", "newest", "updated-desc");
  const property = fc.asyncProperty(
    sorts,
    fc.nat(70),
    fc.integer({ min: 1, max: 9 }),
    fc.array(fc.nat()),
    async (sort, length, perMs, deletions) => {
      const records = Array.from({ length }, (_, index) => madeAt(index, Math.floor(index / perMs)));
      const isSafeToDelete = () => perMs < 4 && deletions.length > 0;
      const deleteOne = () => isSafeToDelete() && records.splice(deletions.pop() % (records.length || 1), 1);
      const ids = (await takeHits(everyRecord(search(records, deleteOne), sort))).map(({ id }) => id);
      expect([new Set(ids).size, records.filter(({ id }) => !ids.includes(id))]).toEqual([ids.length, []]);
    },
  );
  await fc.assert(property, { seed: 25, numRuns: 300 });
});

test("a list that cannot be whole fails", async () => {
  const records = Array.from({ length: 30 }, (_, index) => madeAt(index, 0));
  await expect(
    takeHits(
      everyRecord(
        search(records, () => {}),
        "oldest",
      ),
    ),
  ).rejects.toMatchObject({ code: "too_deep" });
});
