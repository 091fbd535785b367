import { cpSync, existsSync, rmSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { backlog, byKey } from "../batch/support.js";
import { folder } from "../support/folder.js";
import { freshMachine } from "../support/project.js";
import { eachServer } from "../support/servers.js";
import { eventually } from "../support/wire.js";

const isPublish = ({ path }) => path.endsWith("/actions/publish");

eachServer(
  "repo batch",
  (server) => {
    test("publishes every row after all drafts are complete, and then corrects only the row that is edited", async () => {
      const table = await backlog(server, 3, { filesEach: 3 });
      table.rows[0].title = `Alzheimer’s ﬁeld notes ${table.tag}`;
      const first = await table.batch("--publish");
      const { rows, failed } = first.json;
      expect([first.code, failed]).toEqual([0, 0]);
      expect(rows).toMatchObject([2, 3, 4].map((row) => ({ row, status: "published", outcome: "created" })));
      expect(first.writes.findIndex(isPublish)).toBe(first.writes.length - 3);
      expect(first.requests.filter(({ path }) => path.startsWith("/api/records")).length).toBeLessThanOrEqual(3 * 12);
      expect(table.results()).toEqual(
        rows.map(({ key, id, doi, url }) => ({
          key,
          id,
          doi,
          url,
          status: "published",
          outcome: "created",
          error: "",
        })),
      );

      freshMachine();
      rmSync(table.resultsFile);
      table.rows.reverse();
      const again = await table.batch("--publish");
      expect(byKey(again.json.rows, "id")).toEqual(byKey(rows, "id"));
      expect(again.requests.filter(({ path }) => path.startsWith("/api/records"))).toEqual([]);

      freshMachine();
      table.rows[1].title = `A better title ${table.tag}`;
      table.rows.unshift(table.row("s4"));
      const edited = await table.deposited("--publish");
      expect(byKey(edited, "outcome")).toEqual({ s1: "unchanged", s2: "updated", s3: "unchanged", s4: "created" });
      expect(byKey(edited, "id")).toMatchObject(byKey(rows, "id"));
      await eventually(async () => {
        const titles = (await table.onServer(4)).map(({ metadata }) => metadata.title);
        expect(titles.filter((title) => title.startsWith("Station s2"))).toEqual([]);
      });
    });

    test("reports the mistakes of all rows by row and column, and writes nothing", async () => {
      const table = await backlog(server, 9);
      Object.assign(table.rows[1], { date: "03/04/2024" });
      Object.assign(table.rows[2], { paths: "nowhere" });
      Object.assign(table.rows[3], { type: "datset" });
      Object.assign(table.rows[4], { community: "no-such-community" });
      Object.assign(table.rows[5], { "share.people.nobody-at-all": "edit" });
      Object.assign(table.rows[6], { title: table.rows[0].title });
      Object.assign(table.rows[7], { creators: "" });
      const { code, json, writes } = await table.batch("--publish");
      expect([code, json.error.code, writes]).toEqual([2, "bad_rows", []]);
      expect(json.error.problems.map(({ message }) => message)).toEqual([
        expect.stringMatching(/^Row 3, column "date": .*2024-04-03.*2024-03-04/),
        expect.stringMatching(/^Row 4, column "paths": .*nowhere/),
        expect.stringMatching(/^Row 5, column "type": .*datset/),
        expect.stringMatching(/^Row 6, column "community": .*no-such-community/),
        expect.stringMatching(/^Row 7, column "share.people.nobody-at-all": /),
        expect.stringMatching(/^Row 8: Row 2 has the same title and creators/),
        expect.stringMatching(/^Row 9, column "creators": /),
      ]);
      expect(json.error.problems[0]).toMatchObject({ file: "records.csv", line: 3, column: 4 });
      expect(existsSync(table.resultsFile)).toBe(false);
    });

    test("two machines that start together publish each row once", async () => {
      const table = await backlog(server, 3);
      table.save();
      const copy = path.join(folder(), "copy");
      cpSync(table.dir, copy, { recursive: true });
      const run = (dir) =>
        server.client({ stateDir: folder() }).batch({
          table: path.join(dir, "records.csv"),
          meta: path.join(dir, "shared.yaml"),
          publish: true,
        });
      const [here, there] = await Promise.all([run(table.dir), run(copy)]);
      const made = [...here.rows, ...there.rows].filter(({ outcome }) => outcome === "created");
      expect(made.map(({ key }) => key).sort()).toEqual(["s1", "s2", "s3"]);
      // The index shows a record as a draft for up to a second after it was published.
      await eventually(async () => {
        expect((await table.onServer(3)).map(({ status }) => status)).toEqual(Array(3).fill("published"));
      });
    });
  },
  { ports: ["disk"] },
);
