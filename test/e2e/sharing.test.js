import { expect, test } from "vitest";
import { dayAfter } from "../../src/sdk/rules/days.js";
import { repo } from "../support/cli.js";
import { command, done, draftOn, losingAnswer, publishedOn, statusFor } from "../support/records.js";
import { eachServer } from "../support/servers.js";

const ONE_PORT = { ports: ["disk"] };
const SHUT_FILES = { access: { files: "restricted" } };

eachServer(
  "secret links",
  (server) => {
    const guest = () => ({ url: server.url });

    test("a link opens the draft until it is revoked, and only two commands print it", async () => {
      const { id } = await draftOn(server);
      const link = await done(server, "link", "create", id, "--name", "Reviewers", "--expires", "30d");
      expect(link).toMatchObject({ name: "Reviewers", permission: "preview", expires: dayAfter(30) });
      expect(link.url).toContain(`/records/${id}?preview=1&token=${link.token}`);
      expect(await statusFor(guest(), `${id}/draft`)).toBe(403);
      expect(await statusFor(guest(), `${id}/draft`, { linkToken: link.token })).toBe(200);

      expect((await done(server, "link", "ls", id, "--show-secrets"))[0].url).toBe(link.url);
      const others = [
        ["link", "ls", id],
        ["link", "set", id, "Reviewers", "--permission", "edit"],
        ["link", "rm", id, link.url],
        ["share", "ls", id],
        ["show", id],
        ["api", "GET", `/api/records/${id}/access/links`],
      ];
      for (const args of others.flatMap((line) => [line, [...line, "--json"]])) {
        const { stdout, stderr } = await repo([...args, "--verbose"], { server });
        expect(stdout + stderr, args.join(" ")).not.toContain(link.token);
      }

      expect((await command(server, "link", "rm", id, "Reviewers")).error).toBe("needs_yes");
      await done(server, "link", "rm", id, "Reviewers", "--yes");
      expect(await statusFor(guest(), `${id}/draft`, { linkToken: link.token })).toBe(403);
    });

    test("a view link waits for publishing, also for a caller who still holds the draft", async () => {
      const draft = await draftOn(server, SHUT_FILES);
      expect(await command(server, "link", "create", draft.id, "-p", "view")).toMatchObject({
        code: 5,
        error: "view_link_on_draft",
      });
      await server.client().drafts.publish(draft);
      const link = await server.client().links.create(draft, { permission: "view", expires: "" });
      expect(link.expires).toBeNull();
      const content = `${draft.id}/files/data.txt/content`;
      expect([await statusFor(guest(), content), await statusFor(guest(), content, { linkToken: link.token })]).toEqual(
        [403, 200],
      );
    });

    test("an expiry can only come sooner, and a name that two links share names neither", async () => {
      const { id } = await draftOn(server);
      const first = await done(server, "link", "create", id, "--name", "Lab", "--expires", "30d");
      expect((await command(server, "link", "set", id, "Lab", "--expires", "never")).error).toBe("link_postponed");
      expect(await done(server, "link", "set", id, "Lab", "--expires", "7d")).toMatchObject({
        expires: dayAfter(7),
        name: "Lab",
      });
      expect((await command(server, "link", "create", id, "--expires", "2020-01-01")).error).toBe("date_not_future");
      await done(server, "link", "create", id, "--name", "Lab");
      const { json } = await command(server, "link", "rm", id, "Lab", "--yes");
      expect(json.error).toMatchObject({ code: "ambiguous", hint: expect.stringContaining(first.id) });
    });

    test("a lost answer makes one link, beside an older one of that name", async () => {
      const { id } = await draftOn(server);
      const older = await server.client().links.create(id, { permission: "preview", name: "Lab" });
      const { client, sent } = await losingAnswer(server, "POST", /links$/);
      const made = await client.links.create(id, { permission: "preview", name: "Lab" });
      expect([sent(), (await client.links.list(id)).map((link) => link.id).sort()]).toEqual([
        1,
        [older.id, made.id].sort(),
      ]);
    });
  },
  ONE_PORT,
);

