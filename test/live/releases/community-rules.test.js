// The community `curated` requires a licence and open file formats, expects a description, and welcomes keywords.
import { describe, expect, test } from "vitest";
import { writeFiles } from "../../support/folder.js";
import { project, sent } from "../../support/project.js";
import { realServer, release } from "../../support/servers.js";

const findings = (problems = []) =>
  problems.map(({ field, severity, note }) => `${note ? "note" : severity} ${field}`).sort();
const ADVICE = ["note metadata.subjects", "warning metadata.description"];

describe.skipIf(release < 13)("a community's own rules", () => {
  const curated = (meta, files) => project(realServer(), { meta: { community: "curated", ...meta }, files });

  test("are shown by a deposit, a table, an update and a check, and leave the draft whole", async () => {
    const p = await curated();
    const { id, problems } = await p.deposited();
    expect(findings(problems)).toEqual(["error metadata.rights", ...ADVICE]);
    expect(problems[0].message).toBe("A licence is required. Choose an open licence (https://example.org/open).");
    const checked = await p.run(["check", id]);
    expect([checked.code, findings(checked.json.problems)]).toEqual([2, findings(problems)]);
    expect((await p.deposited()).outcome).toBe("unchanged");

    const updated = await p.run(["draft", "update", id, "--set", "license=MIT"]);
    expect(updated.stderr).toContain("warning: metadata.description: A description is expected.");
    expect((await p.run(["check", id])).code).toBe(0);
    writeFiles(p.dir, { "t.csv": `record,version\n${id},2\n` });
    expect(findings((await p.run(["batch", "t.csv"])).json.rows[0].problems)).toEqual(ADVICE);
  });

  test("stop a submission before the upload, and let the corrected one through with its warnings", async () => {
    const p = await curated();
    const stopped = await p.deposit("--submit");
    expect([stopped.code, stopped.json.error.code, sent(stopped)]).toEqual([2, "community_rules", []]);
    p.describe({ license: "MIT" });
    const { id, status, problems } = await p.deposited("--submit");
    expect([id, status, findings(problems)]).toEqual([stopped.json.error.id, "in_review", ADVICE]);
  });

  test("see the files as they are now, and not as they were at the last save", async () => {
    const p = await curated({ license: "MIT" }, { "a.csv": "1", "b.sav": "2" });
    const { json } = await p.deposit("--publish");
    expect(findings(json.error.problems)).toContain("error files.entries.b.sav");
    await p.run(["files", "rm", json.error.id, "b.sav", "--yes"]);
    const submitted = await p.run(["review", "submit", json.error.id, "--publish"]);
    expect([submitted.code, submitted.stderr]).toEqual([0, expect.stringContaining("A description is expected.")]);

    p.write({ "a.csv": "2" });
    expect((await p.deposit("--publish")).json.error.code).toBe("community_rules");
    p.remove("b.sav");
    expect((await p.deposited("--publish", "--prune")).status).toBe("published");
  });
});
