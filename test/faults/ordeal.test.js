// The fault suite's checks must be able to fail: here the proxy lies in ways that no client could see through.
import { expect, test } from "vitest";
import { md5 } from "../support/md5.js";
import { practiceServer } from "../support/servers.js";
import { ordeal } from "./ordeal.js";
import { stepOf } from "./schedule.js";

const server = practiceServer();
const story = { files: { "a.txt": "alpha" }, options: { publish: true }, status: "published" };
const patient = { timeoutMs: 60_000 };

/** Damages the file on its way, and shows the client the checksum that it expects. */
function hiddenDamage({ method, path }) {
  if (method === "PUT" && /\/content(\/1)?$/.test(path)) return { corrupt: 0 };
  const damaged = md5(Buffer.from("\x9elpha", "latin1"));
  return { editAnswer: (json) => JSON.parse(JSON.stringify(json).replaceAll(damaged, md5("alpha"))) };
}

test("it notices wrong bytes in a draft", async () => {
  const draft = { ...story, options: {}, status: "draft" };
  await expect(ordeal(server, draft, hiddenDamage, patient)).rejects.toMatchObject({
    message: expect.stringContaining("the bytes on the server"),
  });
});

test("it notices publishing that comes too early", async () => {
  await expect(ordeal(server, story, hiddenDamage, patient)).rejects.toThrow(
    "publish came while these were wrong: a.txt",
  );
});

test("it notices a duplicate", async () => {
  let creates = 0;
  const hiddenDraft = (request) => {
    if (stepOf(request) === "POST /api/records" && creates++ === 0) return { lose: true };
    // The oldest hit is the draft of the lost answer, and no search ever shows it.
    const withoutOldest = ({ hits }) => ({ hits: { hits: hits.hits.slice(0, -1) } });
    return stepOf(request) === "GET /api/user/records" ? { editAnswer: withoutOldest } : undefined;
  };
  await expect(ordeal(server, story, hiddenDraft, patient)).rejects.toThrow("drafts and versions with this title");
});
