/** An embedded stand-in for an InvenioRDM server. Nothing in it is really published. */
import { mkdtempSync, rmSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { createApp } from "./app.js";
import { type PracticeFlavor, TRAITS } from "./flavor.js";
import { type Site, TOKEN } from "./http.js";
import { Store } from "./store.js";

export type { PracticeFlavor } from "./flavor.js";
export { PracticeFolderError } from "./store.js";

export interface PracticeOptions {
  /** Where it keeps its records. Default: a temporary folder, which is removed at the end. */
  dir?: string;
  /** Default: `stock`. */
  flavor?: PracticeFlavor;
  /** Keeps a new record out of searches for so long, as a real server does for about 1000. Default: 0. */
  indexLagMs?: number;
  /** Refuses the first publish as spam and then blocks the account, as Zenodo's moderation can. Default: false. */
  blocksAsSpam?: boolean;
}

export interface EmbeddedPractice {
  url: string;
  token: string;
  /** Answers requests for `url` inside this process. */
  fetch: typeof globalThis.fetch;
}

export interface RunningPractice {
  url: string;
  token: string;
  close(): Promise<void>;
}

const HOST = "127.0.0.1";
const temporary = new Set<string>();

function removeTemporary(dir: string): void {
  if (temporary.delete(dir)) rmSync(dir, { recursive: true, force: true });
}

function temporaryFolder(): string {
  if (!process.listeners("exit").includes(removeAllTemporary)) process.on("exit", removeAllTemporary);
  const dir = mkdtempSync(path.join(tmpdir(), "rdm-repo-practice-"));
  temporary.add(dir);
  return dir;
}

function removeAllTemporary(): void {
  temporary.forEach(removeTemporary);
}

function openSite({ dir, flavor = "stock", indexLagMs = 0, blocksAsSpam = false }: PracticeOptions): Site {
  const url = `http://${HOST}:${practicePort(flavor)}`;
  const store = new Store(path.resolve(dir ?? temporaryFolder()), flavor);
  return { url, store, traits: TRAITS[flavor], indexLagMs, blocksAsSpam };
}

/** The port in the address of `openPractice`, on which `repo practice` listens by default. */
export function practicePort(flavor: PracticeFlavor = "stock"): number {
  if (!Object.hasOwn(TRAITS, flavor)) throw new TypeError(`The flavor is "stock" or "zenodo", not "${flavor}".`);
  return TRAITS[flavor].port;
}

/** Opens the practice repository in this process, with no socket. Pass the result to `createClient`. */
export async function openPractice(options: PracticeOptions = {}): Promise<EmbeddedPractice> {
  const site = openSite(options);
  const handle = createApp(site);
  const fetch: typeof globalThis.fetch = async (input, init) => {
    const request = new Request(input, init);
    const { origin } = new URL(request.url);
    if (origin !== site.url) throw new TypeError(`This fetch reaches ${site.url} only, not ${origin}.`);
    request.signal.throwIfAborted();
    const response = await handle(request);
    request.signal.throwIfAborted();
    const location = request.redirect === "follow" && response.headers.get("location");
    if (location) return fetch(new URL(location, request.url), { headers: request.headers, signal: request.signal });
    const body = response.body?.pipeThrough(new TransformStream(), { signal: request.signal });
    return new Response(body, response);
  };
  return { url: site.url, token: TOKEN, fetch };
}

/** Serves the practice repository on 127.0.0.1. Default: a free port. */
export async function startPractice(options: PracticeOptions & { port?: number } = {}): Promise<RunningPractice> {
  const [{ createServer }, { getRequestListener }] = await Promise.all([
    import("node:http"),
    import("@hono/node-server"),
  ]);
  const site = openSite(options);
  // By default the adapter would replace `Request` and `Response` for the whole program.
  const listener = getRequestListener(createApp(site), { overrideGlobalObjects: false });
  const underWay = new Set<Promise<void>>();
  const server = createServer({ requestTimeout: 0, keepAliveTimeout: 120_000 }, (request, response) => {
    const work = listener(request, response).finally(() => underWay.delete(work));
    underWay.add(work);
  });
  await new Promise<void>((resolve, reject) => server.once("error", reject).listen(options.port ?? 0, HOST, resolve));
  site.url = `http://${HOST}:${(server.address() as AddressInfo).port}`;
  const close = async () => {
    const closed = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();
    await Promise.allSettled([closed, ...underWay]);
    removeTemporary(site.store.dir);
  };
  return { url: site.url, token: TOKEN, close };
}

/** Removes every record from a practice repository's folder, and returns how many there were. */
export async function emptyPractice(dir: string): Promise<number> {
  return Store.empty(path.resolve(dir));
}
