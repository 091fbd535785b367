import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { PROJECT } from "../support/built.js";
import { repo } from "../support/cli.js";
import { folder, writeFiles } from "../support/folder.js";
import { practiceServer } from "../support/servers.js";

const read = (file) => readFileSync(path.join(PROJECT, file), "utf8");

/** The `repo` commands of each shell block of the README, as arguments. */
const [start, rehearsal] = [...read("README.md").matchAll(/```sh\n(repo .*?)```/gs)].map(([, block]) =>
  block
    .trim()
    .split("\n")
    .map((line) => line.replace(/ +#.*/, "").split(" ").slice(1)),
);

const server = practiceServer();

test("the README's first commands publish a folder", async () => {
  const cwd = folder({ "data/tides.csv": "hour,level\n0,1.2\n" });
  // Only a terminal can show the editor, and only loopback may be reached.
  const commands = start
    .filter(([name]) => name !== "edit")
    .map((args) => (args[0] === "login" ? ["login", "--url", server.url] : args));
  let last;
  for (const args of commands) {
    last = await repo(args, { cwd, stdin: server.token });
    expect(last.code, `${args}: ${last.stderr}`).toBe(0);
    if (args[0] !== "init") continue;
    expect(existsSync(path.join(cwd, "record.yaml"))).toBe(true);
    writeFiles(cwd, { "record.yaml": read("examples/record.yaml") });
  }
  expect(last.stdout).toMatch(/^doi +10\./m);
});

test("the README's rehearsal runs as it is written", async () => {
  const cwd = folder();
  cpSync(path.join(PROJECT, "examples"), path.join(cwd, "examples"), { recursive: true });
  let id;
  for (const args of rehearsal) {
    const { code, stdout, stderr } = await repo(
      args.map((word) => (word === "ID" ? id : word)),
      { cwd },
    );
    expect(code, `${args}: ${stderr}`).toBe(0);
    id ??= /^id +(\S+)/m.exec(stdout)?.[1];
  }
  expect(readdirSync(path.join(cwd, "copy"))).toEqual(readdirSync(path.join(cwd, "examples", "data")));
});

test("every link in the manual leads to a file, and to a heading in it", () => {
  const pages = [
    "README.md",
    ...readdirSync(path.join(PROJECT, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
  ];
  const anchors = (file) =>
    [...read(file).matchAll(/^#+ (.*)/gm)].map(([, text]) =>
      text
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].flatMap(([link, name, anchor]) => {
      const file = name ? path.join(path.dirname(page), name) : page;
      return existsSync(path.join(PROJECT, file)) && (!anchor || anchors(file).includes(anchor))
        ? []
        : `${page} ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});
