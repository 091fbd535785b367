import { Option } from "commander";
import type { RepoClient } from "../../sdk/client.js";
import { InputError, ifFound, StateError } from "../../sdk/errors.js";
import { applyPatch, toBody } from "../../sdk/metadata/body.js";
import type { RecordInput } from "../../sdk/metadata/types.js";
import { readRecordFileIfAny, shortRecord, writeRecordFile } from "../../sdk/metadata/write.js";
import { count } from "../../sdk/text.js";
import type { RepoRecord } from "../../sdk/wire/record.js";
import type { Context } from "../context.js";
import { type Define, examples } from "../program.js";
import { readRecordList } from "../several.js";

interface Flags {
  output?: string;
  table?: string;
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

async function pullTable(context: Context, given: string[], file: string, { published, force }: Flags): Promise<void> {
  const refs = await readRecordList(context, given);
  const repo = await context.client(refs[0]);
  const result = await repo.pullTable(refs, file, { published, overwrite: force, signal: context.signal });
  context.out.result(
    result,
    `Wrote ${count(result.ids.length, "record")} to ${file}. Edit it, then run \`repo batch ${file} --dry-run\`.`,
  );
}

export const define: Define = (command, context) => {
  command
    .argument("<records...>", "its id, DOI or URL; with --table, several, or - to read them from stdin")
    .addOption(
      new Option("--table <file>", "write a CSV or XLSX table to edit, which `repo batch` reads back").conflicts(
        "output",
      ),
    )
    .option("-o, --output <file>", "the YAML or JSON file to write or update; - prints it (default: record.yaml)")
    .option("--published", "take the published record even where it has a draft")
    .option("--force", "write into a file that belongs to another record, or over a table")
    .action(async (given: string[], flags: Flags) => {
      if (flags.table !== undefined) return pullTable(context, given, flags.table, flags);
      const [ref = "-", another] = given;
      if (another !== undefined || ref === "-") {
        throw new InputError("usage", "A record file holds one record.", { hint: "Add --table FILE to pull several." });
      }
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
  examples(
    command,
    "repo pull abcde-12345",
    "repo pull 10.5281/zenodo.1003150 --profile zenodo --output -",
    "repo ls --ids | repo pull - --table records.xlsx",
  );
};
