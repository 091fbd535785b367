import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { openPractice } from "../../src/practice/index.js";
import { folder } from "../support/folder.js";
import { play, scheduleOf, testSchedules } from "./interference.js";
import { seeds } from "./ordeal.js";

/** Each schedule has a repository of its own. Every other one has a search index that lags. */
async function playOnPractice(schedule, tamper) {
  const dir = folder();
  try {
    return await play(await openPractice({ dir, indexLagMs: schedule.seed % 2 ? 50 : 0 }), schedule, tamper);
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

const usualSeeds = Array.from({ length: 12 }, (_, index) => index + 1);
testSchedules(seeds(usualSeeds), { groupSize: 200, atOnce: 40 }, (seed) => playOnPractice(scheduleOf(seed)));

test.each([0, 1])(
  "a rival that is missing from search %i before publishing, as it is published, is still found",
  (nth) => {
    const together = { ...scheduleOf(2), story: "publish", faultRate: 0, person: undefined, rivalStartsAt: 0 };
    const [drafts, searches] = [[], new Map()];
    const hideOtherDraft = ({ url, method, who }, text) => {
      if (method === "POST" && url.pathname === "/api/records") drafts.push({ who, id: JSON.parse(text).id });
      const own = drafts.find((draft) => draft.who === who);
      if (!own || url.pathname !== "/api/user/records") return text;
      searches.set(who, (searches.get(who) ?? -1) + 1);
      if (searches.get(who) !== nth) return text;
      const answer = JSON.parse(text);
      const hits = answer.hits.hits.filter(({ id }) => id === own.id);
      return JSON.stringify({ ...answer, hits: { hits, total: hits.length } });
    };
    return playOnPractice(together, hideOtherDraft).then((ending) => {
      expect(drafts).toHaveLength(2);
      expect(ending).toBe("done");
    });
  },
);

describe("the checks can fail, where answers lie in ways that no client could see through", () => {
  const calm = { ...scheduleOf(2), story: "publish", faultRate: 0, person: undefined, rivalStartsAt: undefined };

  test("they notice a draft that is published with someone's edit", async () => {
    const person = { act: "redescribe", at: "release", during429: true };
    const hideEdit = (_request, text) => text.replaceAll("Not this text.", "Hourly.");
    await expect(playOnPractice({ ...calm, person }, hideEdit)).rejects.toThrow("while these were wrong: description");
  });

  test("they notice a second DOI", async () => {
    const disownHits = ({ url }, text) =>
      url.pathname === "/api/user/records"
        ? text.replace(/"owned_by":\{"user":"?\w+"?/g, '"owned_by":{"user":"0"')
        : text;
    await expect(playOnPractice({ ...calm, rivalStartsAt: 0 }, disownHits)).rejects.toThrow("published or submitted");
  });
});
