import { describe, expect, test } from "vitest";
import { takeHits } from "../../src/sdk/endpoints/paging.js";
import { repo } from "../support/cli.js";
import { command, done, draftOn, INDEXED, losingAnswer, publishedOn, statusFor } from "../support/records.js";
import { eachServer, release, uniqueTitle } from "../support/servers.js";

const ids = (hits) => hits.map(({ id }) => id).sort();

eachServer(
  "finding things",
  (server) => {
    test("ls filters by status, search sees only what is published, and both page", async () => {
      const word = uniqueTitle("").trim();
      const titled = (n) => ({ title: `Gauge ${word} ${n}` });
      const [draft, first, second, chosen] = [
        await draftOn(server, titled(1)),
        await publishedOn(server, titled(2)),
        await publishedOn(server, titled(3)),
        await draftOn(server, titled(4)),
      ];
      await done(server, "review", "set", chosen.id, "open-science");
      const next = await done(server, "version", "new", first.id);
      const listed = async (...args) => ids(await done(server, ...args));
      const expected = {
        // Before InvenioRDM 14, choosing a community does not reach the search index.
        ...(release >= 14 && { draft: [draft], draft_with_review: [chosen] }),
        new_version_draft: [next],
        unpublished: [draft, chosen, next],
        in_review: [],
      };
      for (const [status, records] of Object.entries(expected)) {
        await expect.poll(() => listed("ls", word, "--status", status), INDEXED).toEqual(ids(records));
      }
      await expect.poll(() => listed("search", "gauge", word), INDEXED).toEqual(ids([first, second]));
      expect(await listed("search", word, "--type", "software")).toEqual([]);
      expect(await listed("search", word, "--type", "dataset")).toHaveLength(2);
      expect(await listed("search", "--query", `metadata.title:"${word} 3"`)).toEqual([second.id]);
      expect(await listed("ls", word.slice(0, -2), "--status", "draft")).toContain(draft.id);

      const { records } = server.client();
      expect(ids(await takeHits(records.search({ text: word, size: 1 })))).toEqual(ids([first, second]));
      expect(await records.searchPage({ text: word, size: 1, page: 2 })).toMatchObject({ total: 2, hasNext: false });
      expect((await command(server, "search", word, "--limit", "1")).stderr).toContain("more");
    });

    test.each(["open-sci/", 'a "b', "x\\", "title:(", "AND", "a OR", "*", "<>~^[]{}"])(
      "the typed text %j is no syntax",
      async (text) => {
        for (const verb of [["search"], ["ls"], ["community", "search"], ["vocab", "licenses"]]) {
          expect(await command(server, ...verb, "--limit", "1", text), verb.join(" ")).toMatchObject({ code: 0 });
        }
      },
    );

    test("vocabularies come as ids with titles", async () => {
      expect(await done(server, "vocab", "languages", "germ")).toContainEqual(
        expect.objectContaining({ id: "deu", title: "German" }),
      );
      const recommended = ids(await done(server, "vocab", "licenses", "--tag", "recommended"));
      expect([recommended.includes("cc-by-4.0"), recommended.length < 20]).toEqual([true, true]);
      expect(await done(server, "vocab", "resourcetypes")).toEqual(await done(server, "vocab", "resource-types"));
      expect(await command(server, "vocab", "colours")).toMatchObject({ code: 2, error: "bad_vocabulary" });
      const { vocabularies } = server.client();
      expect([(await vocabularies.get("languages", "eng")).title, await vocabularies.get("languages", "en")]).toEqual([
        "English",
        undefined,
      ]);
    });

    test("open prints the page, or the preview", async () => {
      const { id } = await draftOn(server);
      expect((await done(server, "open", id)).url).toMatch(new RegExp(`/uploads/${id}$`));
      expect((await repo(["open", id, "--preview", "--print"], { server })).stdout).toMatch(
        new RegExp(`/records/${id}\\?preview=1\n$`),
      );
    });

    describe("versions", () => {
      test("a new one takes the files along, is started once, and can be published as it is", async () => {
        const first = await publishedOn(server, { version: "1" });
        const next = await done(server, "version", "new", first.id, "--set", "version=2");
        expect(next).toMatchObject({
          status: "new_version_draft",
          outcome: "created",
          version: "2",
          files: ["data.txt"],
        });
        for (const name of [first.id, first.parent.id, next.id]) {
          expect(await done(server, "version", "new", name)).toMatchObject({
            id: next.id,
            outcome: "existing",
            version: "2",
          });
        }
        await done(server, "publish", next.id);
        const versions = async () => (await done(server, "version", "ls", first.id)).map(({ version }) => version);
        await expect.poll(versions, INDEXED).toEqual(["2", "1"]);
        expect((await done(server, "version", "new", first.id, "--no-files")).files).toEqual([]);
      });

      test("a lost answer makes one draft, and a draft has no next version", async () => {
        const first = await publishedOn(server);
        const { client } = await losingAnswer(server, "POST", /versions$/);
        const next = await client.versions.create(first.id, { importFiles: true });
        expect([next.versions.index, next.files.count]).toEqual([2, 1]);
        expect(await command(server, "version", "new", (await draftOn(server)).id)).toMatchObject({
          code: 5,
          error: "not_published",
        });
      });
    });

    test("deleting a draft needs a yes, typed or as a flag", async () => {
      const { id } = await draftOn(server);
      expect(await command(server, "delete", id)).toMatchObject({ code: 2, error: "needs_yes" });
      expect((await repo(["delete", id], { server, tty: true, stdin: "n\n" })).code).toBe(2);
      expect(await statusFor(server, `${id}/draft`)).toBe(200);
      expect((await repo(["delete", id], { server, tty: true, stdin: "y\n" })).stdout).toContain("Deleted draft");
      expect(await statusFor(server, `${id}/draft`)).toBe(404);
    });

    test("a submission is made once, holds the draft, and can be taken back", async () => {
      const { id } = await draftOn(server);
      expect((await command(server, "review", "submit", id)).error).toBe("no_community");
      expect(await done(server, "review", "set", id, "open-science")).toMatchObject({
        status: "draft_with_review",
        community: { slug: "open-science" },
      });
      expect((await command(server, "publish", id)).error).toBe("has_community");
      const { client, sent } = await losingAnswer(server, "POST", /submit-review$/);
      expect([(await client.reviews.submit(id)).status, sent()]).toEqual(["in_review", 1]);
      for (const args of [
        ["delete", id, "--yes"],
        ["review", "rm", id],
        ["review", "submit", id],
      ]) {
        expect(await command(server, ...args)).toMatchObject({ code: 5, error: "in_review" });
      }
      expect(await done(server, "review", "cancel", id)).toMatchObject({ status: "draft", community: null });
    });
  },
  { ports: ["disk"] },
);
