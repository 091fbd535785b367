import { count, listSome, readRecord } from "../../sdk/index.js";
import { type MetaFlags, metaFlags, requiredMeta } from "../flags/meta.js";
import { type Define, examples } from "../program.js";

export const define: Define = (command, context) => {
  metaFlags(command)
    .argument("[record]", "its id, DOI or URL (default: the file's `record:`, or yours with its title and creators)")
    .option("--published", "compare with the published record even where it has a draft")
    .option("--exit-code", "exit with 5 if anything differs")
    .action(async (ref: string | undefined, flags: MetaFlags & { published?: boolean; exitCode?: boolean }) => {
      const { meta, set } = await requiredMeta(context, flags, []);
      const named = ref ?? (await readRecord(meta, { set })).record;
      const repo = await context.client(named);
      const options = { record: named, set, published: flags.published, signal: context.signal };
      const { record, changes, kept, warnings } = await repo.drafts.diff(meta, options);
      context.out.problems(warnings);
      const side = `${record.is_draft ? "draft" : "record"} ${record.id}`;
      const lines =
        changes.length === 0
          ? [`A deposit would change no field of ${side}.`]
          : [
              `--- ${side}`,
              `+++ ${meta.join(", ") || "--set"}`,
              ...changes.flatMap((change) => change.lines),
              "",
              `${count(changes.length, "field differs", "fields differ")}.`,
            ];
      if (kept.length > 0) lines.push(`Only on the server, and kept: ${listSome(kept, 10)}.`);
      context.out.result(
        {
          id: record.id,
          same: changes.length === 0,
          changes: changes.map(({ field, server, file }) => ({ field, server, file })),
          kept,
        },
        lines,
      );
      if (flags.exitCode && changes.length > 0) context.exitCode = 5;
    });
  examples(command, "repo diff", "repo diff abcde-12345 --meta CITATION.cff");
};
