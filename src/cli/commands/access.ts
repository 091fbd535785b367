import { isDeepStrictEqual } from "node:util";
import { type Command, Option } from "commander";
import { accessSettingsOf } from "../../sdk/endpoints/access.js";
import { requestUrl } from "../../sdk/endpoints/requests.js";
import { InputError } from "../../sdk/errors.js";
import { htmlToText } from "../../sdk/metadata/values/html.js";
import {
  ACCESS_STATUSES,
  type AccessChange,
  accessMessage,
  accessStatus,
  liftedEmbargo,
} from "../../sdk/rules/access.js";
import { enforce } from "../../sdk/rules/refusal.js";
import { accessRequestRefusal } from "../../sdk/rules/sharing.js";
import { count } from "../../sdk/text.js";
import type { Visibility } from "../../sdk/wire/metadata.js";
import type { RepoRecord } from "../../sdk/wire/record.js";
import type { Context } from "../context.js";
import { THIS_VERSION_HELP } from "../flags/meta.js";
import { recordName } from "../output/listing.js";
import { RECORD_ARGUMENT } from "../output/record-text.js";
import { requestBrief } from "../output/request-brief.js";
import { table } from "../output/table.js";
import { type Define, examples } from "../program.js";
import { forEachRecord, RECORDS_ARGUMENT, type RecordTask } from "../several.js";

const isCorrection = (record: RepoRecord) => record.is_draft && record.is_published;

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
  allVersions?: boolean;
  thisVersion?: boolean;
}

function changeOf({ record, files, embargo: until, reason }: SetFlags): AccessChange {
  if ([record, files, until, reason].every((value) => value === undefined)) {
    throw new InputError("usage", "Nothing to change is named.", {
      hint: "Give --record, --files, --embargo or --no-embargo.",
    });
  }
  if (until === false && reason !== undefined) {
    throw new InputError("usage", "--reason belongs to an embargo, which --no-embargo ends.");
  }
  if (until === false) return { record, files, embargo: null };
  const namesEmbargo = until !== undefined || reason !== undefined;
  return { record, files, embargo: namesEmbargo ? { until, reason } : undefined };
}

function defineSet(command: Command, context: Context): void {
  const { signal } = context;
  const visibility = (flag: string, help: string) =>
    new Option(`${flag} <visibility>`, help).choices(["public", "restricted"]);
  const set = command
    .command("set")
    .description("change who can see records and their files")
    .argument("<record...>", RECORDS_ARGUMENT)
    .addOption(visibility("--record", "the whole record; restricting it restricts its files"))
    .addOption(visibility("--files", "only the files"))
    .option("--embargo <date>", "the day, as YYYY-MM-DD, on which what is restricted becomes public")
    .option("--no-embargo", "keep it restricted with no end")
    .option("--reason <text>", "why there is an embargo")
    .option("--publish", "on a published record, make the change take effect now")
    .option("--open-access", "allow opening what a published record restricts, or opening it sooner")
    .addOption(new Option("--all-versions", "make the change in every version of the record").conflicts("thisVersion"))
    .option("--this-version", THIS_VERSION_HELP)
    .action(async (refs: string[], flags: SetFlags) => {
      const { publish, openAccess, allVersions, thisVersion } = flags;
      const options = { ...changeOf(flags), publish, openAccess, allVersions, thisVersion, signal };
      const setOne = async (task: RecordTask) => {
        const repo = await task.client();
        if (publish && openAccess) {
          const current = await repo.records.current(task.ref, { signal });
          const what = `${allVersions ? "every version of " : ""}${recordName(current)}`;
          const question = `What this opens of ${what} can be copied by anyone from then on. Publish the change?`;
          await task.confirm(question, { listed: what });
        }
        const versions: RepoRecord[] = [];
        const record = await repo.access.set(task.ref, {
          ...options,
          onPlan: (plan) => void versions.push(plan.record),
        });
        if (versions.length > 1) task.note(`This applies to the versions ${versions.map(({ id }) => id).join(", ")}.`);
        const waiting = publish ? [] : versions.filter(({ is_published }) => is_published).map(({ id }) => id);
        if (isCorrection(record) || (allVersions && waiting.length > 0)) {
          task.note(
            `The published record is unchanged. To apply this, add --publish or run \`repo publish ${waiting.join(" ") || record.id}\`.`,
          );
        }
        const lines = accessLines(record);
        return { data: accessJson(record), lines, summary: lines[0] };
      };
      const question = (n: number) =>
        `What this opens of ${count(n, "record")} can be copied by anyone from then on. Publish the changes?`;
      await forEachRecord(context, refs, setOne, { question });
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
      enforce(accessRequestRefusal(record, repo.connection().hasToken ? "users" : "guests"));
      const conditions = htmlToText(accessSettingsOf(record).accept_conditions_text ?? "");
      if (conditions) out.note(`The owner's conditions:\n${conditions}`);
      const opening = conditions ? "Accept these, and give" : "Give";
      const question = `${opening} the owner of ${recordName(record)} your name and e-mail address?`;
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
      const inForce = isCorrection(current) ? await repo.records.get(current, { signal }) : current;
      const correctionDiffers = !isDeepStrictEqual(
        accessJson({ ...current, is_draft: inForce.is_draft }),
        accessJson(inForce),
      );
      out.result({ ...accessJson(inForce), pending: correctionDiffers ? accessJson(current) : null }, [
        ...accessLines(inForce),
        ...(correctionDiffers ? ["", "An unpublished correction changes this.", ...accessLines(current)] : []),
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
