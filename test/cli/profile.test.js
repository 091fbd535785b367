import { expect, test } from "vitest";
import { PROFILE_SETTINGS } from "../../src/cli/settings/profile-settings.js";
import { KNOWN_SERVERS, STOCK_PROFILE } from "../../src/sdk/profile.js";
import { repo } from "../support/cli.js";
import { savedConfig, writeConfig } from "../support/config.js";

const URL = "https://data.example.org";
const TOKEN = "a-very-secret-token";
const profile = (...args) => repo(["profile", ...args]);
const loggedIn = () => writeConfig({ default: "work", profiles: { work: { url: URL, token: TOKEN } } });

test("Zenodo's profiles are built in, with its limits, and neither is the default", async () => {
  expect((await profile("ls", "--json")).json).toEqual([
    { name: "zenodo", url: "https://zenodo.org", default: false, built_in: true, has_token: false },
    { name: "zenodo-sandbox", url: "https://sandbox.zenodo.org", default: false, built_in: true, has_token: false },
  ]);
  expect((await profile("show", "zenodo-sandbox", "--json")).json.settings).toMatchObject({
    publisher: "Zenodo",
    maxFiles: 100,
    maxStorage: 50e9,
    multipart: false,
  });
});

test("the first profile becomes the default, and `use` picks another", async () => {
  await profile("add", "a", "data.example.org/api/");
  await profile("add", "b", "--url", "https://b.example.org");
  expect(savedConfig()).toMatchObject({ default: "a", profiles: { a: { url: URL } } });
  await profile("use", "b");
  expect((await profile("ls")).stdout).toMatch(/^\* +b +- +https:\/\/b.example.org$/m);
  expect((await profile("use", "c")).code).toBe(2);
  expect(savedConfig().default).toBe("b");
});

test("every setting can be set, and unset again", async () => {
  const checklist = [{ name: "typo", label: "Is it a typo?", message: "Edit the record." }];
  const valued = {
    publisher: ["Example University", "Example University"],
    maxStorage: ["1.5TB", 1.5e12],
    maxRequestSize: ["100MiB", 100 * 2 ** 20],
    autocompleteNames: ["off", "off"],
    resourceTypeAliases: ["a=b,c=d", { a: "b", c: "d" }],
    customFields: ['[{"name": "lab:tool", "kind": "text"}]', [{ name: "lab:tool", kind: "text" }]],
    deletionChecklist: [JSON.stringify(checklist), checklist],
  };
  const choices = PROFILE_SETTINGS.map(({ key, name, value }) => {
    const [typed, stored] = valued[key] ?? ["12", 12];
    return value ? [key, [`--${name}`, typed], stored] : [key, [`--no-${name}`], false];
  });
  const expected = Object.fromEntries(choices.map(([key, , stored]) => [key, stored]));
  const known = Object.keys({ ...STOCK_PROFILE, ...KNOWN_SERVERS.zenodo.profile });
  expect(Object.keys(expected)).toEqual(expect.arrayContaining(known));

  loggedIn();
  const result = await profile("set", "work", ...choices.flatMap(([, flags]) => flags), "--json");
  expect(result.json.settings).toEqual(expected);
  expect((await profile("show")).stdout).toMatch(/^max-storage +1.5 TB \(set by you\)$/m);
  await profile("set", "work", ...PROFILE_SETTINGS.flatMap(({ name }) => ["--unset", name]));
  expect(savedConfig().profiles.work).toEqual({ url: URL, token: TOKEN, settings: {} });
});

test("a built-in profile takes a raised quota, keeps its other facts, and is reset by `rm`", async () => {
  const { json } = await profile("set", "zenodo", "--max-storage", "200GB", "--json");
  expect(json).toMatchObject({ default: false, settings: { maxStorage: 200e9, multipart: false } });
  expect(savedConfig().profiles.zenodo.settings).toEqual({ maxStorage: 200e9 });
  await profile("rm", "zenodo");
  expect((await profile("show", "zenodo", "--json")).json.settings.maxStorage).toBe(50e9);
});

test.each([
  [["set", "work"], "Nothing to set"],
  [["set", "work", "--max-files", "0"], "from 1 up"],
  [["set", "work", "--max-files", "1e3"], "whole number"],
  [["set", "work", "--max-storage", "lots"], "such as 50GB"],
  [["set", "work", "--publisher", " "], "Give a name"],
  [["set", "work", "--resource-type-aliases", "a"], "FROM=TO"],
  [["set", "work", "--deletion-checklist", "[1]"], "JSON list"],
  [["set", "work", "--unset", "token"], "The settings are"],
  [["set", "work", "--url", "http://example.org"], "not an https address"],
  [["set", "zenodo", "--url", URL], "cannot change"],
  [["add", "work", "https://b.example.org"], "already"],
  [["add", "zenodo", URL], "already"],
  [["add", "b"], "address is missing"],
  [["rm", "work"], "Add --yes"],
  [["locale", "no such thing"], "language code"],
])("%j is refused and changes nothing", async (args, words) => {
  loggedIn();
  const before = savedConfig();
  const { code, stdout, stderr } = await profile(...args);
  expect([code, stdout, stderr]).toEqual([2, "", expect.stringContaining(words)]);
  expect(savedConfig()).toEqual(before);
});

test("another address drops the token; another spelling of the same one does not", async () => {
  loggedIn();
  await profile("set", "work", "--url", "DATA.example.org/");
  expect(savedConfig().profiles.work.token).toBe(TOKEN);
  const moved = await profile("set", "work", "--url", "https://b.example.org");
  expect(moved.stderr).toContain("repo login --profile work");
  expect(savedConfig().profiles.work).toEqual({ url: "https://b.example.org", settings: {} });
});

test("removing the default leaves none, so that no other server is used by surprise", async () => {
  writeConfig({ default: "a", profiles: { a: { url: URL, token: TOKEN }, b: { url: "https://b.example.org" } } });
  await profile("rm", "a", "--yes");
  expect((await repo(["whoami", "--json"])).json.error.code).toBe("no_server");
});

test.each([[[]], [["--json"]]])("no subcommand prints a token (%j)", async (flags) => {
  loggedIn();
  for (const args of [["ls"], ["show"], ["set", "work", "--multipart"], ["use", "work"], ["rm", "work", "--yes"]]) {
    const { code, stdout, stderr } = await profile(...args, ...flags, "--verbose");
    expect(code).toBe(0);
    expect(stdout + stderr).not.toContain(TOKEN);
  }
});

test("the locale is set, shown and unset", async () => {
  await profile("locale", "pt-BR");
  expect((await profile("locale")).stdout).toBe("pt-BR\n");
  expect((await profile("locale", "--unset", "--json")).json).toEqual({ locale: null });
  expect(savedConfig()).not.toHaveProperty("locale");
});
