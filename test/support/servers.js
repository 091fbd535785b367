import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, describe, inject } from "vitest";
import { createClient } from "../../src/sdk/index.js";
import { folder } from "./folder.js";

/** The real server's addresses and tokens in the live suite; `undefined` otherwise. */
const live = inject("invenio");

/** Retries at once, so that a test of failures takes no time. */
const QUICK = { retryDelaysMs: [0, 10, 10, 10] };

function describeServer(kind, { url, token, tokens }) {
  return {
    kind,
    url,
    token,
    client: (options) => createClient({ url, token, ...QUICK, ...options }),
    /** The real server as `owner`, `colleague`, `curator`, `outsider` or `hidden`; as `guest`, with no token. */
    as: (user) => describeServer(kind, { url, token: tokens[user], tokens }),
  };
}

/** The real server as its user `owner`, with files on `disk` or on `s3`. For `test/live`. */
export function realServer(kind = "disk") {
  return describeServer(kind, { url: live.urls[kind], token: live.tokens.owner, tokens: live.tokens });
}

/** A practice repository for the enclosing suite. Its fields are filled in before the first test. */
export function practiceServer(options) {
  const server = { kind: "practice" };
  let running;
  beforeAll(async () => {
    const { startPractice } = await import("../../src/practice/index.js");
    running = await startPractice({ dir: folder(), ...options });
    Object.assign(server, describeServer("practice", running));
  });
  afterAll(() => running?.close());
  return server;
}

/** Declares a suite on the practice repository, or in the live run on the real server's `ports`. */
export function eachServer(name, suite, { ports = ["disk", "s3"] } = {}) {
  for (const kind of live ? ports : ["practice"]) {
    describe(`${name} (${kind})`, () => suite(live ? realServer(kind) : practiceServer()));
  }
}

/** A title that no other test or run has used: a deposit finds its record by title and creators. */
export function uniqueTitle(words = "Test record") {
  return `${words} ${randomUUID().slice(0, 13).replace("-", "")}`;
}
