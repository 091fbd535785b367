import { Option } from "commander";
import { InputError } from "../../sdk/errors.js";
import { toBody } from "../../sdk/metadata/body.js";
import { shortRecord } from "../../sdk/metadata/write.js";
import { count } from "../../sdk/text.js";
import type { Context } from "../context.js";
import { type Define, examples } from "../program.js";
import { readRecordList } from "../several.js";

interface Flags {
  output?: string;
  table?: string;
  published?: boolean;
  force?: boolean;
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
      const { output, published, force: overwrite } = flags;
      const { signal } = context;
      if (output === "-") {
        const record = await repo.records[published ? "get" : "current"](ref, { signal });
        const { data, yaml } = await shortRecord(toBody(record), { record: record.id });
        return context.out.result(data, yaml);
      }
      const pulled = await repo.pull(ref, { output, published, overwrite, signal });
      context.out.result(pulled, `${pulled.created ? "Wrote" : "Updated"} ${pulled.file} from record ${pulled.id}.`);
    });
  examples(
    command,
    "repo pull abcde-12345",
    "repo pull 10.5281/zenodo.1003150 --profile zenodo --output -",
    "repo ls --ids | repo pull - --table records.xlsx",
  );
};
