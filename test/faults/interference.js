// One dataset is deposited while other things happen: a second machine deposits it too, a person changes the draft,
// requests are lost or land late, and local state disappears. The line is a `fetch`, so a schedule needs no socket.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import path from "node:path";
import pLimit from "p-limit";
import { test } from "vitest";
import { createClient } from "../../src/sdk/client.js";
import { RepoError } from "../../src/sdk/errors.js";
import { folder, writeFiles } from "../support/folder.js";
import { md5 } from "../support/md5.js";
import { wire } from "../support/wire.js";
import { awkwardCreators, awkwardTitle } from "./awkward-text.js";
import { ACTS, act } from "./person.js";
import { dice, pick } from "./schedule.js";

const FILES = { "a.txt": "alpha", "b.txt": "beta" };
const STORIES = {
  publish: { files: FILES, options: { publish: true } },
  review: { files: FILES, meta: { community: "open-science" }, options: { submit: true }, status: "in_review" },
  version: {
    before: FILES,
    files: { "a.txt": "other", "c.txt": "gamma" },
    meta: { version: "2" },
    options: { publish: true, prune: true },
  },
  correction: { before: FILES, files: FILES, meta: { description: "Corrected." }, options: { publish: true } },
};
const FAULTS = ["lose", "gateway", "gatewayAfter", "tooMany", "late", "late", "down"];
/** The first runs meet faults. The others have a good line, and show whether the deposit can still be finished. */
const BAD_RUNS = 2;
const MAX_RUNS = 5;

/** What a seed stands for. */
export function scheduleOf(seed) {
  const roll = dice("interference", seed);
  const story = pick(roll, ["publish", "publish", "publish", "review", "version", "version", "correction"]);
  const other = pick(roll, ["nobody", "person", "person", "rival", "rival", "both"]);
  const wipe = roll() < 0.4;
  const hasRival = other === "rival" || other === "both";
  // A draft that someone has renamed can only be recognised by local state.
  const acts = Object.keys(ACTS).filter((name) => name !== "retitle" || !(wipe || hasRival));
  const moment = () => (roll() < 0.4 ? "release" : 3 + Math.floor(roll() * 12));
  return {
    seed,
    story,
    wipe,
    faultRate: pick(roll, [0, 0.1, 0.25]),
    rivalStartsAt: hasRival ? Math.floor(roll() * roll() * 14) : undefined,
    person:
      other === "person" || other === "both"
        ? { act: pick(roll, acts), at: moment(), during429: roll() < 0.5 }
        : undefined,
    meta: {
      title: awkwardTitle(roll, randomUUID().slice(0, 8)),
      creators: awkwardCreators(roll),
      type: "dataset",
      publisher: "Observatory",
      description: "Hourly.",
      version: "1",
      access: { files: "restricted" },
    },
  };
}

const isRelease = ({ url }) => /\/actions\/(publish|submit-review)$/.test(url.pathname);
const gateway = (status) => new Response("<h1>Gateway</h1>", { status, headers: { "content-type": "text/html" } });
const tooMany = () => Response.json({ message: "Slow down." }, { status: 429, headers: { "retry-after": "0" } });

class Trial {
  log = [];
  /** The ids of all first drafts that the server made, whether or not a client learnt of them. */
  created = [];
  failures = [];
  successes = [];
  #late = [];
  #requestsOfFirst = 0;
  #draftId;
  #personDone = false;
  /** No client can call back a request to publish that is under way, so this excuses what it has done. */
  #releasedLate = false;
  #rival;

  constructor(server, schedule, tamper) {
    this.server = server;
    this.schedule = schedule;
    this.tamper = tamper;
    this.story = STORIES[schedule.story];
    this.api = wire(server);
    this.dir = folder();
  }

