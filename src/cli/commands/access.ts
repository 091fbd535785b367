import { type Command, Option } from "commander";
import {
  ACCESS_STATUSES,
  type AccessChange,
  accessMessage,
  accessRequestRefusal,
  accessSettingsOf,
  accessStatus,
  enforce,
  htmlToText,
  InputError,
  liftedEmbargo,
  type RepoRecord,
  requestUrl,
  type Visibility,
} from "../../sdk/index.js";
import type { Context } from "../context.js";
import { recordName } from "../output/listing.js";
import { RECORD_ARGUMENT } from "../output/record-text.js";
import { requestBrief } from "../output/request-brief.js";
import { table } from "../output/table.js";
import { type Define, examples } from "../program.js";

function accessJson({ id, is_draft, access }: RepoRecord) {
  const { record, files, embargo } = access;
  return {
    id,
    is_draft,
    status: accessStatus(access),
    message: accessMessage(access),
    record,
    files,
    embargo: embargo?.active ? { until: embargo.until, reason: embargo.reason ?? null } : null,
    lifted: liftedEmbargo(access) ?? null,
  };
}

function accessLines(shown: RepoRecord): string[] {
  const { status, message, record, files, embargo, lifted } = accessJson(shown);
  const because = (reason?: string | null) => (reason ? `: ${reason}` : "");
  const rows = [
    ["Record", record],
    ["Files", shown.files.enabled ? files : "none"],
    ...(embargo ? [["Embargo", `until ${embargo.until}${because(embargo.reason)}`]] : []),
    ...(lifted ? [["Embargo", `lifted on ${lifted.on}${because(lifted.reason)}`]] : []),
  ];
  return [
    `${ACCESS_STATUSES[status].label}. ${shown.is_draft ? "Once this draft is published: " : ""}${message}`,
    ...table(rows),
  ];
}

interface SetFlags {
  record?: Visibility;
  files?: Visibility;
  embargo?: string | false;
  reason?: string;
  publish?: boolean;
  openAccess?: boolean;
}

function changeOf({ record, files, embargo: until, reason }: SetFlags): AccessChange {
  if ([record, files, until, reason].every((value) => value === undefined)) {
    throw new InputError("usage", "Nothing to change is named.", {
      hint: "Give --record, --files, --embargo or --no-embargo.",
    });
  }
  if (until === false && reason !== undefined)
    throw new InputError("usage", "--reason belongs to an embargo, which --no-embargo ends.");
  if (until === false) return { record, files, embargo: null };
  return { record, files, embargo: until === undefined && reason === undefined ? undefined : { until, reason } };
}

function defineSet(command: Command, context: Context): void {
  const { signal, out } = context;
  const visibility = (flag: string, help: string) =>
    new Option(`${flag} <visibility>`, help).choices(["public", "restricted"]);
  const set = command
    .command("set")
    .description("change who can see a record and its files")
    .argument("<record>", RECORD_ARGUMENT)
    .addOption(visibility("--record", "the whole record; restricting it restricts its files"))
    .addOption(visibility("--files", "only the files"))
    .option("--embargo <date>", "the day, as YYYY-MM-DD, on which what is restricted becomes public")
    .option("--no-embargo", "keep it restricted with no end")
    .option("--reason <text>", "why there is an embargo")
    .option("--publish", "on a published record, make the change take effect now")
    .option("--open-access", "allow opening what a published record restricts, or opening it sooner")
    .action(async (ref: string, flags: SetFlags) => {
      const { publish, openAccess } = flags;
      const change = changeOf(flags);
      const repo = await context.client(ref);
      if (publish && openAccess)
        await context.confirm(`What this opens of ${ref} can be copied by anyone from then on. Publish the change?`);
      const record = await repo.access.set(ref, { ...change, publish, openAccess, signal });
      if (record.is_draft && record.is_published) {
        out.note(
          `The published record is unchanged. To apply this, add --publish or run \`repo publish ${record.id}\`.`,
        );
      }
      out.result(accessJson(record), accessLines(record));
    });
  examples(
    set,
    `repo access set abcde-12345 --files restricted --embargo 2031-01-01 --reason "Paper in review"`,
    "repo access set abcde-12345 --files public --open-access --publish",
  );
}

function defineRequest(command: Command, context: Context): void {
  const { signal, out } = context;
  const request = command
    .command("request")
    .description("ask a record's owner for its restricted files")
    .argument("<record>", RECORD_ARGUMENT)
    .option("--message <text>", "what you need them for")
    .option("--name <name>", "your full name (default: your profile's)")
    .option("--email <address>", "where a guest, who has no token, gets the link")
    .action(async (ref: string, { message, name, email }: { message?: string; name?: string; email?: string }) => {
      const repo = await context.client(ref);
      const record = await repo.records.get(ref, { signal });
      enforce(accessRequestRefusal(record, repo.session.http.hasToken ? "users" : "guests"));
      const conditions = htmlToText(accessSettingsOf(record).accept_conditions_text ?? "");
      if (conditions) out.note(`The owner's conditions:\n${conditions}`);
      const question = `${conditions ? "Accept these, and give" : "Give"} the owner of ${recordName(record)} your name and e-mail address?`;
      await context.confirm(question, { needsYes: conditions !== "" });
      const made = await repo.access.request(record, { message, fullName: name, email, consent: true, signal });
      out.result(
        { id: record.id, outcome: made ? "requested" : "confirm-by-mail", request: made ? requestBrief(made) : null },
        made
          ? ["Your request is with the owner:", requestUrl(made) ?? made.id]
          : `Open the link that was sent to ${email}. The owner is asked once you have.`,
      );
    });
  examples(request, `repo access request abcde-12345 --message "For a study of storm surges."`);
}

export const define: Define = (command, context) => {
  const { signal, out } = context;
  const show = command
    .command("show")
    .description("show who can see a record and its files")
    .argument("<record>", RECORD_ARGUMENT)
    .action(async (ref: string) => {
      const repo = await context.client(ref);
      const current = await repo.records.current(ref, { signal });
      const record = current.is_draft && current.is_published ? await repo.records.get(current, { signal }) : current;
      const differs =
        JSON.stringify(accessJson({ ...current, is_draft: record.is_draft })) !== JSON.stringify(accessJson(record));
      out.result({ ...accessJson(record), pending: differs ? accessJson(current) : null }, [
        ...accessLines(record),
        ...(differs ? ["", "An unpublished correction changes this.", ...accessLines(current)] : []),
      ]);
    });
  examples(show, "repo access show abcde-12345");
  defineSet(command, context);
  defineRequest(command, context);
  examples(
    command,
    "repo access show abcde-12345",
    "repo access set abcde-12345 --files restricted --embargo 2031-01-01",
  );
};
