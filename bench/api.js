import http from "node:http";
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
