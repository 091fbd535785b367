import { describe, expect, test } from "vitest";
import { folder } from "../support/folder.js";
import { practiceServer } from "../support/servers.js";
import { draftBehindProxy, failure, isStream, MiB, md5, noise, partOf } from "../support/transfers.js";

describe("a server like Zenodo, with no profile that says so", () => {
  const server = practiceServer({ flavor: "zenodo" });

  test("takes the multipart init and refuses the parts, so the file goes as one stream and can be published", async () => {
    const { id, repo, sent, stored, told } = await draftBehindProxy(server);
    const bytes = noise(33 * MiB);
    await repo.files.upload(id, folder({ f: bytes }));
    expect(sent(partOf).map(({ status }) => status)).toContain(403);
    expect(sent(isStream)).toHaveLength(1);
    expect(told()).toContain("cannot_resume");
    expect(await stored("f")).toBe(md5(bytes));
    expect((await repo.drafts.publish(id)).is_published).toBe(true);
  });

  test("is not sent one stream where multipart was demanded", async () => {
    const { id, repo, sent } = await draftBehindProxy(server);
    const error = await failure(repo.files.upload(id, folder({ f: "x" }), { transfer: "multipart" }));
    expect(error).toMatchObject({ code: "no_multipart" });
    expect(sent(isStream)).toEqual([]);
  });

  test("refuses an empty file only at its commit, which the error explains", async () => {
    const { id, repo, stored } = await draftBehindProxy(server);
    const error = await failure(repo.files.upload(id, folder({ empty: "", f: "x" })));
    expect(error.hint).toContain("--skip-empty");
    expect(await stored("f")).toBe(md5("x"));
  });
});
