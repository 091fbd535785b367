// The pure decisions of a deposit, with one row for each reason.
import { describe, expect, test } from "vitest";
import { rivalryOf } from "../../src/sdk/deposit/apply/duplicates.js";
import { CASES, classify } from "../../src/sdk/deposit/plan/classify.js";
import { judge, VERDICTS } from "../../src/sdk/deposit/resolve/judge.js";
import { chooseAmong } from "../../src/sdk/deposit/resolve/likeness.js";
import { readHits } from "../../src/sdk/deposit/resolve/records.js";
import { identityQuery } from "../../src/sdk/metadata/identity.js";

describe("what happens to a published record", () => {
  const asPublished = { version: "unnamed", hasFiles: true, correction: "none" };
  const rows = [
    [{}, "nothing-differs", "already-published"],
    [{ version: "latest" }, "nothing-differs", "already-published"],
    [{ newVersion: true }, "nothing-differs", "already-published"],
    [{ nextDraftMeant: true }, "nothing-differs", "already-published"],
    [{ hasFiles: false, reserveDoi: true }, "nothing-differs", "already-published"],
    [{ correction: "open" }, "nothing-differs", "already-published"],
    [{ version: "earlier", correction: "open", adopt: true }, "nothing-differs", "already-published"],
    [{ version: "earlier", fieldsDiffer: true }, "version-keeps-its-fields", "already-published"],
    [{ version: "latest", fieldsDiffer: true, newVersion: true }, "version-keeps-its-fields", "already-published"],
    [{ version: "latest", filesDiffer: true }, "version-has-other-files", "refuse"],
    [{ version: "earlier", filesDiffer: true, correction: "unlocked" }, "version-has-other-files", "refuse"],
    [{ fieldsDiffer: true }, "fields-differ", "correction"],
    [{ version: "latest", fieldsDiffer: true }, "fields-differ", "correction"],
    [{ correction: "open", adopt: true }, "correction-adopted", "correction"],
    [{ version: "latest", filesDiffer: true, correction: "unlocked" }, "unlocked-files", "correction"],
    [{ filesDiffer: true }, "files-differ", "next-version"],
    [{ filesDiffer: true, correction: "unlocked", newVersion: true }, "files-differ", "next-version"],
    [{ version: "new" }, "version-is-new", "next-version"],
    [{ nextDraftMeant: true, hasFiles: false }, "next-draft-meant", "next-version"],
    [{ nextDraftMeant: true, fieldsDiffer: true }, "next-draft-meant", "next-version"],
    [{ newVersion: true, reserveDoi: true, hasFiles: false }, "reserving-next-doi", "next-version"],
    [{ newVersion: true, fieldsDiffer: true }, "version-asked-for", "next-version"],
  ];

  test.each(rows)("%j is %s", (situation, expected, action) => {
    const chosen = classify({ ...asPublished, ...situation });
    expect([chosen, CASES[chosen].action]).toEqual([expected, action]);
  });

  test("every case has a row", () => {
    expect(new Set(rows.map(([, name]) => name))).toEqual(new Set(Object.keys(CASES)));
  });
});

