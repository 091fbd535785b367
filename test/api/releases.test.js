import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createClient } from "../../src/sdk/client.js";
import { takeHits } from "../../src/sdk/endpoints/paging.js";
import { repo } from "../support/cli.js";
import { folder } from "../support/folder.js";
import { stubServer } from "../support/stub.js";

const send = (response, status, body = {}) =>
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));

/** A server with the routes of `server.release`, which a test may change. */
async function serverOfRelease(release) {
  const server = await stubServer({
    answer({ url }, response) {
      if (url.endsWith("/request-deletion")) return send(response, server.release >= 14 ? 405 : 404);
      if (url === "/api/vocabularies/") return send(response, server.release >= 13 ? 200 : 404);
    },
  });
  return Object.assign(server, { release });
}

const clientOf = ({ url, token }, options) => createClient({ url, token, retryDelaysMs: [], ...options });

describe("the server's release", () => {
  test.each([12, 13, 14])("%i is told by its routes, once for calls at the same time", async (release) => {
    const server = await serverOfRelease(release);
    const client = clientOf(server);
    expect(await Promise.all([client.serverRelease(), client.serverRelease()])).toEqual([release, release]);
    expect(server.requests).toHaveLength(release === 14 ? 1 : 2);
  });

  test("is unknown if the answers fit none, which the doctor says", async () => {
    const server = await stubServer();
    expect(await clientOf(server).serverRelease()).toBeUndefined();
    expect((await repo(["doctor"], { server })).stdout).toMatch(/^warning +release +Its answers fit no release/m);
  });

  test("is remembered for a day", async () => {
    const server = await serverOfRelease(12);
    await clientOf(server).serverRelease();
    server.release = 14;
    expect(await clientOf(server).serverRelease()).toBe(12);
    const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 25 * 3_600_000);
    onTestFinished(() => clock.mockRestore());
    expect(await clientOf(server).serverRelease()).toBe(14);
  });

  test("is asked again before anything is refused, so an upgraded server is not held to its past", async () => {
    const server = await serverOfRelease(12);
    const listShared = () => clientOf(server).records.minePage({ shared: true });
    await expect(listShared()).rejects.toMatchObject({ code: "server_too_old", params: { release: 12, since: 13 } });
    server.release = 13;
    expect((await listShared()).hits).toEqual([]);
  });

  test("can be learnt where nothing can be remembered", async () => {
    const stateDir = `${folder({ file: "" })}/file/state`;
    expect(await clientOf(await serverOfRelease(13), { stateDir }).serverRelease()).toBe(13);
  });
});

describe("a refused page size", () => {
  const TERMS = Array.from({ length: 60 }, (_, index) => ({ id: `term-${index}` }));

  async function serverWithPageLimit(limit, message) {
    const server = await stubServer({
      answer(request, response) {
        const query = new URL(request.url, server.url).searchParams;
        const [page, size] = [Number(query.get("page")), Number(query.get("size"))];
        if (size > limit) return send(response, 400, { message });
        const hits = TERMS.slice((page - 1) * size, page * size);
        const links = page * size < TERMS.length ? { next: "next" } : {};
        return send(response, 200, { hits: { hits, total: TERMS.length }, links });
      },
    });
    const sizes = () => server.requests.map(({ url }) => Number(/size=(\d+)/.exec(url)[1]));
    const listAll = async () => (await takeHits(clientOf(server).vocabularies.search("funders"))).map(({ id }) => id);
    return { sizes, listAll };
  }

  test.each([
    [40, "Page size cannot be greater than 40.", [100, 40, 40]],
    [25, "Invalid querystring parameters.", [100, 25, 25, 25]],
    [20, "That size is too large.", [100, 25, 10, 10, 10, 10, 10, 10]],
  ])("is lowered for a limit of %i, loses no hit, and is not asked for again", async (limit, message, expected) => {
    const { sizes, listAll } = await serverWithPageLimit(limit, message);
    expect(await listAll()).toEqual(TERMS.map(({ id }) => id));
    expect(sizes()).toEqual(expected);
    await listAll();
    expect(sizes().slice(expected.length)).toEqual(expected.filter((size) => size <= limit));
  });

  test("is not blamed for a search that fails at any size", async () => {
    const { sizes, listAll } = await serverWithPageLimit(0, "Invalid query string syntax.");
    await expect(listAll()).rejects.toThrow("Invalid query string syntax.");
    await expect(listAll()).rejects.toThrow();
    expect(sizes()).toEqual([100, 25, 100, 25]);
  });
});
