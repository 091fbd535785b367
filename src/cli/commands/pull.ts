import {
  applyPatch,
  ifFound,
  type RecordInput,
  type RepoClient,
  type RepoRecord,
  readRecordFileIfAny,
  StateError,
  shortRecord,
  toBody,
  writeRecordFile,
} from "../../sdk/index.js";
import type { Context } from "../context.js";
import { type Define, examples } from "../program.js";

interface Flags {
  output?: string;
  published?: boolean;
  force?: boolean;
}

/** Whether a file's `record:` names some version of `record`. */
async function isAbout(repo: RepoClient, named: string, record: RepoRecord, { signal }: Context): Promise<boolean> {
  if (named === record.id || named === record.parent.id) return true;
  return (await ifFound(repo.records.current(named, { signal })))?.parent.id === record.parent.id;
}

/** Stops a pull from replacing the values of another record's file. */
function assertReplaceable(file: string, before: RecordInput, record: RepoRecord, flags: Flags): void {
  const { title } = applyPatch({ metadata: {} }, before.patch).metadata;
  const hasOtherTitle = title !== undefined && title !== record.metadata.title;
  // A file that the user has named is only protected by its `record:`, and the default file by its title too.
  const isAnotherRecords = before.record !== undefined || (hasOtherTitle && flags.output === undefined);
  if (flags.force || !isAnotherRecords) return;
  const about = before.record === undefined ? `"${title}"` : `record ${before.record}`;
  throw new StateError("other_record", `${file} is about ${about}, not about record ${record.id}.`, {
    hint: "Name another file with --output, or add --force to replace its values.",
  });
}

export const define: Define = (command, context) => {
  command
    .argument("<record>", "its id, DOI or URL")
    .option("-o, --output <file>", "the YAML or JSON file to write or update; - prints it (default: record.yaml)")
    .option("--published", "take the published record even where it has a draft")
    .option("--force", "write into a file that belongs to another record")
    .action(async (ref: string, flags: Flags) => {
      const repo = await context.client(ref);
      const record = await repo.records[flags.published ? "get" : "current"](ref, { signal: context.signal });
      const body = toBody(record);
      const file = flags.output ?? "record.yaml";
      if (file === "-") {
        const { data, yaml } = await shortRecord(body, { record: record.id });
        return context.out.result(data, yaml);
      }
      const before = await readRecordFileIfAny(file);
      const ours = before?.record !== undefined && (await isAbout(repo, before.record, record, context));
      if (before && !ours) assertReplaceable(file, before, record, flags);
      await writeRecordFile(file, body, { record: ours ? undefined : record.id });
      await repo.drafts.markSeen(record, { file });
      context.out.result(
        { id: record.id, file, created: !before },
        `${before ? "Updated" : "Wrote"} ${file} from record ${record.id}.`,
      );
    });
  examples(command, "repo pull abcde-12345", "repo pull 10.5281/zenodo.1003150 --profile zenodo --output -");
};
