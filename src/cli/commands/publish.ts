import { enforce, publishRefusal } from "../../sdk/index.js";
import { summaryLines } from "../output/plan-text.js";
import { printRecord, RECORD_ARGUMENT } from "../output/record-text.js";
import { type Define, examples } from "../program.js";

export const define: Define = (command, context) => {
  command.argument("<record>", RECORD_ARGUMENT).action(async (ref: string) => {
    const { out, signal } = context;
    const repo = await context.client(ref);
    const record = await repo.records.current(ref, { signal });
    if (!record.is_draft) {
      // So that a pipeline whose last run lost the answer can simply run again.
      out.note("It is published already.");
      if (record.versions.is_latest && record.versions.is_latest_draft === false)
        out.warn("Its next version is still a draft, with an id of its own: `repo ls --status new_version_draft`.");
      return printRecord(context, record);
    }
    enforce(publishRefusal(record));
    const { draft, summary } = await repo.drafts.check(record, { signal });
    if (out.interactive && !context.options.yes) out.note(summaryLines(summary).join("\n"));
    await context.confirm("Publishing cannot be undone. Go on?");
    const published = await repo.drafts.publish(draft, { ifUnchanged: draft, signal });
    out.note("Published.");
    printRecord(context, published);
  });
  examples(command, "repo publish abcde-12345");
};
