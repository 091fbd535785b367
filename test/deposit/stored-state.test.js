// State files as format 1 has them. Every later release must read these very bytes, under these very names.
import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { createClient } from "../../src/sdk/client.js";
import { readBookmark } from "../../src/sdk/deposit/bookmarks.js";
import { fieldDigests, readApplied } from "../../src/sdk/deposit/memory.js";
import { droppedFrom } from "../../src/sdk/state/dropped-fields.js";
import { folder } from "../support/folder.js";

const APPLIED = "applied/b40def2f2c9685481c059c5824b95593.json";
const TITLE = "r5y_RupigGcQblY_JbxWy3";

function open(files) {
  const notices = [];
  const stateDir = folder(files);
  const { session } = createClient({
    url: "https://data.example.org",
    stateDir,
    onNotice: ({ code }) => notices.push(code),
  });
  return { session, notices, stateDir };
}

test("a deposit's state of format 1 is read whole", async () => {
  const applied = {
    id: "aaaaa-11111",
    draft: true,
    fields: { "metadata.title": TITLE },
    dropped: [],
    links: ["Reviewers"],
  };
  const bookmark = { id: "aaaaa-11111", conceptId: "bbbbb-22222", at: 1, title: TITLE, files: "x" };
  const dropped = [{ field: "metadata.version", message: "Not a valid string." }];
  const stored = (data) => JSON.stringify({ format: 1, data });
  const { session } = open({
    [APPLIED]: stored(applied),
    "dropped/2f5e445a75bc9d02356a83da1d927194.json": stored(dropped),
    "deposits/8db247d620e9b61a078d52673f1a7e95.json": stored(bookmark),
  });
  expect(await readApplied(session, "bbbbb-22222")).toEqual(applied);
  expect(await droppedFrom(session, "aaaaa-11111")).toMatchObject(dropped);
  expect(await readBookmark(session, "1", { places: { data: ["/data"], meta: [] } })).toEqual(bookmark);
  expect(fieldDigests({ metadata: { title: "Tides" } })).toEqual(applied.fields);
});

test("a damaged file is reported and taken for none", async () => {
  const { session, notices } = open({ [APPLIED]: '{"format":1,"da' });
  expect([await readApplied(session, "bbbbb-22222"), notices]).toEqual([undefined, ["state_damaged"]]);
});

test("a file from a newer release stops the run, and stays as it is", async () => {
  const { session, stateDir } = open({ [APPLIED]: '{"format":2,"data":null}' });
  await expect(readApplied(session, "bbbbb-22222")).rejects.toMatchObject({ code: "state_too_new" });
  expect(readFileSync(path.join(stateDir, APPLIED), "utf8")).toBe('{"format":2,"data":null}');
});
