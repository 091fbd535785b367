import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { repo } from "../support/cli.js";
import { folder } from "../support/folder.js";
import { fixtureText } from "./support.js";

const VALID = "title: Tide gauges\ntype: dataset\ncreators: Lee, Ann\npublisher: Coast\ndate: 2024\n";
const read = (...parts) => readFileSync(path.join(...parts), "utf8");

describe("repo check", () => {
  test("says which file it took, and prints the body that would be sent", async () => {
    const cwd = folder({ "record.yaml": VALID, "CITATION.cff": fixtureText("CITATION.cff") });
    const { code, json, stderr } = await repo(["check", "--json", "--set", "version=2.10"], { cwd });
    expect([code, stderr]).toEqual([0, "Taking the metadata from record.yaml.\n"]);
    expect(json).toMatchObject({
      valid: true,
      problems: [],
      record: { metadata: { title: "Tide gauges", version: "2.10" } },
    });
  });

  test("exits with 2 on a problem, and annotates it in GitHub Actions", async () => {
    const cwd = folder({ "a.yaml": VALID.replace("2024", "2024-13") });
    const message = '"2024-13" is not in the calendar. Check the month and the day.';
    const { code, json, stderr } = await repo(["check", "a.yaml", "--json"], { cwd, env: { GITHUB_ACTIONS: "true" } });
    expect(code).toBe(2);
    expect(json.problems).toEqual([
      { field: "metadata.publication_date", message, severity: "error", file: "a.yaml", line: 5, column: 1 },
    ]);
    expect(stderr).toContain(`::error file=a.yaml,line=5,col=1,title=metadata.publication_date::${message}`);
  });

  test("a syntax error is a problem with a line, and a missing file is an error", async () => {
    const cwd = folder({ "a.yaml": "type: dataset\ntitle: a: b\n" });
    expect((await repo(["check", "--meta", "a.yaml", "--json"], { cwd })).json).toMatchObject({
      valid: false,
      problems: [{ line: 2 }],
    });
    expect(await repo(["check", "--json"], { cwd })).toMatchObject({
      code: 2,
      json: { error: { code: "no_metadata" } },
    });
  });

  test("asks the server only where the command line says so", async () => {
    const cwd = folder({ "record.yaml": VALID.replace("dataset", "datset") });
    const offline = await repo(["check", "--verbose"], { cwd, env: { INVENIO_URL: "http://127.0.0.1:9" } });
    expect([offline.code, offline.stdout]).toEqual([0, "The metadata is valid: 1 warning.\n"]);
    expect(offline.stderr).not.toContain("GET");
    expect((await repo(["check", "--strict"], { cwd })).code).toBe(2);
    expect((await repo(["check", "--practice", "--offline"], { cwd })).code).toBe(0);
    const online = await repo(["check", "--practice"], { cwd });
    expect(online.code).toBe(2);
    expect(online.stderr).toContain(
      'record.yaml:2:1: error: metadata.resource_type: The server has no resource type "datset". Did you mean "dataset"?',
    );
  });
});

describe("repo check with several records", () => {
  const BROKEN = VALID.replace("2024", "2024-13");

  test("checks every folder, and names one that has no record file", async () => {
    const cwd = folder({ "a/record.yaml": VALID, "b/record.yaml": BROKEN, "c/data.csv": "", "record.yaml": VALID });
    const { code, stdout } = await repo(["check", "a", "b", "c"], { cwd });
    expect([code, stdout]).toEqual([2, "a is valid.\nb is not valid: 1 error.\nc is not valid: 1 error.\n"]);
    expect((await repo(["check", "a", "b", "--json"], { cwd })).json).toMatchObject({
      valid: false,
      record: { metadata: { title: "Tide gauges" } },
      problems: [{ file: path.join("b", "record.yaml"), line: 5 }],
      results: [
        { path: "a", valid: true },
        { path: "b", valid: false },
      ],
    });
  });

  test("points from layered whole records to --each, which checks them one by one", async () => {
    const cwd = folder({ "a.yaml": BROKEN, "b.yaml": VALID, "extra.yaml": "version: 2" });
    const layered = await repo(["check", "a.yaml", "b.yaml", "--strict"], { cwd });
    expect([layered.code, layered.stderr]).toEqual([2, expect.stringContaining("add --each")]);
    expect((await repo(["check", "b.yaml", "extra.yaml"], { cwd })).stderr).toBe("");
    const { code, json } = await repo(["check", "--each", "a.yaml", "gone.yaml", "b.yaml", "--json"], { cwd });
    expect([code, ...json.results.map(({ valid }) => valid)]).toEqual([2, false, false, true]);
  });
});

