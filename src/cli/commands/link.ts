import { Option } from "commander";
import { type LinkOptions, type LinkSummary, type SecretLink, withoutSecret } from "../../sdk/endpoints/links.js";
import { InputError } from "../../sdk/errors.js";
import { count } from "../../sdk/text.js";
import { LINK_PERMISSIONS } from "../../sdk/wire/permissions.js";
import { printList } from "../output/listing.js";
import { RECORD_ARGUMENT } from "../output/record-text.js";
import { type Define, examples } from "../program.js";
import { forEachRecord, RECORD_LIST_ARGUMENT, type RecordTask, type Result } from "../several.js";

const LINK_HELP = "its name or id";
const EXPIRES_HELP = "the day on which it stops working, or a span such as 30d";

const BLIND_REVIEW_HELP =
  "A link shows the whole record, with its creators and the account that owns it. For double-blind review, have\n" +
  "someone who is not an author make a separate draft that names nobody, and link to that draft.\n" +
  'The steps are under "Review without names" in docs/sharing.md.';

const levelOption = () =>
  new Option(
    "-p, --permission <level>",
    "view opens published versions, preview drafts too, and edit lets them be changed",
  ).choices(LINK_PERMISSIONS);

function describe({ id, name, permission, expires }: LinkSummary): string {
  const label = name ? `"${name}"` : id;
  const expiry = expires ? `expires on ${expires}` : "never expires";
  return `${permission} link ${label}, which ${expiry}`;
}

/** Revokes the link that is named, or else all. */
async function revoke(task: RecordTask, which: string | undefined, signal: AbortSignal): Promise<Result> {
  const repo = await task.client();
  const record = await repo.records.current(task.ref, { signal });
  const links =
    which === undefined ? await repo.links.list(record, { signal }) : [await repo.links.get(record, which, { signal })];
  if (links.length === 0) return { data: [], lines: "It has no links." };
  await task.confirm(`Revoke the ${links.map(describe).join(", and the ")}?`, { needsYes: true });
  const revoked = [];
  for (const { id } of links) revoked.push(await repo.links.delete(record, id, { signal }));
  const lines = links.map(({ id, name }) => `Revoked ${name ? `"${name}"` : id}.`);
  return { data: which === undefined ? revoked : revoked[0], lines };
}

export const define: Define = (command, context) => {
  const { signal, out } = context;

  const create = command
    .command("create")
    .description("make a link and print the address to hand out")
    .argument("<record>", RECORD_ARGUMENT)
    .addOption(levelOption())
    .option("--name <name>", "what to call it in lists")
    .option("--expires <when>", `${EXPIRES_HELP} (default: never)`)
    .addHelpText("after", "\nThe level is view for a published record and preview for a draft, unless you name one.")
    .addHelpText("after", BLIND_REVIEW_HELP)
    .action(async (ref: string, flags: Partial<LinkOptions>) => {
      const repo = await context.client(ref);
      const record = await repo.records.current(ref, { signal });
      const permission = flags.permission ?? (record.is_published ? "view" : "preview");
      const link = await repo.links.create(record, { ...flags, permission, signal });
      out.note(`Made the ${describe(link)}. Whoever has it can open every version.`);
      out.note(
        "It shows the creators' names and your account. For double-blind review, see `repo link create --help`.",
      );
      out.result(link, link.url);
    });
  examples(create, "repo link create abcde-12345 --permission preview --name Reviewers --expires 30d");

  const list = command
    .command("ls")
    .description("list a record's links")
    .argument("<record>", RECORD_ARGUMENT)
    .option("--show-secrets", "print each link's address too")
    .action(async (ref: string, { showSecrets }: { showSecrets?: boolean }) => {
      const links = await (await context.client(ref)).links.list(ref, { signal });
      printList<LinkSummary & Partial<SecretLink>>(
        context,
        showSecrets ? links : links.map(withoutSecret),
        {
          ID: ({ id }) => id,
          LEVEL: ({ permission }) => permission,
          CREATED: ({ created }) => created.slice(0, 10),
          EXPIRES: ({ expires, expired }) => (expired ? "expired" : (expires ?? "never")),
          NAME: ({ name }) => name,
          ...(showSecrets && { ADDRESS: ({ url }) => url }),
        },
        "The record has no links.",
      );
    });
  examples(list, "repo link ls abcde-12345", "repo link ls abcde-12345 --show-secrets");

  const set = command
    .command("set")
    .description("change a link's level or name, or bring its expiry forward")
    .argument("<record>", RECORD_ARGUMENT)
    .argument("<link>", LINK_HELP)
    .addOption(levelOption())
    .option("--name <name>", "its new name")
    .option("--expires <when>", EXPIRES_HELP)
    .action(async (ref: string, which: string, flags: Partial<LinkOptions>) => {
      if (Object.keys(flags).length === 0) {
        throw new InputError("usage", "Nothing to change is named.", {
          hint: "Give --permission, --name or --expires.",
        });
      }
      const link = await (await context.client(ref)).links.update(ref, which, { ...flags, signal });
      out.result(withoutSecret(link), `It is now the ${describe(link)}.`);
    });
  examples(set, "repo link set abcde-12345 Reviewers --permission edit");

  const remove = command
    .command("rm")
    .description("revoke a link, or all links of some records, for good")
    .argument("<record>", RECORD_LIST_ARGUMENT)
    .argument("[link]", LINK_HELP)
    .option("--all", "revoke every link")
    .action((records: string, which: string | undefined, { all = false }: { all?: boolean }) => {
      if (all === (which !== undefined)) throw new InputError("usage", "Name one link, or add --all.");
      return forEachRecord(context, records, (task) => revoke(task, which, signal), {
        question: (waiting) => `Revoke these links of ${count(waiting, "record")}?`,
      });
    });
  examples(remove, "repo link rm abcde-12345 Reviewers --yes", "repo ls --ids | repo link rm - --all");
  examples(command, "repo link create abcde-12345 --name Reviewers --expires 30d", "repo link ls abcde-12345");
};
