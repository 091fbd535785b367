import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { repo } from "../support/cli.js";
import { folder, writeFiles } from "../support/folder.js";
import { eachServer, uniqueTitle } from "../support/servers.js";

eachServer(
  "pull and diff",
  (server) => {
    const create = (more) =>
      server.client().drafts.create({
        title: uniqueTitle(),
        type: "dataset",
        creators: "Lee, Ann",
        date: "2024",
        publisher: "Coast",
        ...more,
      });
    const text = (cwd) => readFileSync(path.join(cwd, "record.yaml"), "utf8");

    test("a pulled file is clean, and depositing it changes nothing", async () => {
      const { id, metadata } = await create({
        description: "It’s **p** < 0.05",
        license: "MIT",
        keywords: "a, b",
        version: "1.10",
      });
      const cwd = folder();
      expect((await repo(["pull", id, "--json"], { server, cwd })).json).toEqual({
        id,
        file: "record.yaml",
        created: true,
      });
      expect(text(cwd).replace("’", "'").replace(`"${id}"`, id)).toBe(`record: ${id}
title: ${metadata.title}
type: dataset
creators:
  - name: Lee, Ann
description: It's **p** < 0.05
date: "2024"
version: "1.10"
publisher: Coast
license: mit
keywords: [a, b]
`);
      expect((await repo(["pull", id, "-o", "-"], { server })).stdout).toBe(text(cwd));
      expect((await repo(["diff", "--exit-code"], { server, cwd })).code).toBe(0);
      expect((await repo(["deposit", "--json"], { server, cwd })).json).toMatchObject({ id, outcome: "unchanged" });
    });

    test("diff shows both sides, and pull takes the server's into the file", async () => {
      const { id, metadata } = await create({ version: "2" });
      const own = `# Mine\nrecord: "${id}"\nTitle: ${metadata.title}\ncreators: [Ann Lee, David Pugh]\nversion: 1 # bump me\n`;
      const cwd = folder({ "record.yaml": own });
      const diff = await repo(["diff", "--exit-code"], { server, cwd });
      expect(diff.code).toBe(5);
      expect(diff.stdout).toContain("  creators:\n    - name: Lee, Ann\n+   - name: Pugh, David\n");
      const { json } = await repo(["diff", "--json"], { server, cwd });
      expect(json.changes).toContainEqual({ field: "metadata.version", server: "2", file: "1" });
      expect(json.kept).toContain("metadata.publisher");
      await repo(["pull", id], { server, cwd });
      expect(text(cwd)).toBe(
        `${own.replace(", David Pugh", "").replace("version: 1", 'version: "2"')}type: dataset\ndate: "2024"\npublisher: Coast\n`,
      );
    });

    test("another record's file is not overwritten unasked", async () => {
      const [one, other] = [await create(), await create()];
      const cwd = folder();
      for (const own of [`record: "${other.id}"\n`, "title: Something else\n"]) {
        writeFiles(cwd, { "record.yaml": own });
        expect((await repo(["pull", one.id], { server, cwd })).code).toBe(5);
        expect(text(cwd)).toBe(own);
      }
      await repo(["pull", one.id, "--force"], { server, cwd });
      expect(text(cwd)).toContain(one.metadata.title);
    });
  },
  { ports: ["disk"] },
);
