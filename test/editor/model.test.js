import { spawnSync } from "node:child_process";
import { hostname } from "node:os";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { PROBLEM_MESSAGES } from "../../src/sdk/metadata/messages.js";
import { StateStore } from "../../src/sdk/state/store.js";
import { STOCK_FORM_FIELDS } from "../../src/tui/editor/model/form-fields.js";
import { itemOf, valuesOf } from "../../src/tui/editor/model/item-values.js";
import { moved, withValue } from "../../src/tui/editor/model/paths.js";
import { joinProblems, sectionOf } from "../../src/tui/editor/model/problems.js";
import { Recovery, unsavedOf } from "../../src/tui/editor/model/recovery.js";
import { initialState, isDirty, reduce } from "../../src/tui/editor/model/state.js";
import { typedPaths } from "../../src/tui/editor/model/typed-paths.js";
import { changedFields, edited, merge } from "../../src/tui/editor/model/work.js";
import english from "../../src/tui/locales/en_US/editor.json";
import { folder } from "../support/folder.js";

const work = (metadata, more) => ({ metadata, ...more });
const fieldsOf = (name) => STOCK_FORM_FIELDS.find((field) => field.name === name).item.fields;

describe("paths", () => {
  test("an emptied value takes its emptied parents along, and shares the rest", () => {
    const before = { metadata: { creators: [{ a: 1 }] }, custom_fields: { "journal:journal": { title: "J" } } };
    const after = withValue(before, "custom_fields.journal:journal.title", "");
    expect(after).toEqual({ metadata: { creators: [{ a: 1 }] } });
    expect(after.metadata).toBe(before.metadata);
  });

  test("false and 0 are values", () => {
    expect(withValue({}, "files", { enabled: false, count: 0 })).toEqual({ files: { enabled: false, count: 0 } });
  });

  test("an item moves in both directions", () => {
    expect(moved([..."abcd"], 0, 2).join("")).toBe("bcad");
    expect(moved([..."abcd"], 3, 1).join("")).toBe("adbc");
  });
});

describe("merging", () => {
  const value = fc.constantFrom(undefined, "a", "b", "c");
  const anyWork = fc.record({ title: value, version: value, publisher: value }).map((metadata) => work(metadata));

  test("no change of either side is lost without being named as a clash", () => {
    const property = fc.property(anyWork, anyWork, anyWork, (base, mine, theirs) => {
      const merged = merge(base, mine, theirs);
      for (const key of ["title", "version", "publisher"]) {
        const [was, my, their] = [base, mine, theirs].map(({ metadata }) => metadata[key]);
        expect(merged.work.metadata[key]).toBe(my === was ? their : my);
        expect(merged.conflicts.includes(`metadata.${key}`)).toBe(my !== was && their !== was && my !== their);
        expect(merged.taken.includes(`metadata.${key}`)).toBe(my === was && their !== was);
      }
    });
    fc.assert(property, { seed: 7, numRuns: 300 });
  });

  test("access conflicts as a whole", () => {
    const access = (record, files) => work({}, { access: { record, files } });
    const embargoed = work({}, { access: { record: "public", files: "restricted", embargo: { active: true } } });
    expect(merge(access("public", "restricted"), access("public", "public"), embargoed).conflicts).toEqual(["access"]);
  });
});

describe("the reducer", () => {
  const start = initialState({ work: work({ title: "First", version: "1" }) }, true);
  const edit = (state, path, value, from) =>
    reduce(state, { type: "edited", work: edited(state.work, path, value), from });

  test("a change that is taken back leaves nothing to save", () => {
    const changed = edit(start, "metadata.title", "Second");
    expect(isDirty(changed)).toBe(true);
    expect(isDirty(edit(changed, "metadata.title", "First"))).toBe(false);
  });

  test("a run of typing is undone as one step", () => {
    const typed = ["2", "2.", "2.1"].reduce((state, text) => edit(state, "metadata.version", text, start.work), start);
    expect(reduce(typed, { type: "undone" })).toMatchObject({ work: start.work, history: [] });
  });

  test("a dropped value stays, with its error, until the field is changed", () => {
    const sent = edit(edit(start, "metadata.title", "x"), "metadata.version", " 2 ");
    const problems = [{ field: "metadata.title", message: "Too short.", severity: "error" }];
    const stored = { work: work({ version: "2" }), problems };
    const saved = reduce(sent, { type: "saved", sent: sent.work, stored, dropped: ["metadata.title"] });
    expect(saved.work.metadata).toEqual({ title: "x", version: "2" });
    expect(changedFields(saved.base, saved.work)).toEqual(["metadata.title"]);
    expect(edit(saved, "metadata.version", "3").reported).toEqual(problems);
    expect(edit(saved, "metadata.title", "xyz").reported).toEqual([]);
  });

  test("undo never takes back someone else's change", () => {
    const theirs = work({ title: "Theirs", version: "1" });
    const rebased = reduce(edit(start, "metadata.title", "Mine"), {
      type: "rebased",
      stored: { work: theirs },
      work: theirs,
    });
    expect(reduce(rebased, { type: "undone" }).work).toEqual(theirs);
  });

  test("a fresh listing keeps the uploads that are under way", () => {
    const queued = reduce(start, { type: "filesQueued", files: [{ key: "é".normalize("NFD"), size: 9 }] });
    const listed = reduce(queued, { type: "filesListed", files: [{ key: "é", size: 0, status: "pending" }] });
    expect(listed.files).toMatchObject([{ size: 9, status: "waiting" }]);
  });
});

