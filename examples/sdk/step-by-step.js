// A record's life, one call at a time: draft, files, a link for reviewers, publishing, a second version, download.
// After `npm ci`: node examples/sdk/step-by-step.js
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { createClient } from "rdm-repo";
import { startPractice } from "rdm-repo/practice";

const data = fileURLToPath(new URL("../data", import.meta.url));
const copy = await mkdtemp(path.join(tmpdir(), "tides-"));

// For a real server, give createClient its address and your token.
const practice = await startPractice();
const repo = createClient({ url: practice.url, token: practice.token });

try {
  const draft = await repo.drafts.create({
    title: "Tide gauge readings, step by step",
    type: "dataset",
    creators: [{ name: "Carberry, Josiah" }],
    publisher: "Coastal Observatory",
    version: "1",
  });
  await repo.files.upload(draft, data, {
    onProgress: (event) => event.type === "completed" && console.log(`Uploaded ${event.key}`),
    signal: AbortSignal.timeout(600_000),
  });

  // `link.url` opens the draft to whoever has it, so send it, but keep it out of logs.
  const link = await repo.links.create(draft, { permission: "preview", name: "Reviewers" });
  console.log(`Made a ${link.permission} link`);

  const record = await repo.drafts.publish(draft);
  console.log(`Published version 1 as ${record.pids.doi?.identifier}`);

  const next = await repo.versions.create(record, { importFiles: true });
  await repo.files.delete(next, "readings/south-quay.csv");
  await repo.drafts.update(next, { version: "2", description: "Without the station that was out of order." });
  const second = await repo.drafts.publish(next);
  console.log(`Published version 2 as ${second.pids.doi?.identifier}`);

  const files = await repo.files.download(second, copy);
  console.log(`Downloaded and verified ${files.length} files`);
} finally {
  await practice.close();
  await rm(copy, { recursive: true });
}