eachServer(
  "people and settings",
  (server) => {
    test("sharing again changes the level, and a wrong name among right ones grants nothing", async () => {
      const { id } = await draftOn(server);
      const levels = async () => {
        const { people, groups } = await done(server, "share", id);
        return [...people, ...groups].map((grant) => `${grant.username ?? grant.name}:${grant.permission}`);
      };
      const near = await command(server, "share", "add", id, "colleague", "coll", "--group", "lab");
      expect([near.code, near.json.error.hint, await levels()]).toEqual([2, expect.stringContaining("colleague"), []]);
      expect((await command(server, "share", "set", id, "colleague", "-p", "edit")).code).toBe(4);

      await done(server, "share", "add", id, "colleague", "--group", "lab");
      await done(server, "share", "add", id, "Colleague", "-p", "edit");
      expect(await levels()).toEqual(["colleague:edit", "lab:view"]);
      await done(server, "share", "rm", id, "colleague");
      expect(await levels()).toEqual(["lab:view"]);
      const { owner } = await done(server, "share", "ls", id);
      expect((await command(server, "share", "rm", id, owner.id)).error).toBe("owner_fixed");
    });

    test("a lost answer does not fail a grant", async () => {
      const { id } = await draftOn(server);
      const { client, sent } = await losingAnswer(server, "POST", /grants$/);
      await client.grants.add(id, { person: "colleague" }, { permission: "edit" });
      expect([sent(), await client.grants.list(id)]).toMatchObject([
        1,
        [{ username: "colleague", permission: "edit" }],
      ]);
    });

    test("settings change only what is named", async () => {
      const { id } = await draftOn(server);
      await done(server, "share", "settings", id, "--user-requests", "--conditions", "n < 5 & <b>");
      await done(server, "share", "settings", id, "--link-expiry", "60");
      expect(await done(server, "share", "settings", id)).toEqual({
        allow_user_requests: true,
        allow_guest_requests: false,
        accept_conditions_text: "<p>n &lt; 5 &amp; &lt;b&gt;</p>",
        secret_link_expiration: 60,
      });
      const cleared = await done(server, "share", "settings", id, "--conditions", "", "--no-user-requests");
      expect(cleared).toMatchObject({
        accept_conditions_text: null,
        allow_user_requests: false,
        secret_link_expiration: 60,
      });
      expect((await command(server, "share", "settings", id, "--link-expiry", "45")).error).toBe("bad_link_expiration");
    });
  },
  ONE_PORT,
);

eachServer(
  "access",
  (server) => {
    const download = (id) => statusFor({ url: server.url }, `${id}/files/data.txt/content`);
    const set = (id, ...flags) => command(server, "access", "set", id, ...flags);

    test("an embargo needs something to restrict, and opening ends it", async () => {
      const { id } = await draftOn(server);
      expect(await set(id, "--embargo", "2099-01-01")).toMatchObject({ code: 2, error: "embargo_restricts_nothing" });
      await set(id, "--record", "restricted", "--embargo", "2099-01-01", "--reason", "Paper");
      expect(await done(server, "access", "show", id)).toMatchObject({
        status: "embargoed",
        files: "restricted",
        embargo: { until: "2099-01-01", reason: "Paper" },
      });
      expect((await set(id, "--record", "public", "--files", "public")).json).toMatchObject({
        status: "public",
        embargo: null,
      });
      expect((await set(id, "--files", "restricted", "--publish")).error).toBe("first_publication");
      expect((await server.client().drafts.get(id)).metadata.publisher).toBe("Coastal Observatory");
    });

    test("a published record opens only with both --open-access and --publish", async () => {
      const { id } = await publishedOn(server, { access: { files: "restricted", embargo: { until: "2099-01-01" } } });
      expect((await set(id, "--files", "public", "--publish")).error).toBe("opens_access");
      expect((await set(id, "--embargo", "2098-01-01")).error).toBe("opens_access");
      expect(await statusFor(server, `${id}/draft`)).toBe(404);

      expect((await set(id, "--files", "public", "--open-access")).stderr).toContain("unchanged");
      expect(await done(server, "access", "show", id)).toMatchObject({
        status: "files_embargoed",
        pending: { status: "public" },
      });
      expect((await set(id, "--files", "public", "--publish")).error).toBe("opens_access");
      expect(await download(id)).toBe(403);
      expect((await set(id, "--files", "public", "--open-access", "--publish")).json).toMatchObject({
        is_draft: false,
        status: "public",
      });
      expect(await download(id)).toBe(200);
    });

    test("--publish does not carry a waiting correction out with it", async () => {
      const { id, metadata } = await publishedOn(server);
      await server.client().drafts.update(id, { title: "Half thought through" });
      const { json } = await set(id, "--files", "restricted", "--publish");
      expect(json.error).toMatchObject({
        code: "pending_correction",
        message: expect.stringContaining("metadata.title"),
      });
      expect((await server.client().records.get(id)).metadata.title).toBe(metadata.title);

      expect((await done(server, "delete", id, "--yes")).outcome).toBe("correction-discarded");
      expect((await set(id, "--files", "restricted", "--publish")).code).toBe(0);
      expect(await download(id)).toBe(403);
    });

    test("the next version of a restricted record does not open unasked", async () => {
      const next = await done(server, "version", "new", (await publishedOn(server, SHUT_FILES)).id);
      expect((await set(next.id, "--files", "public")).error).toBe("opens_access");
    });
  },
  ONE_PORT,
);
