import { execFile } from "node:child_process";
import { chmodSync, mkdirSync, readdirSync, readFileSync, statSync, utimesSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { Config } from "../../src/cli/settings/config.js";
import { userFolders } from "../../src/sdk/folders.js";
import { builtBin } from "../support/built.js";
import { repo } from "../support/cli.js";
import { configFile, savedConfig, writeConfig } from "../support/config.js";

const URL = "https://data.example.org";
const SECRET = "a-very-secret-token";

describe("a config that cannot be used", () => {
  test.each([
    ["cut short", `{"profiles": {"a": {"url": "${URL}", "token": "${SECRET}"`, "config_damaged", "not valid JSON"],
    ["with a bare token", `{\n"token": ${SECRET}}`, "config_damaged", "not valid JSON"],
    ["with a stray comma", `{\n"locale": "de",\n}`, "config_damaged", "line 3"],
    ["in UTF-16", Buffer.from("\uFEFF{}", "utf16le"), "config_damaged", "not UTF-8"],
    ["that is a list", "[]", "config_damaged", "shape"],
    ["with no address", { profiles: { a: { token: SECRET } } }, "config_damaged", "profiles.a.url"],
    ["with plain http", { profiles: { a: { url: "http://example.org" } } }, "config_damaged", "https"],
    ["with a wrong fact", { profiles: { a: { url: URL, settings: { maxFiles: "9" } } } }, "config_damaged", "maxFiles"],
    ["of a newer format", { format: 2, profiles: [] }, "config_too_new", "newer release"],
  ])("%s is named, left alone and not quoted", async (_, content, code, words) => {
    writeConfig(content);
    const before = readFileSync(configFile());
    const result = await repo(["profile", "add", "b", URL, "--json"]);
    expect([result.code, result.json.error.code]).toEqual([2, code]);
    expect(result.json.error.message).toContain(configFile());
    expect(result.json.error.message).toContain(words);
    expect(result.stdout + result.stderr).not.toContain("a-very");
    expect(readFileSync(configFile())).toEqual(before);
  });

  test("because a folder is in its place", async () => {
    mkdirSync(configFile(), { recursive: true });
    expect((await repo(["profile", "ls", "--json"])).json.error.code).toBe("config_unusable");
  });

  test("is not overwritten by a run that opened it before the damage", async () => {
    const config = await Config.open(process.env);
    writeConfig("{ half");
    await expect(config.update(() => {})).rejects.toMatchObject({ code: "config_damaged" });
    expect(readdirSync(path.dirname(configFile()))).toEqual(["config.json"]);
    expect(readFileSync(configFile(), "utf8")).toBe("{ half");
  });
});

describe("changing the config", () => {
  test("reads a byte order mark, and keeps the keys that it does not know", async () => {
    const a = { url: URL, token: SECRET, note: 1, settings: { maxFiles: 3, later: true } };
    writeConfig(`\uFEFF${JSON.stringify({ format: 1, theme: { dark: true }, profiles: { a } })}`);
    expect((await repo(["profile", "set", "a", "--max-files", "4"])).code).toBe(0);
    expect(savedConfig()).toEqual({
      format: 1,
      theme: { dark: true },
      profiles: { a: { ...a, settings: { maxFiles: 4, later: true } } },
    });
  });

  test.skipIf(process.platform === "win32")("leaves it readable by its owner alone", async () => {
    await repo(["profile", "add", "a", URL]);
    expect(statSync(path.dirname(configFile())).mode & 0o777).toBe(0o700);
    chmodSync(configFile(), 0o644);
    await repo(["profile", "use", "a"]);
    expect(statSync(configFile()).mode & 0o777).toBe(0o600);
  });

  test("from six processes at once loses no change", async () => {
    const bin = builtBin();
    const names = ["a", "b", "c", "d", "e", "f"];
    await Promise.all(names.map((name) => promisify(execFile)(process.execPath, [bin, "profile", "add", name, URL])));
    expect(Object.keys(savedConfig().profiles).sort()).toEqual(names);
  }, 180_000);

  test("starts from what another run has saved meanwhile", async () => {
    const early = await Config.open(process.env);
    await repo(["profile", "add", "a", URL]);
    await early.update((data) => Object.assign(data, { locale: "de" }));
    expect(savedConfig()).toMatchObject({ locale: "de", profiles: { a: { url: URL } } });
  });

  test("takes over the lock of a run that died", async () => {
    mkdirSync(`${configFile()}.lock`, { recursive: true });
    utimesSync(`${configFile()}.lock`, 0, 0);
    expect((await repo(["profile", "add", "a", URL])).code).toBe(0);
    expect(readdirSync(path.dirname(configFile()))).toEqual(["config.json"]);
  });
});

describe("profile names", () => {
  test.each(["constructor", "toString", "data.example.org", "größe", "研究所", "7"])("%s works", async (name) => {
    expect((await repo(["profile", "show", name, "--json"])).json.error.code).toBe("unknown_profile");
    await repo(["profile", "add", name, URL]);
    expect((await repo(["profile", "show", "--json"])).json).toMatchObject({ name, url: URL, built_in: false });
    await repo(["profile", "rm", name]);
    expect(savedConfig()).toEqual({ format: 1, profiles: {} });
  });

  test.each(["__proto__", "", "a b", "../a", "a\u001b[2J", "x".repeat(101)])("%j is refused", async (name) => {
    expect((await repo(["profile", "add", name, URL, "--json"])).json.error.code).toBe("bad_profile_name");
    expect((await repo(["profile", "set", name, "--max-files", "1", "--json"])).json.error.code).toBe(
      "unknown_profile",
    );
  });
});

describe("the user's folders", () => {
  test.each([
    ["linux", "/home/u", {}, "/home/u/.config/rdm-repo", "/home/u/.local/state/rdm-repo"],
    ["linux", "/home/u", { XDG_CONFIG_HOME: "rel", XDG_STATE_HOME: "/s" }, "/home/u/.config/rdm-repo", "/s/rdm-repo"],
    ["darwin", "/U", {}, "/U/Library/Application Support/rdm-repo", "/U/Library/Application Support/rdm-repo"],
    ["darwin", "/U", { XDG_CONFIG_HOME: "/c", XDG_STATE_HOME: "/s" }, "/c/rdm-repo", "/s/rdm-repo"],
    ["win32", "C:\\u", {}, "C:\\u\\AppData\\Roaming\\rdm-repo", "C:\\u\\AppData\\Local\\rdm-repo"],
    ["win32", "C:\\u", { APPDATA: "\\\\nas\\u", LOCALAPPDATA: "D:\\l" }, "\\\\nas\\u\\rdm-repo", "D:\\l\\rdm-repo"],
    [
      "win32",
      "C:\\u",
      { APPDATA: "D:\\a", XDG_CONFIG_HOME: "E:/c" },
      "E:\\c\\rdm-repo",
      "C:\\u\\AppData\\Local\\rdm-repo",
    ],
  ])("on %s at %s with %j", (platform, home, env, config, state) => {
    expect(userFolders(env, platform, home)).toEqual({ config, state });
  });
});
