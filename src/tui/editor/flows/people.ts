// The ways to fill in people, and more, without typing. They use the functions that `repo init` does.
import { joinedLists, withDetailsFrom } from "../../../sdk/describe/combine.js";
import type { Found } from "../../../sdk/describe/found.js";
import type { LookUpOptions } from "../../../sdk/describe/types.js";
import { withLinkedTerms } from "../../../sdk/endpoints/link-terms.js";
import { applyPatch } from "../../../sdk/metadata/body.js";
import { writableMetadata } from "../../../sdk/metadata/sections.js";
import { inferScheme, normalIdentifier } from "../../../sdk/metadata/values/identifiers.js";
import { partyName, readingsOf } from "../../../sdk/metadata/values/names.js";
import type { Party, RecordBody } from "../../../sdk/wire/metadata.js";
import { t } from "../../i18n.js";
import { confirm } from "../../parts/confirm.js";
import { showForm } from "../../parts/form.js";
import type { TextBlock } from "../../parts/text-view.js";
import { showSearch } from "../../parts/typeahead.js";
import { changeBlocks } from "../../record-summary.js";
import { refusalText } from "../../wording.js";
import { type EditorContext, isOnServer, type ServerContext } from "../context.js";
import { type EditedList, recordList } from "../dialogs/edited-list.js";
import { itemText, labelOf } from "../model/field-text.js";
import type { FieldOf } from "../model/fields.js";
import { STOCK_FORM_FIELDS } from "../model/form-fields.js";
import { bodyOf } from "../model/work.js";
import type { Command } from "./commands.js";

const CREATORS = STOCK_FORM_FIELDS.find(({ name }) => name === "creators") as FieldOf<"list">;

const nameOf = ({ person_or_org }: Party) => partyName(person_or_org);

/** Runs a search under a spinner, and links what it finds to the server's lists. The editor learns their names. */
async function lookUp(context: EditorContext, find: (options: LookUpOptions) => Promise<Found>): Promise<Found> {
  const { ui, editor, host, server } = context;
  const client = server?.client;
  return ui.busy(t("frame.searching"), async (signal) => {
    const found = await find({ ...host.lookUp, onNotice: ui.notice, client, profile: editor.profile, signal });
    const { body } = client ? await withLinkedTerms(client.session, found.body, { signal }) : found;
    editor.terms.learn(body, editor.fields);
    return { ...found, body: { ...body, metadata: writableMetadata(body.metadata) } };
  });
}

/** Shows the people who were found, and adds those that the list lacks if the user agrees. */
async function offerPeople(
  context: EditorContext,
  field: FieldOf<"list">,
  list: EditedList,
  { body, problems }: Found,
) {
  const listed = list.items.get() as Party[];
  const names = new Set(listed.map(nameOf));
  const people = (body.metadata.creators ?? []).filter((person) => !names.has(nameOf(person)));
  if (people.length === 0) return context.ui.flash(t("editor:flash.upToDate"), "info");
  const guessed = problems.filter(({ code }) => code === "name_guessed").map(({ params }) => params?.name);
  const text = people.flatMap((person): TextBlock[] => {
    const { name, detail } = itemText(field.item, person, context.editor.terms);
    const warning = guessed.includes(name) && {
      text: `! ${t("editor:people.guess")}`,
      look: "warning" as const,
      indent: 2,
    };
    return [
      { text: name, look: "strong" },
      ...(detail ? [{ text: detail, indent: 2 }] : []),
      ...(warning ? [warning] : []),
    ];
  });
  const title = `${labelOf(field)} · ${t("editor:list.count", { count: people.length })}`;
  if (await confirm(context.ui, { title, text, action: t("editor:list.add") })) list.change([...listed, ...people]);
}

export async function addPeopleIn(
  context: EditorContext,
  text: string,
  field = CREATORS,
  list = recordList(context, field.path),
) {
  const find = async (options: LookUpOptions) =>
    (await import("../../../sdk/describe/authors.js")).findAuthors(text, options);
  await offerPeople(context, field, list, await lookUp(context, find));
}

/** Takes a paste into a list of people as a byline, names or ORCIDs. */
export function takesAsPeople(
  context: EditorContext,
  field: FieldOf<"list">,
  list: EditedList,
  pasted: string,
): boolean {
  context.ui.perform({ run: () => addPeopleIn(context, pasted, field, list) });
  return true;
}

