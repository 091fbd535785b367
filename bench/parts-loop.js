// The least that a verified upload in parts must ask of the line and the server: `node parts-loop.js RECORD.json FILE...`.
// It checks nothing and hashes nothing, but it does wait until the server has worked out its own digest.
import { createReadStream, readFileSync, statSync } from "node:fs";
import https from "node:https";
import path from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const CONNECTIONS = 16;
const LARGEST_PART = 64 * 2 ** 20;

const { INVENIO_URL: url, INVENIO_TOKEN: token } = process.env;
const [meta, ...files] = process.argv.slice(2);

/** `body` is a stream of `length` bytes, or else goes as JSON. */
async function call(method, address, body, length) {
  const type = length ? { "content-type": "application/octet-stream", "content-length": length } : {};
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json", ...type };
  const answer = await new Promise((resolve, reject) => {
    const request = https.request(address, { method, headers }, resolve).on("error", reject);
    if (length) body.pipe(request);
    else request.end(JSON.stringify(body));
  });
  if (answer.statusCode >= 400) throw new Error(`${method} ${address}: ${answer.statusCode}`);
  return json(answer);
}

/** The parts are as few as give every connection the same amount to send. */
function planOf(file) {
  const { size } = statSync(file);
  const partSize = Math.min(Math.ceil((size * files.length) / CONNECTIONS), LARGEST_PART, size);
  const transfer = { type: "M", parts: Math.ceil(size / partSize), part_size: partSize };
  return { key: path.basename(file), size, transfer };
}

async function sendPart({ file, entry, part }) {
  const start = (part.part - 1) * entry.transfer.part_size;
  const length = Math.min(entry.transfer.part_size, entry.size - start);
  await call(
    "PUT",
    part.url,
    createReadStream(file, { start, end: start + length - 1, highWaterMark: 2 ** 19 }),
    length,
  );
}

async function commitAndAwaitDigest({ links }) {
  let { checksum } = await call("POST", links.commit);
  while (!checksum) {
    await sleep(200);
    ({ checksum } = await call("GET", links.self));
  }
}

const draft = await call("POST", `${url}/api/records`, JSON.parse(readFileSync(meta, "utf8")));
const { entries } = await call("POST", draft.links.files, files.map(planOf));
const parts = files.flatMap((file) => {
  const entry = entries.find(({ key }) => key === path.basename(file));
  return entry.links.parts.map((part) => ({ file, entry, part }));
});
const unsent = new Set(parts);
const waiting = parts.values();
const digests = [];
await Promise.all(
  Array.from({ length: CONNECTIONS }, async () => {
    for (const next of waiting) {
      await sendPart(next);
      unsent.delete(next);
      const isFileComplete = ![...unsent].some(({ entry }) => entry === next.entry);
      if (isFileComplete) digests.push(commitAndAwaitDigest(next.entry));
    }
  }),
);
await Promise.all(digests);
console.log(draft.id);
