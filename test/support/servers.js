import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, describe, inject, test } from "vitest";
import { createClient } from "../../src/sdk/client.js";
import { folder } from "./folder.js";

/** The real server's addresses and tokens in the live suite; `undefined` otherwise. */
const live = inject("invenio");

/** The InvenioRDM release under test: 12, 13 or 14. The practice repository behaves as 14 does. */
export const release = live?.release ?? 14;

/** Whether the server under test stands behind nginx and uWSGI. */
export const behindNginx = live?.behindNginx ?? false;

/** Retries at once, so that a test of failures takes no time. */
const QUICK = { retryDelaysMs: [0, 10, 10, 10] };

function describeServer(kind, { url, token, tokens }) {
  return {
    kind,
    release,
    behindNginx,
    url,
    token,
    client: (options) => createClient({ url, token, ...QUICK, ...options }),
    /** The real server as `owner`, `colleague`, `curator`, `outsider`, `hidden`, `administrator` or `guest`. */
    as: (user) => describeServer(kind, { url, token: tokens[user], tokens }),
  };
}

/** The real server as its user `owner`, with files on `disk` or on `s3`. For `test/live`. */
export function realServer(kind = "disk") {
  return describeServer(kind, { url: live.urls[kind], token: live.tokens.owner, tokens: live.tokens });
}

/** A practice repository for the enclosing suite. Its fields are filled in before the first test. */
export function practiceServer(options) {
  const server = { kind: "practice", release, behindNginx };
  let running;
  beforeAll(async () => {
    const { startPractice } = await import("../../src/practice/index.js");
    running = await startPractice({ dir: folder(), ...options });
    Object.assign(server, describeServer("practice", running));
  });
  afterAll(() => running?.close());
  return server;
}

/**
 * Declares a suite on the practice repository, or in a live run on those of the real server's `ports` that the run uses.
 * The suite is skipped on a release before `since`.
 */
export function eachServer(name, suite, { ports = ["disk", "s3"], since = 12 } = {}) {
  const kinds = live ? ports.filter((port) => live.ports.includes(port)) : ["practice"];
  if (kinds.length === 0 || release < since) {
    test.skip(`${name} (does not apply to this server)`, () => {});
    return;
  }
  for (const kind of kinds) {
    describe(`${name} (${kind})`, () => suite(live ? realServer(kind) : practiceServer()));
  }
}

/** A title that no other test or run has used: a deposit finds its record by title and creators. */
export function uniqueTitle(words = "Test record") {
  return `${words} ${randomUUID().slice(0, 13).replace("-", "")}`;
}
