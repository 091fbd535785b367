import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { repo } from "../support/cli.js";
import { configFile, savedConfig, writeConfig } from "../support/config.js";
import { eachServer } from "../support/servers.js";

eachServer(
  "logging in",
  (server) => {
    const login = (args = [], options = {}) =>
      repo(["login", "--url", server.url, ...args], { stdin: `${server.token}\n`, ...options });

    test("a piped token is checked, stored, used from then on, and forgotten", async () => {
      const { json } = await login(["--json"], { stdin: `\n ${server.token}\r\nnotes below it\n` });
      const name = new URL(server.url).host.replace(":", "-");
      const { id, email } = await server.client().me();
      expect(json).toEqual({ url: server.url, profile: name, default: true, user: { id, email } });
      expect((await repo(["whoami", "--json"])).json).toEqual({ url: server.url, id, email });

      expect((await repo(["logout", "--json"])).json.forgotten).toEqual([{ profile: name, url: server.url }]);
      expect(savedConfig().profiles).toEqual({ [name]: { url: server.url } });
      const after = await repo(["whoami", "--json"]);
      expect([after.code, after.json.error.code]).toEqual([3, "no_token"]);
      expect((await repo(["logout"])).stdout).toBe(`No token is stored for ${server.url}.\n`);
    });

    test("the prompt does not show what is typed", async () => {
      const { code, stdout, stderr } = await login(["--verbose"], { tty: true, stdin: `${server.token}\r` });
      expect(code).toBe(0);
      expect(stderr).toContain("Token (not shown):");
      expect(stdout + stderr).not.toContain(server.token);
    });

    test("Ctrl-C at the prompt stores nothing", async () => {
      expect((await login([], { tty: true, stdin: "half\u0003" })).code).toBe(130);
      expect(existsSync(configFile())).toBe(false);
    });

    test.each([
      ["a wrong token", "not-the-token\n", 3, "bad_token"],
      ["two words", "Bearer abc\n", 3, "bad_token"],
      ["nothing", "", 2, "usage"],
      ["a large file", "x".repeat(1e6), 2, "usage"],
    ])("%s leaves the stored one, though INVENIO_TOKEN is good", async (_, stdin, exit, code) => {
      await login();
      const before = savedConfig();
      const result = await login(["--json"], { stdin, server });
      expect([result.code, result.json.error.code]).toEqual([exit, code]);
      expect(savedConfig()).toEqual(before);
    });

    test("a later profile does not take the default, and keeps its facts on a new login", async () => {
      const work = { url: server.url, settings: { maxFiles: 5 } };
      writeConfig({ default: "zenodo", profiles: { work } });
      expect((await login()).stdout).toContain("repo profile use work");
      expect((await repo(["login", "--profile", "work"], { stdin: server.token })).code).toBe(0);
      expect(savedConfig()).toEqual({
        format: 1,
        default: "zenodo",
        profiles: { work: { ...work, token: server.token } },
      });
    });

    test("a token is never filed under another server's profile", async () => {
      expect((await login(["--profile", "zenodo", "--json"])).json.error.code).toBe("profile_exists");
      await login([], { env: { INVENIO_PROFILE: "zenodo" } });
      expect(savedConfig().profiles).not.toHaveProperty("zenodo");
    });

    test("logout forgets one profile's token, or all", async () => {
      for (const name of ["a", "b", "c"]) await login(["--profile", name]);
      const tokens = () => Object.values(savedConfig().profiles).map(({ token }) => Boolean(token));
      await repo(["logout", "--profile", "b"], { env: { INVENIO_URL: "https://elsewhere.example.org" } });
      expect(tokens()).toEqual([true, false, true]);
      await repo(["logout", "--all"]);
      expect(tokens()).toEqual([false, false, false]);
    });

    test("doctor finds all in order, and only reads", async () => {
      const { code, json, stderr } = await repo(["doctor", "--json", "--verbose"], { server });
      expect([code, json.ok]).toEqual([0, true]);
      expect(json.checks.filter(({ status }) => status !== "ok")).toEqual([]);
      expect(new Set(stderr.match(/^[A-Z]+(?= http)/gm))).toEqual(new Set(["GET"]));
    });
  },
  { ports: ["disk"] },
);
