// What gateways and firewalls do to requests, between a client and a server that both work.
import { expect, test } from "vitest";
import { repo as cli } from "../support/cli.js";
import { folder } from "../support/folder.js";
import { md5 } from "../support/md5.js";
import { gatewayError } from "../support/proxy.js";
import { eachServer } from "../support/servers.js";
import { draftBehindProxy, failure, isCommit, isContent, MiB, noise, on } from "../support/transfers.js";

const page = (status, title) => ({
  answer: { status, headers: { "content-type": "text/html" }, body: `<html><title>${title}</title></html>` },
});

/** Sends a request to the server that the proxy had held back. */
function deliverLate(server, { url, method, headers, store }, body) {
  const { authorization, "content-type": type = "application/json" } = headers;
  const origin = store ? "http://127.0.0.1:5018" : server.url;
  return fetch(origin + url, {
    method,
    body,
    headers: { "content-type": type, ...(authorization && { authorization }) },
  });
}

eachServer(
  "an upload that a gateway delivers late",
  (server) => {
    test("leaves the file whole, and publishing does not have to wait", async () => {
      const { id, repo, proxy, sent, stored, told } = await draftBehindProxy(server, { retryForMs: 60_000 });
      proxy.rule = on(isContent, { answer: gatewayError(504) });
      await repo.files.upload(id, folder({ f: "text" }));
      await deliverLate(server, sent(isContent)[0], "text");
      expect(await stored("f")).toBe(md5("text"));
      expect((await repo.drafts.publish(id)).is_published).toBe(true);
      expect(told()).not.toContain("late_request");
    });

    test("a late commit of a part that was never sent does not end as a hole", async () => {
      const { id, repo, proxy, api, sent, stored } = await draftBehindProxy(server);
      proxy.rule = async (request) => {
        if (isContent(request) && sent(isContent).length === 1) await api("/files/f/commit", { method: "POST" });
      };
      await repo.files.upload(id, folder({ f: "text" }));
      expect(await stored("f")).toBe(md5("text"));
    });
  },
  { since: 13 },
);

eachServer(
  "a gateway",
  (server) => {
    test.each([
      ["a stream", isContent, "new"],
      ["a deletion", ({ method }) => method === "DELETE", undefined],
    ])("that holds %s back makes publishing wait and look again, in a later run too", async (_, isHeld, body) => {
      const { id, repo, proxy, sent } = await draftBehindProxy(server);
      await repo.files.upload(id, folder({ f: "old", other: "stays" }));
      proxy.requests.length = 0;
      proxy.rule = on(isHeld, { answer: gatewayError(504) });
      await repo.files.upload(id, folder({ f: "new" }), { replace: true, transfer: "single" });
      const onNotice = ({ code }) => code === "late_request" && deliverLate(server, sent(isHeld)[0], body);
      const later = server.client({ url: proxy.url, retryForMs: 3000, onNotice });
      expect(await failure(later.drafts.publish(id))).toMatchObject({ code: "files_missing" });
    });

    test("that answers writes with a page and a 200 is not taken for the server", async () => {
      const { id, direct, proxy, through } = await draftBehindProxy(server);
      await direct.files.upload(id, folder({ f: "x" }));
      const link = await direct.links.create(id, { permission: "preview" });
      proxy.rule = ({ method }) => method !== "GET" && page(200, "Request Rejected");
      for (const args of [
        ["link", "rm", id, link.id, "--yes"],
        ["files", "rm", id, "f", "--yes"],
        ["access", "set", id, "--files", "restricted"],
        ["delete", id, "--yes"],
        ["api", "DELETE", `/api/records/${id}/draft`, "--yes"],
      ]) {
        const run = await cli(args, { server: through });
        expect([args[0], run.code, run.stdout]).toEqual([args[0], 6, ""]);
        expect(run.stderr).toMatch(/did not reach the repository.*Request Rejected/);
      }
    });

    test("whose page stands in for an export fails it", async () => {
      const { id, repo, proxy } = await draftBehindProxy(server);
      await repo.files.upload(id, folder({ "page.html": "<html>A file may be a page.</html>" }));
      await repo.drafts.publish(id);
      proxy.rule = ({ headers }) => headers.accept.includes("bibtex") && page(200, "Checking your browser");
      expect(await failure(repo.records.export(id, "bibtex"))).toMatchObject({ code: "blocked" });
      expect((await cli(["cat", id, "page.html"], { server })).stdout).toContain("may be a page");
    });

    test("that challenges every request is not blamed on the token, and fails `doctor`", async () => {
      const { id, repo, proxy, through } = await draftBehindProxy(server);
      proxy.rule = () => page(403, "Just a moment...");
      expect(await failure(repo.drafts.get(id))).toMatchObject({ code: "blocked" });
      const { code, json } = await cli(["doctor", "--json"], { server: through });
      expect([code, json.checks.find(({ name }) => name === "server").status]).toEqual([6, "failed"]);
    });

    test.each([
      ["auto", 500],
      ["single", 502],
    ])("whose storage alone is down is waited for (%s, %i)", async (transfer, status) => {
      const { id, repo, proxy, sent, stored } = await draftBehindProxy(server, { retryDelaysMs: [0], retryForMs: 500 });
      const bytes = noise(2 * MiB);
      proxy.rule = on(isContent, { answer: gatewayError(status) }, 2);
      await repo.files.upload(id, folder({ f: bytes }), { transfer });
      expect([sent(isCommit).length, await stored("f")]).toEqual([1, md5(bytes)]);
    });

    test("a `sha256:` checksum is compared, in both directions", async () => {
      const { id, repo, proxy, told } = await draftBehindProxy(server);
      const showing = (hex) => () => ({
        editAnswer: (json) => JSON.parse(JSON.stringify(json).replaceAll(md5("text"), `sha256:${hex}`)),
      });
      proxy.rule = showing("982d9e3eb996f559e633f4d194def3761d909f5a3b647d1a851fead67c32c9d1");
      await repo.files.upload(id, folder({ f: "text" }));
      await repo.files.download(id, folder());
      expect(told()).not.toContain("read_back");
      proxy.rule = showing("0".repeat(64));
      expect(await failure(repo.files.download(id, folder()))).toMatchObject({ code: "checksum_mismatch" });
    });

    test("a file of unknown size is downloaded", async () => {
      const { id, repo, proxy, through } = await draftBehindProxy(server);
      await repo.files.upload(id, folder({ f: "text" }));
      const editAnswer = (json) => JSON.parse(JSON.stringify(json), (name, value) => (name === "size" ? null : value));
      proxy.rule = () => ({ editAnswer });
      expect(await repo.files.download(id, folder())).toMatchObject([{ key: "f", size: 4 }]);
      expect((await cli(["cat", id, "f"], { server: through })).stdout).toBe("text");
    });
  },
  { ports: ["disk"] },
);
