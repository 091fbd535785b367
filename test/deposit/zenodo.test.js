import { describe, expect, test } from "vitest";
import { repo } from "../support/cli.js";
import { folder, writeFiles } from "../support/folder.js";

const RECORD = "title: Tide gauges\ntype: publication-thesis\ncreators: [{organization: Coastal Observatory}]\n";

describe("a deposit with Zenodo's differences", () => {
  const setUp = (more = "", files = {}) => {
    const cwd = folder({ "record.yaml": RECORD + more, "data/a.txt": "one", ...files });
    const run = (...args) => repo([...args, "--practice", "--profile", "zenodo", "--json"], { cwd });
    return { cwd, run, deposit: (...flags) => run("deposit", "data", "--meta", "record.yaml", ...flags) };
  };

  test("fills in the publisher, and takes the rewritten type for no change", async () => {
    const { run, deposit } = setUp();
    const first = await deposit("--publish");
    expect(first.stderr).toContain("nothing here is really published");
    expect(first.json.doi).toMatch(new RegExp(`/zenodo\\.${first.json.id}$`));
    expect((await run("show", first.json.doi)).json.metadata).toMatchObject({
      publisher: "Zenodo",
      resource_type: { id: "publication-dissertation" },
    });
    expect((await deposit("--publish")).json.outcome).toBe("unchanged");
  });

  test.each([
    ["a restricted record", "access: {record: restricted}", {}],
    ["no DOI", "doi: not-needed", {}],
    ["a group", "share: {groups: {lab: view}}", {}],
    ["an empty file", "", { "data/empty": "" }],
  ])("refuses %s before it makes a draft", async (_, more, files) => {
    const { run, deposit } = setUp(more, files);
    expect((await deposit()).code).toBe(2);
    expect((await run("ls")).stdout).not.toContain("Tide gauges");
  });

  test("says that a record with its own DOI gets no new version", async () => {
    const { cwd, deposit } = setUp("doi: 10.1234/own");
    expect((await deposit("--publish")).json.doi).toBe("10.1234/own");
    writeFiles(cwd, { "data/a.txt": "two" });
    expect((await deposit("--publish")).json.error.code).toBe("external_doi_version");
  });
});