  /** Hands a request to the server, and notes what it made. */
  async #deliver(who, { url, method, headers, body }) {
    const answer = await (this.server.fetch ?? fetch)(url, { method, headers, body, redirect: "manual" });
    const text = await answer.text();
    this.log.push(`${who} ${method} ${url.pathname} ${answer.status}`);
    if (method === "POST" && url.pathname === "/api/records" && answer.status === 201) {
      const { id, metadata } = JSON.parse(text);
      this.created.push(id);
      this.storedTitle ??= metadata.title;
    }
    const shown = this.tamper?.({ url, method, who }, text) ?? text;
    return new Response(shown || null, { status: answer.status, headers: answer.headers });
  }

  async #landLateRequests({ all = false } = {}) {
    const due = this.#late.filter((request) => all || request.after-- <= 0);
    this.#late = this.#late.filter((request) => !due.includes(request));
    for (const request of due) {
      const { ok } = await this.#deliver("late", request);
      if (ok && isRelease(request)) this.#releasedLate = true;
    }
  }

  /** The fields and files in which a record or draft is not what the deposit asked for. */
  #wrongIn({ metadata, access, files }) {
    const { description, version } = { ...this.schedule.meta, ...this.story.meta };
    const held = Object.fromEntries(Object.values(files.entries ?? {}).map(({ key, checksum }) => [key, checksum]));
    const wanted = Object.fromEntries(Object.entries(this.story.files).map(([key, text]) => [key, md5(text)]));
    const checks = {
      title: metadata.title === this.storedTitle,
      description: metadata.description?.includes(description),
      version: metadata.version === version,
      access: access.files === "restricted",
      ...Object.fromEntries(Object.keys({ ...held, ...wanted }).map((key) => [key, held[key] === wanted[key]])),
    };
    return Object.keys(checks).filter((name) => !checks[name]);
  }

  /** With no other run at work, nothing changes between a run's last check and the arrival of its request. */
  async #assertFitForRelease({ url }) {
    if (this.schedule.rivalStartsAt !== undefined) return;
    const { status, body } = await this.api.get(url.pathname.replace(/\/actions\/.*/, ""));
    const wrong = status === 200 ? this.#wrongIn(body) : [];
    if (wrong.length > 0) this.failures.push(`A release was requested while these were wrong: ${wrong}`);
  }

  /** Lets the person act, if this is their moment. Returns whether the request is to meet a 429 meanwhile. */
  async #personsTurn(request) {
    const { person } = this.schedule;
    if (!person || this.#personDone || !this.#draftId) return false;
    if (person.at === "release" ? !isRelease(request) : this.#requestsOfFirst < person.at) return false;
    this.#personDone = true;
    this.log.push(`person: ${person.act}`);
    await act(this.api, person.act, this.#draftId);
    return person.during429;
  }

  #line(who, runNumber) {
    const roll = dice(this.schedule.seed, who, runNumber);
    let isDown = false;
    return async (address, { method, headers, body }) => {
      const url = new URL(address);
      const bytes = body ? Buffer.from(await new Response(body).arrayBuffer()) : undefined;
      // The real server drops an idle connection soon, which would be a fault that no seed asked for.
      const request = { url, method, headers: { ...headers, connection: "close" }, body: bytes };
      // `fetch` counts the bytes itself, and would add its own length to ours.
      delete request.headers["content-length"];
      if (isDown) throw new TypeError("fetch failed");
      if (isRelease(request)) await this.#assertFitForRelease(request);
      if (who === "first") {
        this.#draftId = /^\/api\/records\/([\w-]+)\/draft/.exec(url.pathname)?.[1] ?? this.#draftId;
        if (this.#requestsOfFirst++ === this.schedule.rivalStartsAt) this.#rival = this.#depositUntilDone("rival");
        if (await this.#personsTurn(request)) return tooMany();
      }
      await this.#landLateRequests();
      const rate = runNumber > BAD_RUNS ? 0 : this.schedule.faultRate * (method === "GET" ? 0.5 : 1.5);
      const fault = roll() < rate ? pick(roll, FAULTS) : undefined;
      if (!fault) return this.#deliver(who, request);

      this.log.push(`${who} ${method} ${url.pathname}: ${fault}`);
      if (fault === "tooMany") return tooMany();
      if (fault === "late") this.#late.push({ ...request, after: Math.floor(roll() * 15) });
      else if (fault !== "gateway") await this.#deliver(who, request);
      isDown = fault === "down";
      if (fault === "lose" || fault === "down") throw new TypeError("fetch failed");
      return gateway(fault === "late" ? 504 : 502);
    };
  }

  #deposit(machine, fetch, { files, meta, options }) {
    const { url, token } = this.server;
    const client = createClient({ url, token, fetch, stateDir: path.join(machine, "state"), retryDelaysMs: [0, 0, 0] });
    const data = path.join(machine, "data");
    rmSync(data, { recursive: true, force: true });
    return client.deposit({ paths: [writeFiles(data, files)], meta: { ...this.schedule.meta, ...meta }, ...options });
  }

  /** Runs the same deposit again after each failure, as a pipeline would. Returns the last error, if it never succeeds. */
  async #depositUntilDone(who) {
    const machine = path.join(this.dir, who);
    const knowsNothing = this.schedule.wipe || who === "rival";
    // With no state, a published record is changed only if it is named.
    const options = { ...this.story.options, record: knowsNothing ? this.firstVersion?.id : undefined };
    let error;
    for (let number = 1; number <= (who === "rival" ? 1 : MAX_RUNS); number++) {
      if (this.schedule.wipe) rmSync(path.join(machine, "state"), { recursive: true, force: true });
      if (number > BAD_RUNS) {
        await this.#rival;
        await this.#landLateRequests({ all: true });
      }
      try {
        const result = await this.#deposit(machine, this.#line(who, number), { ...this.story, options });
        this.log.push(`${who}: run ${number} succeeded`);
        await this.#checkSuccess(result);
        return undefined;
      } catch (thrown) {
        this.log.push(`${who}: run ${number} failed: ${thrown.code}: ${thrown.message}`);
        if (!(thrown instanceof RepoError)) this.failures.push(`Unexpected: ${thrown.stack}`);
        // These two tell the user to look at the record. A further run would go on to correct it.
        if (/_differently$/.test(thrown.code)) return thrown;
        const stopsAgain = number > BAD_RUNS && thrown.code === error?.code;
        error = thrown;
        if (stopsAgain) break;
      }
    }
    return error;
  }

  async #checkSuccess(result) {
    const status = this.story.status ?? "published";
    const { body } = await this.api.get(`/api/records/${result.id}${status === "published" ? "" : "/draft"}`);
    const wrong = body.status === status && result.status === status ? this.#wrongIn(body) : ["status"];
    if (wrong.length > 0) this.failures.push(`A run succeeded, but its record differs in: ${wrong}`);
    this.successes.push(result.id);
  }

  async #countReleased() {
    const released = [];
    for (const id of this.created) {
      const [published, draft] = [
        await this.api.get(`/api/records/${id}`),
        await this.api.get(`/api/records/${id}/draft`),
      ];
      if (published.status === 200 || draft.body?.status === "in_review") released.push(id);
    }
    return released.length;
  }

  async run() {
    const { story, schedule } = this;
    if (story.before) {
      const goodLine = (url, init) => this.#line("setup", MAX_RUNS)(url, init);
      const [machine, wanted] = [path.join(this.dir, "first"), this.story];
      this.story = { files: story.before, options: { publish: true } };
      this.firstVersion = await this.#deposit(machine, goodLine, this.story);
      this.story = wanted;
    }
    const error = await this.#depositUntilDone("first");
    await this.#rival;
    await this.#landLateRequests({ all: true });

    assert.equal(this.failures.length, 0, this.failures.join("; "));
    assert.ok((await this.#countReleased()) <= 1, "More than one record was published or submitted.");
    assert.ok(new Set(this.successes).size <= 1, "Two runs reported different records.");
    if (story.before && !schedule.person && !error) {
      const { body } = await this.api.get(`/api/records/${this.successes[0]}`);
      assert.ok(body.versions.is_latest, "A further version was published.");
    }
    // Unless a person interfered, only two drafts that both hold work, or a change at the last moment, need the user.
    const needsUser = /^(ambiguous_record|duplicate_record|\w+_differently)$/.test(error?.code);
    const isExcused = this.#releasedLate && /^(version_exists|published_differs)$/.test(error?.code);
    assert.ok(!error || schedule.person || needsUser || isExcused, "The deposit cannot be finished on a good line.");
    return error?.code ?? "done";
  }
}

/**
 * Plays one schedule, and throws if a promise was broken. Returns `done`, or the code with which the deposit stopped.
 * `tamper(request, text)` may replace the text of an answer, to show that these checks can fail.
 */
export async function play(server, schedule, tamper) {
  const trial = new Trial(server, schedule, tamper);
  try {
    return await trial.run();
  } catch (error) {
    error.message += `\n\n${JSON.stringify(schedule)}\n${trial.log.join("\n")}`;
    throw error;
  } finally {
    rmSync(trial.dir, { recursive: true, force: true });
  }
}

/** Declares tests that play these seeds, in groups so that a long run shows its progress and how the schedules ended. */
export function testSchedules(seeds, { groupSize, atOnce }, playSeed) {
  for (let start = 0; start < seeds.length; start += groupSize) {
    const group = seeds.slice(start, start + groupSize);
    test(`schedules ${group[0]} to ${group.at(-1)}`, { timeout: 3_600_000 }, async () => {
      const endings = await pLimit(atOnce).map(group, (seed) => playSeed(seed).catch((error) => error));
      const broken = endings.filter((ending) => ending instanceof Error);
      const tally = {};
      for (const ending of endings) {
        const name = ending instanceof Error ? "BROKEN" : ending;
        tally[name] = (tally[name] ?? 0) + 1;
      }
      if (process.env.FAULT_SEEDS)
        console.log(
          `${group[0]}-${group.at(-1)}`,
          JSON.stringify(tally),
          ...broken.map(({ message }) => `\n${message}`),
        );
      if (broken.length > 0) throw broken[0];
    });
  }
}
