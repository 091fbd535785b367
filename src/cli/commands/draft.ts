import { InputError } from "../../sdk/index.js";
import { type MetaFlags, metaFlags, metaSources } from "../flags/meta.js";
import { deleteDraft } from "../interactive/delete-draft.js";
import { printRecord, RECORD_ARGUMENT } from "../output/record-text.js";
import { type Define, examples } from "../program.js";

export const define: Define = (command, context) => {
  const { out, signal } = context;

  const create = metaFlags(command.command("create").description("make a new draft, with no files"));
  create.action(async (flags: MetaFlags) => {
    const repo = await context.client();
    const { meta, set } = await metaSources(context, flags, []);
    printRecord(context, await repo.drafts.create(meta, { set, signal }));
  });
  examples(create, "repo draft create --meta record.yaml");

  const update = metaFlags(command.command("update").description("change the fields that are named, and keep the rest"))
    .argument("<record>", RECORD_ARGUMENT)
    .option("--open-access", "allow opening what is restricted on a published record")
    .action(async (ref: string, { meta = [], set, openAccess }: MetaFlags & { openAccess?: boolean }) => {
      if (meta.length === 0 && !set)
        throw new InputError("usage", "Nothing to change.", { hint: "Give --meta or --set." });
      const repo = await context.client(ref);
      const draft = await repo.drafts.update(ref, meta, { set, openAccess, signal });
      if (draft.is_published) out.note(`The correction is a draft until \`repo publish ${draft.id}\`.`);
      printRecord(context, draft);
    });
  examples(update, "repo draft update abcde-12345 --set version=1.1");

  const remove = command
    .command("delete")
    .description("delete a draft and its files, or discard a correction")
    .argument("<record>", RECORD_ARGUMENT)
    .action(async (ref: string) => {
      const repo = await context.client(ref);
      await deleteDraft(context, repo, await repo.records.current(ref, { signal }));
    });
  examples(remove, "repo draft delete abcde-12345 --yes");
  examples(command, "repo draft create --meta record.yaml");
};