describe("problems", () => {
  test.each([
    ["metadata.creators.2.person_or_org.family_name", "people"],
    ["metadata.locations", "details"],
    ["custom_fields.dwc:genus", "venue"],
    ["files.enabled", "files"],
    ["pids.doi", "doi"],
    ["metadata", "actions"],
    ["", "actions"],
  ])("%j is shown in %s", (field, section) => expect(sectionOf(field)).toBe(section));

  test("the server's echo of a fault that was found here is left out", () => {
    const problem = (field, message) => ({ field, message, severity: "error" });
    const joined = joinProblems(
      [problem("metadata.title", "own")],
      [problem("metadata.title", "echo"), problem("metadata.version", "news")],
    );
    expect(joined.map(({ message }) => message)).toEqual(["own", "news"]);
  });

  test("the catalogue words only codes that exist, and only with their parameters", () => {
    const own = ["onLine", "inItem", "dropped", "dropped_earlier"];
    const namesIn = (text) => [...text.matchAll(/{{(\w+)/g)].map(([, name]) => name).filter((name) => name !== "count");
    for (const [key, text] of Object.entries(english.problem).filter(([name]) => !own.includes(name))) {
      const original = PROBLEM_MESSAGES[key.replace(/_(one|other)$/, "")];
      expect(original, key).toBeDefined();
      expect(namesIn(original), key).toEqual(expect.arrayContaining(namesIn(text)));
    }
  });
});

describe("an item's form", () => {
  const person = {
    person_or_org: {
      type: "personal",
      family_name: " Carberry",
      identifiers: [
        { scheme: "local", identifier: "7" },
        { scheme: "orcid", identifier: "0000-0002-1825-0097" },
      ],
    },
    unknown: { kept: true },
  };
  const fields = fieldsOf("creators");

  test("gives back the very same item if nothing is changed", () => {
    expect(itemOf(fields, person, valuesOf(fields, person))).toBe(person);
  });

  test("drops a person's own fields from an organisation, and keeps what it does not show", () => {
    const values = {
      ...valuesOf(fields, person),
      partyType: "organizational",
      name: "CERN",
      ror: "https://ror.org/01ggx4157",
    };
    expect(itemOf(fields, person, values)).toEqual({
      person_or_org: {
        type: "organizational",
        name: "CERN",
        identifiers: [
          { scheme: "local", identifier: "7" },
          { scheme: "ror", identifier: "01ggx4157" },
        ],
      },
      unknown: { kept: true },
    });
  });

  test("lets the scheme follow the identifier", () => {
    const identifiers = fieldsOf("identifiers");
    const doi = { scheme: "doi", identifier: "10.1234/abc" };
    const values = { ...valuesOf(identifiers, doi), identifier: "https://example.org/a" };
    expect(itemOf(identifiers, doi, values)).toEqual({ scheme: "url", identifier: "https://example.org/a" });
  });

  test("takes coordinates with the latitude first", () => {
    expect(itemOf(fieldsOf("locations"), {}, { coordinates: "53.5, 8.1" })).toEqual({
      geometry: { type: "Point", coordinates: [8.1, 53.5] },
    });
  });
});

test.each([
  ["/a/with space.csv", ["/a/with space.csv"]],
  ["'/a/b c' /d\\ e \"/f g\" ", ["/a/b c", "/d e", "/f g"]],
  ["file:///a/b%20c\nfile:///d", ["/a/b c", "/d"]],
  ["'/it'\\''s'", ["/it's"]],
])("the dropped text %j names its paths", (typed, paths) => {
  expect(typedPaths(typed, (path) => path === "/a/with space.csv")).toEqual(paths);
});

describe("recovery", () => {
  const clean = initialState({ work: work({}) }, false);
  const titled = (title) => unsavedOf({ ...clean, work: work({ title }) }, new Map());

  function stateFolder() {
    const store = new StateStore(folder(), "server", () => {});
    const editor = (...subject) => new Recovery(store, subject, expect.unreachable);
    const found = async (...subject) =>
      (await editor(...subject).leftOvers()).map(({ unsaved, inUse }) => [unsaved.work.metadata.title, inUse]).sort();
    return { store, editor, found };
  }

  function keep(recovery, subject, unsaved) {
    recovery.keep(() => ({ subject, unsaved }));
    return recovery.flush();
  }

  test("unsaved work follows a new draft to its id, and goes once it is saved", async () => {
    const { editor, found } = stateFolder();
    const recovery = editor("new");
    await keep(recovery, ["new"], titled("Kept"));
    await keep(recovery, ["record", "1"], titled("Kept"));
    expect([await found("new"), await found("record", "1")]).toEqual([[], [["Kept", true]]]);
    await keep(recovery, ["record", "1"], unsavedOf(clean, new Map()));
    expect(await found("record", "1")).toEqual([]);
  });

  test("each new draft has its own slot, which is in use until its editor closes", async () => {
    const { editor, found } = stateFolder();
    const [first, second] = [editor("new"), editor("new")];
    await keep(first, ["new"], titled("First"));
    await keep(second, ["new"], titled("Second"));
    await first.close();
    expect(await found("new")).toEqual([
      ["First", false],
      ["Second", true],
    ]);
  });

  test("work is offered if its editor was killed, or if the first release kept it", async () => {
    const { store, found } = stateFolder();
    await store.write("unsaved", ["new"], titled("Old"));
    const editor = { host: hostname(), pid: spawnSync("true").pid };
    await store.write("unsaved", ["record", "1"], { ...titled("Killed"), editor });
    expect([await found("new"), await found("record", "1")]).toEqual([[["Old", false]], [["Killed", false]]]);
  });
});