describe("whether a record is the one that an input means", () => {
  const rows = [
    [{ foundBy: "name", otherTitle: true, otherFiles: true, otherCreators: true }, "certain"],
    [{ foundBy: "copy", otherTitle: true, otherFiles: true }, "certain"],
    [{ foundBy: "copy", isDeleted: true }, "copy-deleted"],
    [{ foundBy: "paths", isDeleted: true }, "deleted"],
    [{ foundBy: "paths", otherTitle: true }, "same-dataset"],
    [{ foundBy: "paths", otherFiles: true, otherCreators: true }, "same-dataset"],
    [{ foundBy: "paths", otherTitle: true, otherFiles: true }, "title-and-files"],
    [{ foundBy: "key", otherTitle: true, otherFiles: true }, "title-and-files"],
    [{ foundBy: "moved", otherTitle: true, otherCreators: true }, "title-and-creators"],
    [{ foundBy: "paths", otherTitle: true, hasFiles: false }, "same-dataset"],
    [{ foundBy: "paths", otherTitle: true, hasFiles: false, doiAtStake: true }, "title-without-files"],
    [{ foundBy: "moved", otherTitle: true, hasFiles: false }, "title-without-files"],
    [{ foundBy: "key", otherTitle: true, hasFiles: false, doiAtStake: true }, "same-dataset"],
    [{ foundBy: "title", otherFiles: true }, "same-dataset"],
    [{ foundBy: "title", filledFromElsewhere: true }, "same-dataset"],
    [{ foundBy: "title", filledFromElsewhere: true, otherFiles: true }, "filled-from-elsewhere"],
    [{ foundBy: "title", hasAlternative: true }, "several-records"],
    [{ foundBy: "key", hasAlternative: true, wantsOwnRecord: true }, "several-records"],
    [{ foundBy: "key", fitsAnotherInput: true }, "fits-another-input"],
    [{ foundBy: "paths", isShared: true }, "fits-another-input"],
    [{ foundBy: "key", fitsAnotherRecord: true, wantsOwnRecord: true }, "fits-another-record"],
    [{ foundBy: "key", fitsAnotherInput: true, wantsOwnRecord: true }, "own-record-wanted"],
    [{ foundBy: "key", otherTitle: true, otherFiles: true, wantsOwnRecord: true }, "own-record-wanted"],
    [{ foundBy: "key", otherTitle: true, wantsOwnRecord: true }, "same-dataset"],
  ];

  test.each(rows)("%j is %s", (evidence, verdict) => {
    expect(judge({ hasFiles: true, ...evidence })).toBe(verdict);
  });

  test("every case has a row", () => {
    expect(new Set(rows.map(([, name]) => name))).toEqual(new Set(Object.keys(VERDICTS)));
  });
});

function draft(id, second, more) {
  const created = `2024-01-01T00:00:0${second}Z`;
  const usual = { status: "draft", is_published: false, revision_id: 5, files: { count: 1 } };
  return { id, created, updated: created, parent: { id: `concept of ${id}` }, ...usual, ...more };
}
const UNUSED = { files: { count: 0 } };
const PUBLISHED = { status: "published", is_published: true };

test.each([
  ["an older draft", draft("x", 1), true, "older"],
  ["a younger draft", draft("x", 9), true, "younger"],
  ["a draft of the same instant with a lower id", draft("a", 5), true, "older"],
  ["a younger published record", draft("x", 9, PUBLISHED), true, "already-out"],
  ["a younger draft in review", draft("x", 9, { status: "in_review" }), false, "already-out"],
  ["an older unused draft, beside one that was just made", draft("x", 1, UNUSED), true, "older"],
  ["an older unused draft, beside one of an earlier run", draft("x", 1, UNUSED), false, "left-over"],
])("%s is told apart", (_, other, madeHere, rivalry) => {
  expect(rivalryOf(other, draft("own", 5), madeHere)).toBe(rivalry);
});

describe("among records of one title, oldest first", () => {
  const chosen = (...records) => chooseAmong(records).map(({ id }) => id);

  test("an unused draft yields to any other, and else the oldest is taken", () => {
    expect(chosen(draft("left", 1, UNUSED), draft("out", 2, PUBLISHED))).toEqual(["out"]);
    expect(chosen(draft("early", 1, UNUSED), draft("late", 2, UNUSED))).toEqual(["early"]);
  });

  test("a draft beside a published record is ambiguous, unless it is that record's next version", async () => {
    const published = draft("out", 1, { ...PUBLISHED, versions: { index: 1 } });
    expect(chosen(published, draft("other", 2))).toEqual(["out", "other"]);
    const next = draft("next", 2, { ...PUBLISHED, versions: { index: 2 }, parent: published.parent });
    const read = async (id) => [published, next].find((record) => record.id === id);
    expect(chosen(...(await readHits([published, next], read)))).toEqual(["next"]);
  });
});

test.each([
  ["Alzheimer’s disease cohort", 'metadata.title:("disease" AND "cohort")'],
  ["ﬁeld AND R&amp;D", 'metadata.title:("AND")'],
  ["Приливы, Белое море", 'metadata.title:("Белое" AND "море")'],
  ["“Tides”", 'metadata.creators.person_or_org.name:("Observatory")'],
])("the title %s is searched for by words that the server leaves alone", (title, query) => {
  const creators = [{ person_or_org: { type: "organizational", name: "O’Brien Observatory" } }];
  expect(identityQuery({ metadata: { title, creators } })).toBe(query);
});