test.each(["CITATION.cff", "codemeta.json", "datacite.json"])(
  "a good %s has only notes, which --strict passes",
  async (name) => {
    const cwd = folder({ [name]: fixtureText(name) });
    const { code, json, stderr } = await repo(["check", "--strict", "--json"], {
      cwd,
      env: { GITHUB_ACTIONS: "true" },
    });
    expect(new Set(json.problems.map(({ severity, note }) => `${severity} ${note}`))).toEqual(
      new Set(["warning true"]),
    );
    expect([code, stderr]).toEqual([0, expect.stringMatching(/: note: .*\n::notice /)]);
  },
);

describe("repo init", () => {
  test("takes a README, a licence and git, and keeps a remote's password out", async () => {
    const cwd = folder({
      "README.md":
        "# Tide *gauges* [![CI](https://example.org/b.svg)](https://example.org)\n\n![Logo](l.png)\n\nHourly **sea level**.\n\n## Use\n",
      LICENSE: "  Apache License\n  Version 2.0, January 2004\n",
    });
    const git = (...args) => execFileSync("git", args, { cwd, stdio: "ignore" });
    git("init");
    git("config", "user.name", "Ann Lee");
    git("config", "user.email", "ann@example.org");
    git("remote", "add", "origin", "https://ann:secret@example.org/coast/tides.git");
    git("commit", "--allow-empty", "--no-gpg-sign", "-m", "Start");
    git("tag", "--no-sign", "v1.10");
    const { code, stderr } = await repo(["init"], { cwd });
    expect(code).toBe(0);
    expect(stderr).toContain("The record has no resource type.");
    expect(read(cwd, "record.yaml")).toContain("# type: dataset\n");
    expect(read(cwd, "record.yaml").replace(/^(#.*)?\n/gm, "")).toBe(`title: Tide gauges
creators:
  - name: Lee, Ann
description: Hourly **sea level**.
version: "1.10"
license: apache-2.0
related:
  - relation: is-supplement-to
    id: https://example.org/coast/tides
`);
  });

  test.each(["CITATION.cff", "codemeta.json", "datacite.json"])("the file made from %s says the same", async (name) => {
    const cwd = folder({ [name]: fixtureText(name) });
    expect((await repo(["init", "--json"], { cwd })).json).toMatchObject({
      file: "record.yaml",
      created: true,
      sources: [name],
      valid: true,
    });
    const [made, source] = [await repo(["check", "--json"], { cwd }), await repo(["check", name, "--json"], { cwd })];
    expect(made.json.record).toEqual(source.json.record);
  });

  test("an existing file only gains what it lacks", async () => {
    const own = "# Mine\ntitle: My title # short\n";
    const cwd = folder({ "record.yaml": own, "README.md": "# Other\n\nAbout tides.\n" });
    await repo(["init"], { cwd });
    expect(read(cwd, "record.yaml")).toBe(`${own}description: About tides.\n`);
  });

  test("a folder with nothing to take gets a file of examples, which are all valid", async () => {
    const cwd = folder();
    for (const created of [true, false]) {
      const { code, json } = await repo(["init", "--json"], { cwd });
      expect([code, json.created, json.problems[0].field]).toEqual([0, created, "metadata.title"]);
    }
    const filled = folder({ "record.yaml": read(cwd, "record.yaml").replace(/^# (?=[a-z]+:| )/gm, "") });
    expect((await repo(["check", "--json"], { cwd: filled })).json).toMatchObject({ valid: true, problems: [] });
  });
});

test("record.schema.json is what `repo schema` prints", async () => {
  expect((await repo(["schema"])).stdout).toBe(read(import.meta.dirname, "../../record.schema.json"));
});
