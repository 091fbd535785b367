import { enforce, passGate, publishRefusal, StateError, summarize } from "../../sdk/index.js";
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
    if (out.interactive && !context.options.yes) {
      const read = async () => summarize(await passGate(repo.session, record, { signal }));
      const shown = await read();
      out.note(summaryLines(shown).join("\n"));
      await context.confirm("Publishing cannot be undone. Go on?");
      if (JSON.stringify(await read()) !== JSON.stringify(shown)) {
        throw new StateError("changed_meanwhile", "The draft changed while you were reading.", {
          hint: "Run it again.",
        });
      }
    }
    const published = await repo.drafts.publish(record, { signal });
    out.note("Published.");
    printRecord(context, published);
  });
  examples(command, "repo publish abcde-12345");
};
