import { existsSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { repo } from "../support/cli.js";
import { folder, writeFiles } from "../support/folder.js";
import { freshMachine } from "../support/project.js";
import { gatewayError } from "../support/proxy.js";
import { practiceServer, uniqueTitle } from "../support/servers.js";
import { backlog, byKey } from "./support.js";

const server = practiceServer();
const sandbox = practiceServer();
const errorCodes = ({ json }) => json.rows.map(({ error }) => error?.code);

describe("running a table", () => {
  test("a dry run prints a line for each row and the totals, and writes nothing", async () => {
    const table = await backlog(server, 2);
    table.save();
    const { stdout, writes } = await table.run(["batch", "records.csv", "-m", "shared.yaml", "--publish", "--dry-run"]);
    expect(stdout.split("\n")).toEqual([
      `2  s1  create, upload 1 file (17 B), publish  Station s1 ${table.tag}`,
      `3  s2  create, upload 1 file (17 B), publish  Station s2 ${table.tag}`,
      "2 rows: 2 new. 2 files to upload (34 B). 2 to be published.",
      "",
    ]);
    expect([writes, existsSync(table.resultsFile)]).toEqual([[], false]);
  });

  test("a terminal asks once, before the first write", async () => {
    const table = await backlog(server, 2);
    table.save();
    const answer = (stdin) =>
      table.run(["batch", "records.csv", "-m", "shared.yaml", "--publish"], { tty: true, stdin });
    const declined = await answer("n\n");
    expect([declined.code, declined.writes]).toEqual([2, []]);
    const agreed = await answer("y\n");
    expect(agreed.stderr.match(/Go on\?/g)).toHaveLength(1);
    expect(agreed.stderr).toContain("2 rows: 2 created. Now 2 published.");
  });

  test("a row that fails does not stop the others, and the next run completes it", async () => {
    const table = await backlog(server, 3);
    writeFiles(table.dir, { "s2/refused.csv": "x" });
    const refusal = { status: 403, body: { status: 403, message: "Permission denied." } };
    table.proxy.rule = ({ path }) => path.includes("/refused.csv/content") && { answer: refusal };
    const { code, json } = await table.batch("--publish");
    expect([code, json.failed]).toEqual([3, 1]);
    const [, line] = table.results();
    expect(table.results().map(({ outcome }) => outcome)).toEqual(["created", "failed", "created"]);
    expect(line).toMatchObject({ id: json.rows[1].error.id, status: "draft", error: expect.stringMatching(/./) });

    table.proxy.rule = undefined;
    const [, completed] = await table.deposited("--publish");
    expect(completed).toMatchObject({ id: line.id, status: "published" });
    expect(table.results()[1].error).toBe("");
  });

  test("--submit sends each row to its community", async () => {
    const table = await backlog(server, 2);
    const rows = await table.deposited("--submit", "--set", "community=open-science");
    expect(rows.map(({ status }) => status)).toEqual(["in_review", "in_review"]);
    expect(table.proxy.requests.filter(({ path }) => path === "/api/communities/open-science")).toHaveLength(1);
  });

  test("a mistake that all rows share is reported once", async () => {
    const table = await backlog(server, 8);
    writeFiles(table.dir, { "shared.yaml": "type: dataset\npublisher: Us\ncolour: blue\n" });
    for (const row of table.rows) row.date = "soon";
    const { problems } = (await table.batch()).json.error;
    expect(problems.map(({ file, line }) => `${file}:${line}`).sort()).toEqual(["records.csv:2", "shared.yaml:3"]);
    expect(problems.map(({ message }) => message)).toContainEqual(
      expect.stringMatching(/^Rows 2, 3, 4, 5, 6 and 3 more/),
    );
  });

  test("the results stay out of a row that names the table's own folder, and other results stay in", async () => {
    const table = await backlog(server, 1);
    table.rows[0].paths = ".";
    writeFiles(table.dir, { "s1/records.results.csv": "data", "model.results.csv": "data" });
    await table.deposited("--publish");
    const [{ outcome, files }] = await table.deposited("--publish");
    expect(outcome).toBe("unchanged");
    const results = files.map(({ key }) => key).filter((key) => key.includes("results"));
    expect(results).toEqual(["model.results.csv", "s1/records.results.csv"]);
  });

  test("when the line stays down, the remaining rows are put off", async () => {
    const table = await backlog(server, 14);
    table.proxy.rule = ({ method }) => method === "POST" && { answer: gatewayError(503) };
    table.save();
    const options = { table: path.join(table.dir, "records.csv"), meta: path.join(table.dir, "shared.yaml") };
    const { rows, failed } = await server
      .client({ url: table.proxy.url, retryDelaysMs: [], retryForMs: 0 })
      .batch(options);
    expect([failed, rows.at(-1).error.code]).toEqual([14, "row_put_off"]);
  });

  test("a program can pass the rows themselves", async () => {
    const rows = [{ key: "only", title: uniqueTitle(), paths: folder({ "a.csv": "1" }) }];
    const options = { rows, meta: { type: "dataset", creators: ["Carberry, Josiah"], publisher: "Us" } };
    const first = await server.client().batch(options);
    expect(first.rows).toMatchObject([{ row: 1, key: "only", outcome: "created" }]);
    expect((await server.client().batch(options)).rows).toMatchObject([{ id: first.rows[0].id, outcome: "unchanged" }]);
  });

  test("--template does not replace a file", async () => {
    const cwd = folder();
    expect((await repo(["batch", "--template", "new.csv"], { cwd })).code).toBe(0);
    expect(readFileSync(path.join(cwd, "new.csv"), "utf8")).toBe((await repo(["batch", "--template"])).stdout);
    expect((await repo(["batch", "--template", "new.csv"], { cwd })).stderr).toContain("exists already");
  });
});

describe("which record a row goes to", () => {
  test("rows with one title and their own keys are told apart by their files, with nothing else to go by", async () => {
    const table = await backlog(server, 3);
    for (const row of table.rows) Object.assign(row, { key: `=${row.paths}`, title: `Readings ${table.tag}` });
    const ids = byKey(await table.deposited("--publish"), "id");
    expect(new Set(Object.values(ids)).size).toBe(3);
    expect(table.results()[0].key).toBe("'=s1");

    freshMachine();
    rmSync(table.resultsFile);
    table.rows.reverse().push(table.row("s4", { key: "new", title: `Readings ${table.tag}` }));
    const rows = await table.deposited("--publish");
    expect(byKey(rows, "id")).toMatchObject(ids);
    await table.onServer(4);
  });

  test("this machine remembers it when the results file is lost", async () => {
    const table = await backlog(server, 1);
    const [{ id }] = await table.deposited();
    rmSync(table.resultsFile);
    table.rows[0].title = `Retitled ${table.tag}`;
    expect(await table.deposited()).toMatchObject([{ id, outcome: "updated" }]);
  });

  test("a renamed folder keeps its record, and a row that is taken out keeps its line", async () => {
    const table = await backlog(server, 2);
    const [first, second] = await table.deposited("--publish");
    renameSync(path.join(table.dir, "s1"), path.join(table.dir, "north"));
    table.rows = [{ ...table.rows[0], paths: "north", version: "1.0" }];
    expect(await table.deposited("--publish")).toMatchObject([{ concept_id: first.concept_id }]);
    expect(table.results()).toMatchObject([{ key: "north" }, { id: second.id, outcome: "not in the table" }]);
  });

  test("a key that is used again for another dataset changes no record, until the row says what it is", async () => {
    const table = await backlog(server, 1);
    table.rows[0].key = "1";
    const [{ id }] = await table.deposited("--publish");
    table.rows = [table.row("other", { key: "1" }), table.row("s2", { key: "2" })];
    const refused = await table.batch("--publish");
    expect([refused.code, errorCodes(refused)]).toEqual([5, ["row_differs", undefined]]);
    expect(refused.writes.filter(({ path }) => path.includes(id))).toEqual([]);

    table.rows[0].record = "new";
    const [created] = await table.deposited("--publish");
    expect(created.outcome).toBe("created");
    expect((await table.deposited("--publish"))[0]).toMatchObject({ id: created.id, outcome: "unchanged" });
  });

  test("a published record with the same title but other content is left alone", async () => {
    const table = await backlog(server, 1);
    await table.deposited("--publish");
    freshMachine();
    rmSync(table.resultsFile);
    writeFiles(table.dir, { "s1/part-1.csv": "other readings" });
    const { code, writes } = await table.batch("--publish");
    expect([code, writes]).toEqual([5, []]);
  });

  test("a new title on a row with neither key nor files makes no second record", async () => {
    const table = await backlog(server, 1);
    Object.assign(table.rows[0], { paths: "", metadata_only: "yes" });
    await table.deposited("--publish");
    table.rows[0].title = `Retitled ${table.tag}`;
    expect(errorCodes(await table.batch("--publish"))).toEqual(["row_differs"]);
  });

  test("two rows may not name one record", async () => {
    const table = await backlog(server, 2);
    const [{ id, doi }] = await table.deposited("--publish");
    [table.rows[0].record, table.rows[1].record] = [id, doi];
    expect((await table.batch()).json.error.problems).toMatchObject([
      { message: expect.stringMatching(/^Row 3.*Row 2 .*same record/) },
    ]);
  });

  test("the results of a trial on another server are set aside, and taken up again there", async () => {
    const table = await backlog(server, 1);
    table.save();
    const args = ["batch", "records.csv", "-m", "shared.yaml", "--json"];
    const tried = (await table.run(args, { server: sandbox })).json.rows[0];
    const [real] = await table.deposited();
    expect(table.results()).toMatchObject([{ id: real.id, outcome: "created" }]);

    freshMachine();
    table.rows[0].title = `Retitled ${table.tag}`;
    table.save();
    expect((await table.run(args, { server: sandbox })).json.rows).toMatchObject([{ id: tried.id }]);
    const aside = readdirSync(table.dir).filter((name) => /^records\.results\..+\.csv$/.test(name));
    expect(aside.map((name) => readFileSync(path.join(table.dir, name), "utf8"))).toEqual([
      expect.stringContaining(real.id),
    ]);
  });
});
