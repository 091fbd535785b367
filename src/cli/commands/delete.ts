import { InvalidArgumentError } from "commander";
import type { RepoClient } from "../../sdk/client.js";
import { requestUrl } from "../../sdk/endpoints/requests.js";
import { InputError } from "../../sdk/errors.js";
import {
  DELETION_ACKNOWLEDGEMENTS,
  DELETION_COMMENT_LENGTH,
  type DeletionForm,
  deletionFormRefusal,
  deletionMode,
  deletionRefusal,
} from "../../sdk/rules/deletion.js";
import { doiOf } from "../../sdk/rules/record-details.js";
import { enforce } from "../../sdk/rules/refusal.js";
import type { RepoRecord } from "../../sdk/wire/record.js";
import type { Context } from "../context.js";
import { deleteDraft } from "../interactive/delete-draft.js";
import { recordName } from "../output/listing.js";
import { RECORD_ARGUMENT } from "../output/record-text.js";
import { requestBrief } from "../output/request-brief.js";
import { table } from "../output/table.js";
import { type Define, examples } from "../program.js";

interface Flags {
  reason?: string;
  comment?: string;
  answer?: Record<string, boolean>;
}

function parseAnswer(value: string, earlier: Flags["answer"] = {}): Flags["answer"] {
  const [, name, answer] = /^(.+)=(yes|no)$/.exec(value) ?? [];
  if (!name) throw new InvalidArgumentError("Write it as NAME=no or NAME=yes.");
  return { ...earlier, [name]: answer === "yes" };
}

/** Fills in the deletion form from the flags. In a terminal, it asks for whatever they leave out. */
async function fillIn(context: Context, repo: RepoClient, record: RepoRecord, flags: Flags): Promise<DeletionForm> {
  const { out, signal } = context;
  const { profile } = repo;
  const checklist = { ...flags.answer };
  let { reason, comment } = flags;
  for (const { name, label } of profile.deletionChecklist) {
    // One yes stops the deletion, so the other questions need no answer.
    if (Object.values(checklist).includes(true)) break;
    if (checklist[name] === undefined && out.interactive) {
      checklist[name] = !/^no?$/i.test(await out.ask(`${label} [yes/no]`));
    }
    if (checklist[name] === undefined) {
      throw new InputError("deletion_unanswered", `The server asks first: ${label}`, {
        hint: `If not, add --answer ${name}=no.`,
      });
    }
  }
  const missing = () => deletionFormRefusal({ checklist, reason, comment }, { record, profile })?.code;
  if (out.interactive && missing() === "deletion_needs_reason") {
    out.note(table((await repo.deletion.reasons({ signal })).map(({ id, title }) => [` ${id}`, title])).join("\n"));
    reason = await out.ask("Which reason?");
  }
  if (out.interactive && missing() === "deletion_needs_comment") {
    comment = await out.ask(`Explain, in at least ${DELETION_COMMENT_LENGTH} characters:`);
  }
  return { checklist, reason, comment, acknowledged: true };
}

async function deletePublished(context: Context, repo: RepoClient, record: RepoRecord, flags: Flags): Promise<void> {
  const { out, signal } = context;
  const { profile } = repo;
  enforce(deletionRefusal(record, profile));
  const form = await fillIn(context, repo, record, flags);
  enforce(deletionFormRefusal(form, { record, profile }));
  const effect = {
    immediate: "It will be deleted at once.",
    request: "The repository's staff will decide.",
    unknown: "The server will either delete it at once or pass the request to its staff.",
  }[deletionMode(record, profile)];
  const doi = doiOf(record);
  out.note(`${recordName(record)} is published${doi ? ` as ${doi}` : ""}. ${effect} Other versions stay.`);
  for (const consequence of Object.values(DELETION_ACKNOWLEDGEMENTS)) {
    if (context.options.yes) out.note(consequence);
    await context.confirm(`${consequence} Go on?`, { needsYes: true });
  }
  const { id, outcome, request } = await repo.deletion.request(record, { ...form, signal });
  out.result(
    { id, outcome, request: request ? requestBrief(request) : null },
    request
      ? [`${id} is still published. A request for its deletion is open:`, requestUrl(request) ?? request.id]
      : `Deleted ${id}. It is gone.`,
  );
}

export const define: Define = (command, context) => {
  command
    .argument("<record>", RECORD_ARGUMENT)
    .option("--reason <id>", "why a published record must go; `repo vocab removal-reasons` lists them")
    .option("--comment <text>", `an explanation for the staff, of at least ${DELETION_COMMENT_LENGTH} characters`)
    .option("--answer <name=no>", "answer a question of the server's checklist; can be repeated", parseAnswer)
    .addHelpText(
      "after",
      "\nOf a published record with an unpublished correction, only the correction goes unless --reason is given.",
    )
    .action(async (ref: string, flags: Flags) => {
      const { signal } = context;
      const repo = await context.client(ref);
      const record = await repo.records.current(ref, { signal });
      if (!record.is_draft) return deletePublished(context, repo, record, flags);
      const meansPublishedRecord = record.is_published && Boolean(flags.reason);
      if (!meansPublishedRecord) return deleteDraft(context, repo, record);
      return deletePublished(context, repo, await repo.records.get(record, { signal }), flags);
    });
  examples(
    command,
    "repo delete abcde-12345",
    `repo delete abcde-12345 --reason duplicate --comment "The same data is in record fghij-67890." --yes`,
  );
};
