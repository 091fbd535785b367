import { beforeEach, describe, expect, test } from "vitest";
import { chooseServer } from "../../src/cli/settings/server.js";
import { repo } from "../support/cli.js";
import { writeConfig } from "../support/config.js";
import { folder } from "../support/folder.js";
import { stubServer } from "../support/stub.js";

const [A, B, C] = ["a", "b", "c"].map((host) => `https://${host}.example.org`);
const choose = (options, env, record) => chooseServer(options, { ...process.env, ...env }, record);

describe("which server, and which token", () => {
  beforeEach(() =>
    writeConfig({
      default: "a",
      profiles: {
        second: { url: A, token: "second-token" },
        a: { url: A, token: "a-token" },
        b: { url: `${B}/`, token: "b-token", settings: { maxFiles: 5 } },
        guest: { url: B },
      },
    }),
  );

  test.each([
    ["the default profile", {}, {}, A, "a-token"],
    ["INVENIO_PROFILE over the default", {}, { INVENIO_PROFILE: "b" }, B, "b-token"],
    ["--profile over INVENIO_PROFILE", { profile: "second" }, { INVENIO_PROFILE: "b" }, A, "second-token"],
    ["INVENIO_URL over --profile, whose token stays home", { profile: "b" }, { INVENIO_URL: C }, C, undefined],
    ["--url over INVENIO_URL", { url: B }, { INVENIO_URL: C }, B, "b-token"],
    ["--url, where the default profile is", { url: `${A}/api` }, {}, A, "a-token"],
    ["--url with one of its profiles", { url: A, profile: "second" }, {}, A, "second-token"],
    ["another port, which gets no stored token", { url: `${A}:8443` }, {}, `${A}:8443`, undefined],
    ["a longer host, which gets none either", { url: `${A}.test` }, {}, `${A}.test`, undefined],
    ["a profile with no token, which borrows none", { profile: "guest" }, {}, B, undefined],
    ["INVENIO_TOKEN over the stored one", {}, { INVENIO_TOKEN: " env-token\n" }, A, "env-token"],
    ["empty variables as unset", {}, { INVENIO_URL: "", INVENIO_PROFILE: "", INVENIO_TOKEN: "" }, A, "a-token"],
    ["a built-in profile", { profile: "zenodo" }, {}, "https://zenodo.org", undefined],
  ])("%s", async (_, options, env, url, token) => {
    expect(await choose(options, env)).toMatchObject({ url, token });
  });

  test("a record's address names its server, which gets its own token and never the environment's", async () => {
    const env = { INVENIO_TOKEN: "env-token" };
    expect(await choose({}, env, `${B}/records/1`)).toMatchObject({ url: B, token: "b-token" });
    expect(await choose({}, env, `${C}/records/1`)).toMatchObject({ url: C, token: undefined });
    expect(await choose({ profile: "a" }, env, `${C}/records/1`)).toMatchObject({ url: A });
  });

  test("a profile's settings go with its server only", async () => {
    expect((await choose({ url: B })).profile).toEqual({ maxFiles: 5 });
    expect((await choose({ url: C, profile: "b" })).profile).toBeUndefined();
  });

  test("--practice takes neither the environment's server nor its token, but a profile's settings", async () => {
    const server = await choose({ practice: true, profile: "b" }, { INVENIO_URL: A, INVENIO_TOKEN: "env-token" });
    expect(server).toMatchObject({ practice: true, profile: { maxFiles: 5 } });
    expect(new URL(server.url).hostname).toBe("127.0.0.1");
    expect(["env-token", "b-token"]).not.toContain(server.token);
  });

  test.each([
    [{ url: "" }, "usage"],
    [{ profile: "" }, "usage"],
    [{ url: A, practice: true }, "usage"],
    [{ profile: "nowhere" }, "unknown_profile"],
    [{ profile: "nowhere", practice: true }, "unknown_profile"],
    [{ url: "http://a.example.org" }, "insecure_url"],
    [{ url: "https://user:word@a.example.org" }, "bad_url"],
  ])("%j is an error, not the default server", async (options, code) => {
    await expect(choose(options)).rejects.toMatchObject({ code });
  });
});

test("with no server named there is none, even with a token at hand", async () => {
  const result = await repo(["whoami", "--json"], { env: { INVENIO_TOKEN: "env-token" } });
  expect([result.code, result.json.error.code]).toEqual([2, "no_server"]);
});

test("on the wire, a stored token reaches its own server only, and an overruled --profile is pointed out", async () => {
  const [home, other] = [await stubServer(), await stubServer()];
  writeConfig({ locale: "pt_BR", profiles: { home: { url: home.url, token: home.token } } });
  expect((await repo(["whoami", "--profile", "home"])).code).toBe(0);
  expect(home.requests[0].headers["accept-language"]).toBe("pt-BR");
  const away = await repo(["whoami", "--profile", "home"], { env: { INVENIO_URL: other.url } });
  expect(away).toMatchObject({ code: 3, stderr: expect.stringContaining("INVENIO_URL comes before --profile home") });
  expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
});

test("--practice explains a folder that it cannot use", async () => {
  const env = { XDG_STATE_HOME: folder({ "rdm-repo/practice/stock/notes.txt": "" }) };
  const { code, json } = await repo(["whoami", "--practice", "--json"], { env });
  expect([code, json.error.code]).toEqual([2, "bad_folder"]);
});
