import "../test/support/short-keep-alive.js";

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
