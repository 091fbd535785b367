import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { repo } from "../support/cli.js";
import { folder } from "../support/folder.js";
import { startProxy } from "../support/proxy.js";
import { command, done, draftOn, publishedOn } from "../support/records.js";
import { practiceServer } from "../support/servers.js";

const server = practiceServer();
const twoDrafts = async () => [(await draftOn(server)).id, (await draftOn(server)).id];

test("`share` takes records joined by commas or from a pipe, and goes on after a failure", async () => {
  const [a, b] = await twoDrafts();
  const added = await command(server, "share", "add", `${a},nosuch-record,${b}`, "colleague", "-p", "edit");
  expect([added.code, added.json.failed]).toEqual([4, 1]);
  const { rows } = await done(server, "share", "ls", a, b);
  expect(rows.map(({ people }) => people[0].permission)).toEqual(["edit", "edit"]);

  const removed = await repo(["share", "rm", "-", "colleague"], { server, stdin: `${a}\r\n${b}\r\n` });
  expect(removed.stdout).toBe([a, b].map((id) => `${id}  colleague no longer has the level edit.\n`).join(""));
  const mistaken = await command(server, "share", "add", a, b, "colleague");
  expect(mistaken.json.error.hint).toMatch(/Join several records with commas/);
});

test("`access set` changes each record", async () => {
  const ids = await twoDrafts();
  await done(server, "access", "set", ...ids, "--files", "restricted");
  for (const id of ids) expect((await done(server, "access", "show", id)).status).toBe("files_restricted");
});

test("a link's maker is told that it shows the creators", async () => {
  const { stderr } = await repo(["link", "create", (await draftOn(server)).id], { server });
  expect(stderr).toMatch(/shows the creators' names/);
});

test("the practice repository says which community calls it lacks", async () => {
  for (const args of [
    ["create", "mine", "--title", "Mine"],
    ["invite", "direct", "colleague"],
  ]) {
    expect((await command(server, "community", ...args)).json.error.message).toMatch(/not in the practice repository/);
  }
});

/** Runs a command while someone else retitles the draft, just before the request that `isTrigger` picks is answered. */
async function retitledDuring(id, isTrigger, ...args) {
  const proxy = await startProxy(server.url);
  let retitled = false;
  proxy.rule = async (request) => {
    if (retitled || !isTrigger(request)) return undefined;
    retitled = true;
    await server.client().drafts.update(id, { title: "Slipped in" });
    return { answer: { status: 503 } };
  };
  return command({ url: proxy.url, token: server.token }, ...args).finally(() => proxy.close());
}

test("`access set --publish` does not publish what someone changes meanwhile", async () => {
  const { id, metadata } = await publishedOn(server);
  const isPublish = ({ path }) => path.endsWith("/publish");
  const result = await retitledDuring(id, isPublish, "access", "set", id, "--files", "restricted", "--publish");
  expect(result).toMatchObject({ code: 5, error: "changed_meanwhile" });
  expect((await server.client().records.get(id)).metadata.title).toBe(metadata.title);
});

test.each(["open-science", "private-lab"])(
  "`review submit` to %s does not submit what someone changes while the community is chosen",
  async (community) => {
    const { id } = await draftOn(server);
    const isChoice = ({ method, path }) => method === "PUT" && path.endsWith("/review");
    const result = await retitledDuring(id, isChoice, "review", "submit", id, "--community", community);
    expect(result).toMatchObject({ code: 5, error: "changed_meanwhile" });
    const untouched = await draftOn(server);
    expect((await done(server, "review", "submit", untouched.id, "--community", community)).status).toBe("in_review");
  },
);

test("a list of records that the server cannot write in its own media type is read as plain JSON", async () => {
  const { id } = await draftOn(server);
  const rule = ({ path, headers }) =>
    path.endsWith("/records") && headers.accept.includes("vnd.inveniordm") && { answer: { status: 500 } };
  const proxy = await startProxy(server.url, { rule });
  const { hits } = await server
    .client({ url: proxy.url })
    .records.minePage()
    .finally(() => proxy.close());
  expect(hits.map((hit) => hit.id)).toContain(id);
});

test("the manual's draft for double-blind review names nobody to the holder of its link", async () => {
  const manual = readFileSync(new URL("../../docs/sharing.md", import.meta.url), "utf8");
  const recordFile = /```yaml\n(.*?) *```/s.exec(manual)[1].replace(/^ {3}/gm, "");
  const cwd = folder({ "blind.yaml": recordFile, "for-review/a.csv": "1,2" });
  const { id } = (await repo(["deposit", "./for-review", "--meta", "blind.yaml", "--new", "--json"], { server, cwd }))
    .json;
  const { url } = await done(server, "link", "create", id, "--name", "Reviewers", "--expires", "180d");
  const { metadata } = await server.client({ token: undefined }).records.current(url);
  expect(metadata.creators).toMatchObject([{ person_or_org: { name: "Anonymous" } }]);
});
