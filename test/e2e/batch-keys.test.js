// Whatever is done to a table, no dataset becomes a version of another, and none is published twice.
import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { backlog, byKey } from "../batch/support.js";
import { writeFiles } from "../support/folder.js";
import { freshMachine } from "../support/project.js";
import { eachServer } from "../support/servers.js";
import { wire } from "../support/wire.js";

const errorCodes = ({ json }) => json.rows.map(({ error }) => error?.code);

function number(table) {
  for (const [index, row] of table.rows.entries()) row.key = String(index + 1);
}

function editResults(table, edit) {
  writeFileSync(table.resultsFile, edit(readFileSync(table.resultsFile, "utf8")));
}

/** Each of these makes a table's rows harder to tell apart. */
const LIKENESSES = {
  "restricted files": (table) => table.rows.map((row) => Object.assign(row, { "access.files": "restricted" })),
  "one licence file": (table) => table.rows.map((row) => writeFiles(table.dir, { [`${row.paths}/LICENSE`]: "MIT" })),
  "one title": (table) => table.rows.map((row) => Object.assign(row, { title: `Readings ${table.tag}` })),
};

eachServer(
  "the rows of a table",
  (server) => {
    test.each([
      ["restricted files", "--publish"],
      ["one licence file", "--publish"],
      ["one title", "--publish"],
      ["one title", "--reserve-doi"],
    ])("with %s and %s change nothing when their keys shift", async (likeness, flag) => {
      const table = await backlog(server, 2);
      const prepare = () => [LIKENESSES[likeness](table), number(table)];
      prepare();
      const ids = byKey(await table.deposited(flag), "id");
      table.rows.unshift(table.row("inserted"));
      prepare();
      const expectRefused = async () => {
        const shifted = await table.batch(flag, "--prune");
        expect([shifted.code, errorCodes(shifted), shifted.writes]).toEqual([5, Array(3).fill("row_differs"), []]);
      };
      await expectRefused();
      freshMachine();
      await expectRefused();
      // Results files of format 1 have no paths.
      editResults(table, (text) => text.replace(/,[^,\n]*$/gm, ""));
      await expectRefused();

      table.rows.push(table.rows.shift());
      number(table);
      const mended = await table.deposited(flag);
      expect(byKey(mended, "outcome")).toEqual({ 1: "unchanged", 2: "unchanged", 3: "created" });
      expect(byKey(mended, "id")).toMatchObject(ids);
    });

    test("with one title are told apart by their paths, when the keys shift and all files change", async () => {
      const table = await backlog(server, 2);
      LIKENESSES["one title"](table);
      number(table);
      await table.deposited("--publish");
      freshMachine();
      table.rows.reverse();
      number(table);
      writeFiles(table.dir, { "s1/part-1.csv": "later readings", "s2/part-1.csv": "other later readings" });
      const swapped = await table.batch("--publish");
      expect([errorCodes(swapped), swapped.writes]).toEqual([["row_differs", "row_differs"], []]);
    });

    test("get one record for `new`, without the results file and with restricted files", async () => {
      const table = await backlog(server, 1);
      Object.assign(table.rows[0], { record: "new", "access.files": "restricted" });
      const [{ id }] = await table.deposited("--publish");
      freshMachine();
      rmSync(table.resultsFile);
      expect(await table.deposited("--publish")).toMatchObject([{ id, outcome: "unchanged" }]);
    });

    test.each([
      ["gain a key", "this", (table) => number(table)],
      ["gain a key", "another", (table) => number(table)],
      ["move to another table", "this", () => "renamed.csv"],
      ["move to another table", "another", () => "renamed.csv"],
    ])("keep their records when they %s and a title is corrected on %s machine", async (_, machine, change) => {
      const table = await backlog(server, 2);
      const [first, second] = await table.deposited("--publish");
      if (machine === "another") freshMachine();
      else rmSync(table.resultsFile);
      table.rows[0].title = `Corrected ${table.tag}`;
      const name = change(table) ?? "records.csv";
      table.save();
      renameSync(path.join(table.dir, "records.csv"), path.join(table.dir, name));
      expect((await table.run(["batch", name, "-m", "shared.yaml", "--publish", "--json"])).json.rows).toMatchObject([
        { id: first.id, outcome: "updated" },
        { id: second.id, outcome: "unchanged" },
      ]);
    });

    describe("that share a title, on a new machine with no results file,", () => {
      /** Deposits two drafts, and then damages the files that `damaged` names for each, without changing their size. */
      async function damagedTwins(damaged) {
        const table = await backlog(server, 2, { filesEach: 2 });
        LIKENESSES["one title"](table);
        number(table);
        const drafts = await table.deposited();
        const api = wire(server);
        for (const [index, { id }] of drafts.entries()) {
          const draft = await api.read(`/api/records/${id}/draft`);
          for (const key of damaged[index]) {
            const { size, links } = await api.read(`${draft.links.files}/${key}`);
            await api.delete(links.self);
            await api.upload(draft, key, String(index).repeat(size));
          }
        }
        await table.onServer(2);
        freshMachine();
        rmSync(table.resultsFile);
        table.rows.reverse();
        return { table, ids: byKey(drafts, "id") };
      }

      test.each([
        ["one file of each is damaged", [["part-1.csv"], ["part-2.csv"]]],
        ["every file of one is damaged", [["part-1.csv", "part-2.csv"], []]],
      ])("find and mend their own drafts when %s", async (_, damaged) => {
        const { table, ids } = await damagedTwins(damaged);
        expect(byKey(await table.deposited("--publish"), "id")).toEqual(ids);
        const content = await wire(server).download(`/api/records/${ids[1]}/files/part-1.csv/content`);
        expect(String(content)).toBe(`${table.tag} s1 1`);
      });

      test("change nothing when no file tells their drafts apart", async () => {
        const { table } = await damagedTwins(Array(2).fill(["part-1.csv", "part-2.csv"]));
        const run = await table.batch("--publish");
        expect([run.code, errorCodes(run), run.writes]).toEqual([5, ["row_ambiguous", "row_ambiguous"], []]);
      });
    });

    test("are not deposited by a results file that has a key twice, or that local state contradicts", async () => {
      const table = await backlog(server, 2);
      [table.rows[0].key, table.rows[1].key] = ["1.1", "1.10"];
      const [first, second] = await table.deposited();
      const written = readFileSync(table.resultsFile, "utf8");
      editResults(table, (text) => text.replace("\n1.10,", "\n1.1,"));
      const repeated = await table.batch("--publish");
      expect([repeated.code, repeated.json.error.code, repeated.writes]).toEqual([2, "unreadable_results", []]);

      editResults(table, () => written.replaceAll(first.id, second.id));
      const contradicted = await table.batch("--publish");
      expect([contradicted.code, errorCodes(contradicted)[0], contradicted.writes]).toEqual([5, "row_ambiguous", []]);
    });

    test("are not published as public where a folder's own record file restricts them", async () => {
      const table = await backlog(server, 2);
      writeFiles(table.dir, { "s2/record.yaml": "access:\n  files: restricted\n" });
      const { code, json, writes } = await table.batch("--publish");
      expect([code, writes]).toEqual([2, []]);
      expect(json.error.problems).toMatchObject([
        { message: expect.stringMatching(/^Row 3.*s2.record\.yaml restricts/) },
      ]);
      table.rows[1]["access.files"] = "restricted";
      expect(await table.deposited()).toHaveLength(2);
    });

    test("never show the token of a secret link that names a record", async () => {
      const table = await backlog(server, 1);
      const [{ id }] = await table.deposited();
      const { token } = await server.client().links.create(id, { permission: "edit" });
      table.rows = [{ record: `${table.proxy.url}/uploads/${id}?token=${token}`, version: "2" }];
      const { code, stdout, stderr } = await table.batch();
      expect([code, token.length > 10]).toEqual([0, true]);
      expect(stdout + stderr + readFileSync(table.resultsFile, "utf8")).not.toContain(token);
    });

    test("report only a batch's own kinds of event to a program", async () => {
      const table = await backlog(server, 2);
      table.save();
      const types = new Set();
      const files = { table: path.join(table.dir, "records.csv"), meta: path.join(table.dir, "shared.yaml") };
      await server.client().batch({ ...files, onEvent: ({ type }) => types.add(type) });
      expect([...types].sort()).toEqual(["advanced", "phase", "row", "transfer"]);
    });

    test("take at most thirteen requests each", async () => {
      const table = await backlog(server, 8, { filesEach: 3 });
      const { code, requests } = await table.batch("--publish");
      expect(code).toBe(0);
      expect(requests.length).toBeLessThanOrEqual(8 * 13);
    });
  },
  { ports: ["disk"] },
);
