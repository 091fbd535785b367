// Tells failures apart by their class and `code`, and lists a record's problems.
// After `npm ci`: node examples/sdk/errors.js
import { createClient, InputError, RepoError } from "rdm-repo";
import { startPractice } from "rdm-repo/practice";

const practice = await startPractice();
const repo = createClient({ url: practice.url, token: practice.token });
const stranger = createClient({ url: practice.url, token: "not-a-real-token" });

const attempts = [
  () => stranger.me(),
  () => repo.records.get("aaaaa-00000"),
  () => repo.drafts.create({ title: "No", date: "2024-13-01" }),
];

try {
  for (const attempt of attempts) {
    try {
      await attempt();
    } catch (error) {
      if (!(error instanceof RepoError)) throw error;
      console.log(`${error.name} (${error.code}): ${error.message}`);
      if (error instanceof InputError) {
        for (const { field, message } of error.problems ?? []) console.log(`  ${field}: ${message}`);
      }
    }
  }
} finally {
  await practice.close();
}
