import { NotFoundError } from "../../sdk/errors.js";
import { listSome } from "../../sdk/text.js";
import { positiveInteger } from "../flags/values.js";
import { printList } from "../output/listing.js";
import { RECORD_ARGUMENT } from "../output/record-text.js";
import { type Define, examples } from "../program.js";

export const define: Define = (command, context) => {
  command
    .argument("<record>", RECORD_ARGUMENT)
    .argument("[revision]", "print this revision's content as JSON", positiveInteger)
    .addHelpText(
      "after",
      "\nMost servers show revisions to their administrators only. For a record's versions, use `repo version ls`.",
    )
    .action(async (ref: string, wanted: number | undefined) => {
      const revisions = await (await context.client(ref)).versions.revisions(ref, { signal: context.signal });
      if (wanted === undefined) {
        return printList(
          context,
          revisions.map(({ id, saved, changed }) => ({ id, saved, changed })),
          { REVISION: ({ id }) => id, SAVED: ({ saved }) => saved, CHANGED: ({ changed }) => changed.join(", ") },
          "The server keeps no revisions of this record.",
        );
      }
      const revision = revisions.find(({ id }) => id === wanted);
      if (!revision) {
        throw new NotFoundError("not_found", `The record has no revision ${wanted}.`, {
          hint: `It has ${listSome(revisions.map(({ id }) => String(id)))}.`,
        });
      }
      context.out.result(revision, JSON.stringify(revision.content, null, 2));
    });
  examples(command, "repo history abcde-12345", "repo history abcde-12345 1042");
};
