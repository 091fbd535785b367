import { readFileSync, statSync } from "node:fs";
import http from "node:http";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { Agent, setGlobalDispatcher } from "undici";

// The test server drops a connection that was idle for 2 s, and says nothing of it. `fetch` would keep one for 4 s.
setGlobalDispatcher(new Agent({ keepAliveTimeout: 1000 }));

/** A plain request with no retry, independent of the code under test. A `body` that is no buffer goes as JSON. */
export async function call(token, method, url, body) {
  const raw = Buffer.isBuffer(body);
  const headers = { authorization: `Bearer ${token}` };
  if (body) headers["content-type"] = raw ? "application/octet-stream" : "application/json";
  const answer = await fetch(url, { method, headers, body: raw ? body : JSON.stringify(body) });
  if (!answer.ok) throw new Error(`${method} ${url}: ${answer.status} ${await answer.text()}`);
  return answer;
}

/** Makes a draft that awaits files with these keys, and returns its id. */
export async function draftWithKeys(token, url, record, keys) {
  const { id } = await (await call(token, "POST", `${url}/api/records`, record)).json();
  const entries = keys.map((key) => ({ key }));
  await (await call(token, "POST", filesOf(url, id), entries)).json();
  return id;
}

/**
 * Makes a draft and sends each file as one part, which is the route that `repo` takes. It returns the draft's id once
 * the server has every checksum.
 */
export async function draftWithSmallFiles(token, url, record, files, atOnce) {
  const send = async (...request) => (await call(token, ...request)).json();
  const { id } = await send("POST", `${url}/api/records`, record);
  const transfer = { type: "M", parts: 1, part_size: 5 * 2 ** 20 };
  const entries = files.map((file) => ({ key: path.basename(file), size: statSync(file).size, transfer }));
  await send("POST", filesOf(url, id), entries);
  await pLimit(atOnce).map(files, async (file) => {
    const entry = `${filesOf(url, id)}/${path.basename(file)}`;
    await send("PUT", `${entry}/content/1`, readFileSync(file));
    await send("POST", `${entry}/commit`);
  });
  while (!(await send("GET", filesOf(url, id))).entries.every(({ checksum }) => checksum)) await sleep(100);
  return id;
}

export const filesOf = (url, id) => `${url}/api/records/${id}/draft/files`;

/** A file's bytes as a stream. `fetch` takes many times as long over a gigabyte. */
export async function contentOf(token, url) {
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  const answer = await new Promise((resolve, reject) =>
    http.get(url, { headers, agent: false }, resolve).on("error", reject),
  );
  if (answer.statusCode === 200) return answer;
  answer.resume();
  if (answer.statusCode === 302) return contentOf(undefined, answer.headers.location);
  throw new Error(`GET ${url}: ${answer.statusCode}`);
}
