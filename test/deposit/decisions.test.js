// The pure decisions of a deposit, with one row for each reason.
import { describe, expect, test } from "vitest";
import { CASES, classify } from "../../src/sdk/deposit/classify.js";
import { rivalryOf } from "../../src/sdk/deposit/duplicates.js";
import { chooseAmong } from "../../src/sdk/deposit/find.js";
import { doubtAbout } from "../../src/sdk/deposit/which-record.js";
import { identityQuery } from "../../src/sdk/endpoints/own-records.js";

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

test.each([
  [{ foundBy: "name", otherTitle: true, otherFiles: true, otherCreators: true }, undefined],
  [{ foundBy: "paths", otherTitle: true }, undefined],
  [{ foundBy: "paths", otherFiles: true, otherCreators: true }, undefined],
  [{ foundBy: "paths", otherTitle: true, otherFiles: true }, "title-and-files"],
  [{ foundBy: "moved", otherTitle: true, otherCreators: true }, "title-and-creators"],
  [{ foundBy: "paths", otherTitle: true, hasFiles: false }, undefined],
  [{ foundBy: "paths", otherTitle: true, hasFiles: false, doiAtStake: true }, "title-without-files"],
  [{ foundBy: "title", otherFiles: true }, undefined],
  [{ foundBy: "title", filledFromElsewhere: true }, undefined],
  [{ foundBy: "title", filledFromElsewhere: true, otherFiles: true }, "filled-from-elsewhere"],
])("the doubt about %j is %s", (evidence, doubt) => {
  expect(doubtAbout({ hasFiles: true, ...evidence })).toBe(doubt);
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

describe("among records of one title", () => {
  const ids = ({ record, unused }) => [record.id, unused.map(({ id }) => id)];

  test("an unused draft yields to any other, and else the oldest is taken", () => {
    expect(ids(chooseAmong([draft("left", 1, UNUSED), draft("out", 2, PUBLISHED)]))).toEqual(["out", ["left"]]);
    expect(ids(chooseAmong([draft("late", 2, UNUSED), draft("early", 1, UNUSED)]))).toEqual(["early", ["late"]]);
  });

  test("a draft beside a published record is ambiguous, unless it is that record's next version", () => {
    const published = draft("out", 1, PUBLISHED);
    expect(() => chooseAmong([published, draft("other", 2)])).toThrow("out, other");
    const next = draft("next", 2, { status: "new_version_draft", parent: published.parent });
    expect(ids(chooseAmong([published, next]))).toEqual(["next", []]);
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
