// Deposits a folder in one call, then again to show that nothing is done twice.
// After `npm ci`: node examples/sdk/deposit.js
import { fileURLToPath } from "node:url";
import { createClient } from "rdm-repo";
import { startPractice } from "rdm-repo/practice";

// For a real server, give createClient its address and your token.
const practice = await startPractice();
const repo = createClient({ url: practice.url, token: practice.token });

const input = {
  paths: [fileURLToPath(new URL("../data", import.meta.url))],
  meta: fileURLToPath(new URL("../record.yaml", import.meta.url)),
  publish: true,
};

try {
  const { plan } = await repo.deposit({ ...input, dryRun: true });
  console.log(`Plan: ${plan.map((step) => step.type).join(", ")}`);

  const first = await repo.deposit(input);
  console.log(`First run: ${first.outcome}, ${first.files.length} files, DOI ${first.doi}`);

  const second = await repo.deposit(input);
  console.log(`Second run: ${second.outcome}, DOI ${second.doi}`);
} finally {
  await practice.close();
}
