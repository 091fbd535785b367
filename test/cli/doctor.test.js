import { chmodSync, existsSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { repo } from "../support/cli.js";
import { configFile, writeConfig } from "../support/config.js";
import { folder } from "../support/folder.js";
import { stubServer } from "../support/stub.js";

async function doctor(server, env) {
  const { code, json } = await repo(["doctor", "--json"], { server, env });
  return { code, error: json.error?.code, ...Object.fromEntries(json.checks.map((check) => [check.name, check])) };
}

test("reports the profile's limits and the token's source, and leaves no trace", async () => {
  const { url, token, requests } = await stubServer();
  const settings = { maxFiles: 7, maxStorage: 2e9, multipart: false, publisher: "Example University" };
  writeConfig({ default: "work", profiles: { work: { url, token, settings } } });
  const { code, stdout } = await repo(["doctor"]);
  expect(code).toBe(0);
  expect(stdout).toMatch(/^ok +token +someone@example.org \(user 7\), from the profile "work"$/m);
  expect(stdout).toMatch(/^ok +limits +7 files and 2 GB a record; a file goes in one stream.*"Example University"$/m);
  expect(stdout).not.toContain(token);
  expect(requests.map(({ method }) => method)).toEqual(["GET", "GET", "GET"]);
  expect(existsSync(process.env.XDG_STATE_HOME)).toBe(false);
});

test("warns of a clock that is off and an allowance that runs low", async () => {
  const later = new Date(Date.now() + 3_600_000);
  const answer = (_, response) => {
    response.setHeader("date", later.toUTCString());
    for (const [name, value] of Object.entries({ limit: 1000, remaining: 9, reset: Math.round(later / 1000) + 60 }))
      response.setHeader(`x-ratelimit-${name}`, value);
  };
  expect(await doctor(await stubServer({ answer }))).toMatchObject({
    code: 0,
    clock: { status: "warning", message: expect.stringMatching(/^3\d{3} s behind/) },
    "rate limit": { status: "warning", message: "9 of 1000 requests left for now" },
    limits: { message: expect.stringContaining("100 files and 10 GB a record (assumed)") },
  });
});

test("a missing token is a warning, a wrong one a failure that does not stop the other checks", async () => {
  const { url } = await stubServer();
  expect(await doctor({ url })).toMatchObject({ code: 0, token: { status: "warning" } });
  expect(await doctor({ url, token: "not-the-token" })).toMatchObject({
    code: 3,
    error: "bad_token",
    server: { status: "ok" },
    token: { status: "failed" },
    clock: { status: "ok" },
  });
});

test("tells no server, one that is down and one that is no InvenioRDM apart", async () => {
  expect(await doctor()).toMatchObject({ code: 2, error: "no_server" });
  const page = await stubServer({ answer: (_, response) => response.end("<title>Sign in</title>") });
  expect(await doctor(page)).toMatchObject({ code: 6, error: "bad_answer" });
  const down = await stubServer();
  down.close();
  expect(await doctor(down)).toMatchObject({ code: 6, error: "unreachable", limits: { status: "ok" } });
});

test("finds a damaged config and a state folder that cannot be made", async () => {
  const server = await stubServer();
  const blocked = { XDG_STATE_HOME: path.join(folder({ file: "" }), "file") };
  expect(await doctor(server, blocked)).toMatchObject({ code: 2, error: "state_unusable", token: { status: "ok" } });
  writeConfig("{");
  expect(await doctor(server)).toMatchObject({ code: 2, error: "config_damaged" });
});

test.skipIf(process.platform === "win32")("warns of tokens that others can read", async () => {
  const { url, token } = await stubServer();
  writeConfig({ profiles: { work: { url, token } } });
  chmodSync(configFile(), 0o644);
  expect((await doctor({ url })).config.status).toBe("warning");
  chmodSync(configFile(), 0o600);
  expect((await doctor({ url })).config.status).toBe("ok");
});
