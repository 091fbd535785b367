import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { repo } from "../support/cli.js";
import { folder } from "../support/folder.js";
import { draftOn } from "../support/records.js";
import { eachServer } from "../support/servers.js";

/** A choice can be given by its words as well as by its number. */
const answering = (...answers) => `${answers.join("\n")}\n`;

test("a record file is filled in by questions and answers, with no control sequence", async () => {
  const cwd = folder();
  const basics = ["Basics", "1", "Pond survey", "2", "dataset", "1", "4", "First line.", "", "Second line.", ".", ""];
  const person = ["", "Lee", "Ann", "0000-0002-1825-0098", "Lake Institute", "1", "", "", "", ""];
  const mendOrcid = ["1", "Change: ORCID", "0000-0002-1825-0097", "Save"];
  const stdin = answering(...basics, "People", "1", ...person, ...mendOrcid, "", "Save", "");
  const { code, stdout } = await repo(["edit", "record.yaml", "--plain"], { cwd, stdin });
  expect([code, stdout.includes("\u001b")], stdout).toEqual([0, false]);
  expect(stdout).toContain("check digit");
  expect((await repo(["check", "--json"], { cwd })).json.record.metadata).toMatchObject({
    title: "Pond survey",
    resource_type: { id: "dataset" },
    description: "<p>First line.</p>\n<p>Second line.</p>",
    creators: [
      {
        person_or_org: { identifiers: [{ identifier: "0000-0002-1825-0097" }] },
        affiliations: [{ name: "Lake Institute" }],
      },
    ],
  });
});

test.each([{ TERM: "dumb" }, { INK_SCREEN_READER: "true" }])("%j chooses plain mode", async (env) => {
  const cwd = folder({ "record.yaml": "title: Ponds\n" });
  const stdin = answering("1", "1", "Tarns", "", "", "Save");
  expect((await repo(["edit", "record.yaml"], { cwd, env, stdin, tty: true })).code).toBe(0);
  expect(readFileSync(path.join(cwd, "record.yaml"), "utf8")).toBe("title: Tarns\n");
});

eachServer(
  "plain mode",
  (server) => {
    test("publishes only after a yes, and not when the answers run out", async () => {
      const { id } = await draftOn(server);
      const edit = (...answers) => repo(["edit", id, "--plain"], { server, stdin: answering(...answers) });
      expect((await edit("Publish", "", "Publish")).stdout).toContain("Tick this to go on.");
      expect((await server.client().records.current(id)).is_published).toBe(false);
      expect(await edit("Publish", "Yes", "Publish", "")).toMatchObject({
        code: 0,
        stdout: expect.stringContaining("https://doi.org/"),
      });
      expect((await server.client().records.current(id)).is_published).toBe(true);
    });

    test("makes a secret link, and changes the settings", async () => {
      const { id } = await draftOn(server);
      const link = ["Create link", "Reviewers", "30d", "", "Create link"];
      const stdin = answering(...link, "Settings", "Yes", "", "", "", "Save", "");
      const { code, stdout } = await repo(["share", id, "--plain"], { server, stdin });
      expect(code, stdout).toBe(0);
      expect(await server.client().access.sharing(id)).toMatchObject({
        links: [{ name: "Reviewers", permission: "preview" }],
        settings: { allow_user_requests: true },
      });
    });
  },
  { ports: ["disk"] },
);
