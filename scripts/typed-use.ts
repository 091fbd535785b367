// A user's program, which check-install.js compiles against the installed package and runs.
// Each `@ts-expect-error` fails the compilation if the type on the next line has become `any`.
import { createClient, type RepoError } from "rdm-repo";
import { startPractice } from "rdm-repo/practice";

const practice = await startPractice();
const repo = createClient({ url: practice.url, token: practice.token });
const draft = await repo.drafts.create({
  title: "A typed deposit",
  type: "dataset",
  publisher: "Coastal Observatory",
  creators: [{ organization: "Coastal Observatory" }],
});
const uploaded = await repo.files.upload(draft, "examples/data");
const record = await repo.drafts.publish(draft);
console.log(record.pids.doi?.identifier);
await practice.close();

export async function mistakes(error: RepoError): Promise<number[]> {
  // @ts-expect-error
  createClient({ token: "no address" });
  // @ts-expect-error
  await startPractice({ flavor: "vanilla" });
  // @ts-expect-error
  await repo.drafts.create({ titel: "Misspelt" });
  // @ts-expect-error
  await repo.links.create(draft, { permission: "manage" });
  // @ts-expect-error
  await repo.files.upload(draft, "data", { onProgress: (event) => event.nothing });
  for await (const hit of repo.records.search({ q: "tides" })) {
    // @ts-expect-error
    return [hit.id];
  }
  return [
    // @ts-expect-error
    practice.url,
    // @ts-expect-error
    record.metadata.title,
    // @ts-expect-error
    uploaded[0].key,
    // @ts-expect-error
    (await repo.deposit({ paths: ["data"] })).outcome,
    // @ts-expect-error
    error.code,
  ];
}
