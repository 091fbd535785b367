import { doiOf } from "../../sdk/rules/record-details.js";
import { printRecord, RECORD_ARGUMENT } from "../output/record-text.js";
import { type Define, examples } from "../program.js";

export const define: Define = (command, context) => {
  const { signal } = context;

  const reserve = command
    .command("reserve")
    .description("reserve the DOI that the draft will get, and print it")
    .argument("<record>", RECORD_ARGUMENT)
    .action(async (ref: string) => {
      const draft = await (await context.client(ref)).dois.reserve(ref, { signal });
      printRecord(context, draft, [doiOf(draft) ?? ""]);
    });
  examples(reserve, "repo doi reserve abcde-12345");

  const discard = command
    .command("discard")
    .description("give up a draft's DOI")
    .argument("<record>", RECORD_ARGUMENT)
    .action(async (ref: string) => {
      const draft = await (await context.client(ref)).dois.discard(ref, { signal });
      printRecord(context, draft, [`Draft ${draft.id} has no DOI now.`]);
    });
  examples(discard, "repo doi discard abcde-12345");
  examples(command, "repo doi reserve abcde-12345");
};
