// Runs one deposit through the proxy until it is done, and checks the server from behind the proxy's back.
import { rmSync } from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { AbortedError, ChecksumError, NetworkError } from "../../src/sdk/errors.js";
import { folder, writeFiles } from "../support/folder.js";
import { md5 } from "../support/md5.js";
import { startProxy } from "../support/proxy.js";
import { uniqueTitle } from "../support/servers.js";
import { eventually, metadata, wire } from "../support/wire.js";
import { stepOf } from "./schedule.js";

/** After so many runs on the bad line, it mends, and one more run has to do. */
const BAD_RUNS = 6;
/** The failures after which a user is told to run the same command again. */
const WORTH_ANOTHER_RUN = [NetworkError, ChecksumError, AbortedError];

const digests = (files) => Object.fromEntries(Object.entries(files).map(([key, bytes]) => [key, md5(bytes)]));

async function heldBy(api, record) {
  const held = {};
  for (const { key, status, links } of (await api.read(record.links.files)).entries) {
    held[key] = status === "completed" ? md5(await api.download(links.content)) : status;
  }
  return held;
}

/** Returns once searches show all that was written before: a draft made now has reached the index. */
async function indexCaughtUp(api) {
  const { id, links } = await api.draft({ metadata: metadata({ title: uniqueTitle("Marker") }) });
  await eventually(async () => expect(await api.search("/api/user/records", { q: `id:"${id}"` })).toHaveLength(1));
  await api.delete(links.self);
}

async function expectOutcome(api, story, title, result) {
  await indexCaughtUp(api);
  const query = { q: `metadata.title:"${title}"`, allversions: true, sort: "version" };
  const hits = await api.search("/api/user/records", query);
  expect(hits.length, "drafts and versions with this title").toBe(story.versions ?? 1);
  expect(new Set(hits.map(({ parent }) => parent.id))).toEqual(new Set([result.concept_id]));

  const isPublished = story.status === "published";
  const [published, draft] = [`/api/records/${result.id}`, `/api/records/${result.id}/draft`];
  expect((await api.get(isPublished ? draft : published)).status, "the side that must not exist").toBe(404);
  const record = await api.read(isPublished ? published : draft);
  expect([record.status, result.status]).toEqual([story.status, story.status]);
  expect(record.metadata).toMatchObject({ title, version: story.meta?.version ?? "1" });
  expect(record.metadata.description).toContain(story.meta?.description ?? "Hourly");
  expect(result.doi).toBe(record.pids.doi?.identifier ?? null);
  expect(result.doi !== null).toBe(isPublished || story.options.reserveDoi === true);

  expect(await heldBy(api, record), "the bytes on the server").toEqual(digests(story.files));
  const reported = result.files.filter(({ action }) => action !== "removed");
  expect(Object.fromEntries(reported.map(({ key, checksum }) => [key, checksum]))).toEqual(digests(story.files));
  if (story.versions) expect(await heldBy(api, hits.at(-1)), "the first version").toEqual(digests(story.before));
  const { links = [], people = {} } = story.meta?.share ?? {};
  expect(record.parent.access.links).toHaveLength(links.length);
  expect(record.parent.access.grants).toHaveLength(Object.keys(people).length);
}

/** What is wrong with letting this request through, if it would publish or submit a draft. */
async function prematurity(api, story, request) {
  const [, draftPath, action] = /^(.*)\/actions\/(publish|submit-review)$/.exec(request.path) ?? [];
  if (!action) return undefined;
  if (!story.options[action === "publish" ? "publish" : "submit"]) return `${action} was not asked for`;
  const held = await heldBy(api, { links: { files: `${draftPath}/files` } }).catch((error) => error);
  if (held instanceof Error) {
    // Published already, by an attempt whose answer was lost.
    return (await api.get(draftPath)).status === 404 ? undefined : `the draft could not be read: ${held.message}`;
  }
  const wanted = digests(story.files);
  const wrong = Object.keys({ ...held, ...wanted }).filter((key) => held[key] !== wanted[key]);
  return wrong.length > 0 ? `${action} came while these were wrong: ${wrong}` : undefined;
}

/**
 * Deposits `story` under `schedule`, again and again until a run succeeds. With `wipe`, each run starts on a machine
 * with no local state. Returns the requests that were made; a failure lists them, with what the line did to each.
 */
export async function ordeal(server, story, schedule, { wipe = false, timeoutMs = 250, store } = {}) {
  const api = wire(server);
  const title = uniqueTitle("Fault");
  const creators = [{ name: "Carberry, Josiah" }];
  const base = { title, type: "dataset", creators, publisher: "Observatory", description: "Hourly.", version: "1" };
  const data = path.join(folder(), "data");
  const proxy = await startProxy(server.url, { store });
  const log = [];
  const early = [];
  let stateDir = folder();
  let record;
  const client = (options) => server.client({ url: proxy.url, stateDir, profile: story.profile, ...options });

  async function run(number) {
    const interruption = new AbortController();
    const isBad = number <= BAD_RUNS;
    let down = false;
    const controls = {
      number,
      interrupt: () => setTimeout(() => interruption.abort(), 2),
      takeLineDown() {
        down = true;
      },
    };
    proxy.rule = async (request) => {
      log.push(request);
      if (down) return { cut: true };
      const action = isBad ? schedule(request, controls) : undefined;
      early.push((await prematurity(api, story, request)) ?? []);
      return action;
    };
    log.push(`run ${number}`);
    const meta = { ...base, ...story.meta };
    const deposit = { paths: [data], meta, record, ...story.options, signal: interruption.signal };
    try {
      return await client(isBad ? { timeoutMs } : {}).deposit(deposit);
    } catch (error) {
      log.push(`failed: ${error.code}: ${error.message}`);
      if (!isBad || !WORTH_ANOTHER_RUN.some((kind) => error instanceof kind)) throw error;
      return undefined;
    } finally {
      await proxy.idle();
    }
  }

  try {
    if (story.before) {
      const first = await client().deposit({ paths: [writeFiles(data, story.before)], meta: base, publish: true });
      // With no state, a published record is changed only if it is named.
      if (wipe) record = first.id;
    }
    rmSync(data, { recursive: true, force: true });
    writeFiles(data, story.files);
    let result;
    for (let number = 1; !result; number++) {
      if (wipe) stateDir = folder();
      // With no state only a search finds the record, and no other machine starts within the index's second.
      if (wipe && number > 1) await indexCaughtUp(api);
      result = await run(number);
    }
    expect(early.flat(), early.flat().join("; ")).toEqual([]);
    await expectOutcome(api, story, title, result);
    return log.filter((entry) => typeof entry !== "string");
  } catch (error) {
    error.message += `\n\n${log.map(describe).join("\n")}`;
    throw error;
  } finally {
    await proxy.close();
    rmSync(data, { recursive: true, force: true });
  }
}

function describe(entry) {
  if (typeof entry === "string") return entry;
  const action = JSON.stringify(entry.action, (name, value) =>
    ["body", "headers"].includes(name) ? undefined : value,
  );
  return `  ${stepOf(entry)} ${entry.status ?? "-"} ${action ?? ""}`;
}

/** The seeds to run: `usual`, unless `FAULT_SEEDS` names one (`17`) or a range (`1-200`). */
export function seeds(usual) {
  if (!process.env.FAULT_SEEDS) return usual;
  const [first, last = first] = process.env.FAULT_SEEDS.split("-").map(Number);
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}