/** A profile has only a name and an employer, so the ORCID comes from the same name on the user's own records. */
async function addMe(context: ServerContext): Promise<void> {
  const { users, records } = context.server.client;
  const found = await lookUp(context, async ({ signal }) => {
    const [me, { hits }] = await Promise.all([users.me({ signal }), records.minePage({ shared: false, signal })]);
    const [name, other] = readingsOf(me.name);
    if (!name || me.name === me.username || me.name.includes("@")) throw new Error(t("editor:people.noName"));
    const affiliations = me.affiliation ? [{ name: me.affiliation }] : undefined;
    const person: Party = { person_or_org: { type: "personal", ...name }, affiliations };
    const creators = hits.reduce((known, { metadata }) => withDetailsFrom(known, metadata.creators ?? []), [person]);
    const guess = {
      field: "",
      message: "",
      severity: "warning" as const,
      code: "name_guessed",
      params: { name: nameOf(person) },
    };
    return { body: { metadata: { creators } }, problems: other ? [guess] : [] };
  });
  await offerPeople(context, CREATORS, recordList(context, CREATORS.path), found);
}

async function copyFromRecord(context: ServerContext): Promise<void> {
  const { ui, editor, server } = context;
  const record = await showSearch(ui, {
    title: t("editor:people.copy"),
    async search(text, signal) {
      const { hits } = await server.client.records.minePage({ text, size: 20, signal });
      return hits
        .filter(({ id, metadata }) => metadata.creators?.length && id !== editor.state.record?.id)
        .map((value) => ({
          value,
          label: value.metadata.title || t("frame.untitled"),
          detail: value.metadata.creators?.slice(0, 5).map(nameOf).join("; "),
        }));
    },
  });
  if (!record) return;
  const found = await lookUp(context, async () => ({
    body: { metadata: { creators: record.metadata.creators } },
    problems: [],
  }));
  await offerPeople(context, CREATORS, recordList(context, CREATORS.path), found);
}

/** What was typed stays. The date and the publisher that a new draft starts with were not typed, and give way. */
function filledIn({ editor }: EditorContext, found: RecordBody): RecordBody {
  const { work, base, record } = editor.state;
  const isDefault = ([key, value]: [string, unknown]) =>
    !record && !editor.file && Object(base.metadata)[key] === value;
  const typed = Object.fromEntries(Object.entries(work.metadata).filter((entry) => !isDefault(entry)));
  const metadata = { ...work.metadata, ...found.metadata, ...typed };
  const custom_fields = { ...found.custom_fields, ...work.custom_fields };
  return applyPatch(
    { ...bodyOf(work), metadata, custom_fields },
    { metadata: joinedLists(work.metadata, found.metadata) },
  );
}

async function fillInFromDoi(context: EditorContext): Promise<void> {
  const { ui, editor } = context;
  const title = t("editor:people.doi");
  const choices = (["paper", "same"] as const).map((value) => ({ value, label: t(`editor:people.${value}`) }));
  let found: Found | undefined;
  await showForm(ui, {
    title,
    action: t("editor:form.lookUp"),
    initial: { doi: "", kind: "paper" },
    fields: () => [
      { kind: "text", name: "doi", label: "DOI", required: true, placeholder: "10.1234/abcd" },
      { kind: "choice", name: "kind", label: t("editor:field.relation"), choices },
    ],
    async submit({ doi, kind }) {
      const source = inferScheme(doi) === "doi" ? normalIdentifier("doi", doi) : doi.trim();
      found = await lookUp(context, async (options) => {
        const { findPaperData, findWork } = await import("../../../sdk/describe/works.js");
        return (kind === "paper" ? findPaperData : findWork)(source, options);
      });
    },
  });
  if (!found) return;
  const body = filledIn(context, found.body);
  const text = await ui.busy("", () => changeBlocks(bodyOf(editor.work), body, editor.profile));
  if (text.length === 0) return ui.flash(t("editor:flash.upToDate"), "info");
  if (await confirm(ui, { title, text, action: t("editor:list.add") })) editor.edit({ ...editor.work, ...body });
}

export function peopleCommands(context: EditorContext): Command[] {
  const disabled = refusalText(context.editor.readOnly);
  const onServer = isOnServer(context)
    ? [
        { label: t("editor:people.me"), disabled, run: () => addMe(context) },
        { label: t("editor:people.copy"), disabled, run: () => copyFromRecord(context) },
      ]
    : [];
  return [...onServer, { label: t("editor:people.doi"), disabled, run: () => fillInFromDoi(context) }];
}
