// What neither the practice repository nor a stock server can be made to show.
import { chmodSync, existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { openInBrowser } from "../../src/cli/interactive/browser.js";
import { createClient } from "../../src/sdk/client.js";
import { planShares } from "../../src/sdk/deposit/plan/shares.js";
import { takeHits } from "../../src/sdk/endpoints/paging.js";
import { record } from "../rules/fixtures.js";
import { repo } from "../support/cli.js";
import { folder } from "../support/folder.js";
import { stubServer } from "../support/stub.js";

const page = (hits, more) => ({ hits: { hits, total: hits.length }, ...more });

function wireRecord(status, more) {
  const links = Object.fromEntries(
    ["self_html", "access_links", "access_users", "access_groups"].map((name) => [
      name,
      `https://zenodo.org/api/${name}`,
    ]),
  );
  const base = record(status);
  return { ...base, updated: base.created, revision_id: 1, links, parent: { id: "p", ...base.parent }, ...more };
}

/** A client that gets `answer(url)` for each request, with no socket. `asked` lists the addresses. */
function canned(answer, options) {
  const asked = [];
  const fetch = async (address) => {
    asked.push(new URL(address));
    return Response.json(answer(asked.at(-1)));
  };
  return { asked, client: createClient({ url: "https://zenodo.org", token: "t", fetch, ...options }) };
}

/** A server for the command line that answers `answer(path)`, where that gives something. */
function serve(answer) {
  return stubServer({
    answer(request, response) {
      const body = answer(request.url.split("?")[0]);
      return body && response.writeHead(body.status === 404 ? 404 : 200).end(JSON.stringify(body));
    },
  });
}

describe("searching", () => {
  test("Zenodo's page sizes are kept to, with a token and without", async () => {
    for (const [token, size] of [
      ["t", "100"],
      [undefined, "25"],
    ]) {
      const { asked, client } = canned(() => page([]), { token });
      await client.records.searchPage({ size: 500 });
      expect(asked[0].searchParams.get("size")).toBe(size);
    }
  });

  test("paging fails at the 10,000th hit", async () => {
    const full = () => ({ hits: { hits: [{ id: "x" }], total: 20_000 }, links: { next: "more" } });
    const { asked, client } = canned(full);
    await expect(takeHits(client.vocabularies.search("names"))).rejects.toMatchObject({ code: "too_deep" });
    expect(asked).toHaveLength(100);
    await expect(client.records.searchPage({ page: 101 })).rejects.toMatchObject({ code: "too_deep" });
    await expect(client.records.searchPage({ page: 0 })).rejects.toMatchObject({ code: "bad_page" });
  });

  test("a page is fetched only when it is needed", async () => {
    const { asked, client } = canned(() => page([{ id: "a" }, { id: "b" }], { links: { next: "more" } }));
    expect(await takeHits(client.vocabularies.search("names", { size: 2 }), 4)).toHaveLength(4);
    expect(asked.map(({ searchParams }) => searchParams.get("page"))).toEqual(["1", "2"]);
  });

  test("text from the server cannot steer the terminal", async () => {
    const title = "Tides\u001b]0;pwned\u0007\u001b[2J\u009b31m\r\nsecond";
    const server = await serve(
      (at) => at === "/api/records" && page([wireRecord("published", { metadata: { title } })]),
    );
    expect((await repo(["search"], { server })).stdout).toBe("abcde-12345  -  -  Tides second\n");
    expect((await repo(["search", "--json"], { server })).json[0].title).toBe(title);
  });
});

describe("people", () => {
  const user = (id, username, more) => ({ id, username, profile: { full_name: username }, ...more });

  test("a longer name is no match, even as the only hit", async () => {
    const { client } = canned(() => page([user(2, "annabel")]));
    await expect(client.users.find("anna")).rejects.toMatchObject({
      code: "ambiguous",
      hint: expect.stringContaining("annabel"),
    });
  });

  test("someone who puts another's address in their name is not taken for them", async () => {
    const impostor = user(3, "mallory", { profile: { full_name: "anna@example.org" } });
    expect((await canned(() => page([impostor, user(2, "anna")])).client.users.find("anna@example.org")).id).toBe("2");
    await expect(canned(() => page([impostor])).client.users.find("anna@example.org")).rejects.toMatchObject({
      code: "ambiguous",
    });
  });

  test("Zenodo is not asked about groups", async () => {
    const { asked, client } = canned(() => page([]));
    const draft = wireRecord("draft");
    expect(await client.grants.list(draft)).toEqual([]);
    await expect(client.grants.add(draft, { group: "lab" }, { permission: "view" })).rejects.toMatchObject({
      code: "no_groups",
    });
    expect(asked.filter(({ pathname }) => pathname.includes("groups"))).toEqual([]);
  });
});

describe("a share plan over links that have aged", () => {
  const link = (more) => ({
    id: "L",
    description: "Reviewers",
    permission: "preview",
    created_at: "2020-01-01T10:00:00Z",
    token: "SECRET",
    ...more,
  });
  const plan = (held, wanted) => {
    const draft = wireRecord("draft");
    const { client } = canned(({ pathname }) =>
      pathname.endsWith("/draft") ? draft : page(pathname.endsWith("links") ? held : []),
    );
    const share = { links: [{ name: "Reviewers", permission: "preview", ...wanted }] };
    return planShares(client.session, draft, share, { willBePublished: false, linksMade: [] });
  };

  test("one that expired is not made again, whether or not the server still lists it", async () => {
    const left = [{ action: "leave", note: expect.stringContaining("expired") }];
    expect(await plan([link({ expires_at: "2020-01-31" })], { expires: "30d" })).toMatchObject(left);
    expect(await plan([], { expires: "2020-01-31" })).toMatchObject(left);
  });

  test("a span counts from the day the link was made", async () => {
    expect(await plan([link({ expires_at: "2102-02-20" })], { expires: "30000d" })).toEqual([]);
  });

  test("an expiry is brought forward, never put off, and no step holds the token", async () => {
    const held = [link({ expires_at: "2100-01-01" })];
    const [sooner, later] = [await plan(held, { expires: "2099-01-01" }), await plan(held, { expires: "2101-01-01" })];
    expect([sooner, later]).toMatchObject([[{ action: "change", expires: "2099-01-01" }], [{ action: "leave" }]]);
    expect(JSON.stringify([sooner, later])).not.toContain("SECRET");
  });
});

describe("statuses that take time or a newer server", () => {
  const id = "6f1c2a9e-0b7d-4c58-9a31-5e8d7c4b2f10";
  const withStatus = (status, more) => {
    const draft = wireRecord(status, more);
    draft.parent.review = { id };
    const request = { id, type: "community-submission", status, is_open: false, links: {} };
    return serve((at) => (at.includes("/requests/") ? request : draft));
  };

  test("an expired submission ends the wait with exit 5, and can be started again", async () => {
    const server = await withStatus("expired");
    const { code, json } = await repo(["review", "wait", "abcde-12345", "--json"], { server });
    expect([code, json.error.code]).toEqual([5, "review_expired"]);
    expect((await repo(["review", "status", "abcde-12345", "--json"], { server })).json.allows).toContain("review set");
  });

  test("a wait outlasts an outage that is longer than the retries", async () => {
    let looks = 0;
    const { client } = canned(
      ({ pathname }) => {
        const decided = looks > 5;
        if (!pathname.includes("/requests/")) {
          return decided ? wireRecord("published") : wireRecord("in_review", { parent: { id: "p", review: { id } } });
        }
        if (looks++ > 0 && !decided) return "down for maintenance";
        return {
          id,
          type: "community-submission",
          status: decided ? "accepted" : "submitted",
          is_open: !decided,
          links: {},
        };
      },
      { retryDelaysMs: [0] },
    );
    expect((await client.reviews.wait("abcde-12345", { intervalMs: 1 })).request.status).toBe("accepted");
  });

  test("an acceptance between reading the draft and reading its request ends the wait", async () => {
    let accepted = false;
    const { client } = canned(({ pathname }) => {
      accepted ||= pathname.includes("/requests/");
      if (pathname.includes("/requests/"))
        return { id, type: "community-submission", status: "accepted", is_open: false, links: {} };
      return accepted ? wireRecord("published") : wireRecord("in_review", { parent: { id: "p", review: { id } } });
    });
    expect((await client.reviews.wait("abcde-12345")).status).toBe("published");
  });

  test("an unknown status is an error", async () => {
    const { code, stderr } = await repo(["review", "status", "abcde-12345"], {
      server: await withStatus("quarantined"),
    });
    expect([code, stderr]).toEqual([5, expect.stringContaining('"quarantined"')]);
  });

  test("a lifted embargo shows its day and its reason", async () => {
    const access = {
      record: "public",
      files: "public",
      embargo: { active: false, until: "2020-01-01", reason: "Paper" },
    };
    const { stdout } = await repo(["access", "show", "abcde-12345"], {
      server: await withStatus("published", { access }),
    });
    expect(stdout).toContain("lifted on 2020-01-01: Paper");
  });
});

describe("repo api", () => {
  test("reaches nothing but its own server's API", async () => {
    const [server, other] = [await stubServer(), await stubServer()];
    for (const target of [
      `${other.url}/api/me`,
      other.url.replace("http:", ""),
      "/api/../account",
      `${server.url}/account`,
    ]) {
      const { code, json } = await repo(["api", "GET", target, "--json"], { server });
      expect([target, code, json.error.code]).toEqual([target, 2, "other_server"]);
    }
    expect([server.requests, other.requests]).toEqual([[], []]);
  });

  test("takes a path in any of its usual spellings", async () => {
    const server = await stubServer();
    for (const target of ["me", "/me", "api/me", `${server.url}/api/me`]) {
      expect((await repo(["api", "get", target], { server })).json.id).toBe(7);
    }
  });

  test.each([
    [["FETCH", "me"], "bad_method"],
    [["POST", "records", "--data", "{oops"], "bad_data"],
    [["POST", "records", "--data", "@missing.json"], "bad_data"],
    [["GET", "me", "-H", "X-A: b\r\nX-C: d"], "bad_header"],
    [["DELETE", "records/1/draft"], "needs_yes"],
  ])("refuses %j before any request", async (args, error) => {
    const server = await stubServer();
    const { code, json } = await repo(["api", ...args, "--json"], { server });
    expect([code, json.error.code, server.requests]).toEqual([2, error, []]);
  });
});

describe.skipIf(process.platform === "win32")("opening a browser", () => {
  const browser = () => {
    const dir = folder({ browser: '#!/bin/sh\nprintf "%s|%s" "$1" "$INVENIO_TOKEN" > "$0.seen"\n' });
    chmodSync(path.join(dir, "browser"), 0o755);
    return path.join(dir, "browser");
  };

  test("hands over the address as one argument, and not the token", async () => {
    const BROWSER = browser();
    const address = "http://127.0.0.1/records/1?a=$(id)&b=;";
    expect(await openInBrowser(address, { BROWSER, INVENIO_TOKEN: "secret" })).toBe(true);
    await expect.poll(() => readFileSync(`${BROWSER}.seen`, "utf8")).toBe(`${address}|`);
  });

  test("opens only web addresses, and tells when there is no browser", async () => {
    const BROWSER = browser();
    await expect(openInBrowser("file:///notes.txt", { BROWSER })).rejects.toMatchObject({ code: "bad_url" });
    expect(existsSync(`${BROWSER}.seen`)).toBe(false);
    expect(await openInBrowser("http://127.0.0.1/", { BROWSER: `${BROWSER}-missing` })).toBe(false);
  });
});
