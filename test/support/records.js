import { onTestFinished } from "vitest";
import { repo } from "./cli.js";
import { folder } from "./folder.js";
import { startProxy } from "./proxy.js";
import { uniqueTitle } from "./servers.js";

/** A complete draft with one file, `data.txt`. `more` joins its record file. */
export async function draftOn(server, more = {}) {
  const client = server.client();
  const draft = await client.drafts.create({
    title: uniqueTitle(),
    type: "dataset",
    creators: [{ name: "Carberry, Josiah" }],
    publisher: "Coastal Observatory",
    ...more,
  });
  await client.files.upload(draft, folder({ "data.txt": "readings" }));
  return client.drafts.get(draft);
}

export async function publishedOn(server, more) {
  return server.client().drafts.publish(await draftOn(server, more));
}

/** Runs `repo ARGS --json` as the user of `server`. `error` is the failure's code. */
export async function command(server, ...args) {
  const { code, stdout, stderr, json } = await repo([...args, "--json"], { server });
  return { code, stdout, stderr, json, error: json.error?.code };
}

/** The same for a command that must succeed. Returns its JSON. */
export async function done(server, ...args) {
  const { code, stdout, json } = await command(server, ...args);
  if (code !== 0) throw new Error(`repo ${args.join(" ")} exited ${code}: ${stdout}`);
  return json;
}

/** What the server itself answers this user, or the holder of a link's token, with no client in between. */
export async function statusFor({ url, token }, path, { method, linkToken } = {}) {
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  const answer = await fetch(`${url}/api/records/${path}${linkToken ? `?token=${linkToken}` : ""}`, {
    method,
    headers,
  });
  await answer.arrayBuffer();
  return answer.status;
}

/** A client whose first `method` request to a path that matches reaches the server, but loses its answer. */
export async function losingAnswer(server, method, path) {
  const matches = (request) => request.method === method && path.test(request.path);
  const sent = () => proxy.requests.filter(matches).length;
  const proxy = await startProxy(server.url, { rule: (request) => matches(request) && sent() === 1 && { lose: true } });
  onTestFinished(() => proxy.close());
  return { client: server.client({ url: proxy.url }), sent };
}

/** For `expect.poll` on what a search shows. */
export const INDEXED = { timeout: 20_000, interval: 300 };
