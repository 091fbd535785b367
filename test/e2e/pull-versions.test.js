import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { repo } from "../support/cli.js";
import { folder, writeFiles } from "../support/folder.js";
import { eachServer, uniqueTitle } from "../support/servers.js";

eachServer(
  "a record file that names an earlier version",
  (server) => {
    test("is compared with the newest version, and names the version that is pulled into it", async () => {
      const text = `title: ${uniqueTitle()}\ntype: dataset\ncreators: [Ann Lee]\npublisher: Pond Institute\n`;
      const cwd = folder({ "record.yaml": text, "data/a.csv": uniqueTitle() });
      const run = async (...args) => (await repo([...args, "--json"], { server, cwd })).json;
      await run("deposit", "data", "--publish", "--write-id");
      writeFiles(cwd, { "data/b.csv": "2" });
      const second = await run("deposit", "data", "--publish");
      expect(await run("diff", "data")).toMatchObject({ id: second.id, same: true });

      const third = await run("version", "new", second.id);
      await run("draft", "update", third.id, "--add", "keywords=ponds");
      await run("pull", third.id);
      expect(readFileSync(path.join(cwd, "record.yaml"), "utf8")).toContain(`record: ${third.id}`);
      expect(await run("diff")).toMatchObject({ id: third.id, same: true });
    });
  },
  { ports: ["disk"] },
);
