import { hasErrors } from "../../../sdk/errors.js";
import type { ActionState } from "../../../sdk/rules/actions.js";
import { communityName } from "../../../sdk/rules/community.js";
import { DOI_CHOICES, doiChoiceRefusal, hasMintedDoi } from "../../../sdk/rules/doi.js";
import { totalSize } from "../../../sdk/transfer/size.js";
import { quotaOf } from "../../../sdk/transfer/upload/quota.js";
import type { Visibility } from "../../../sdk/wire/metadata.js";
import { showDate, showNumber, showSize, t } from "../../i18n.js";
import { accessTexts } from "../../record-summary.js";
import { refusalText } from "../../wording.js";
import type { Cursor, EditorContext } from "../context.js";
import { communityBadges } from "../dialogs/communities.js";
import { editCustomField } from "../dialogs/custom-field.js";
import { openInBrowser } from "../dialogs/outcome.js";
import { editEmbargo, setAccess } from "../flows/access.js";
import { commandsOf } from "../flows/commands.js";
import { chooseDoi } from "../flows/doi.js";
import { toggleMetadataOnly } from "../flows/files.js";
import { peopleCommands } from "../flows/people.js";
import { fieldAt } from "../model/field-text.js";
import { FILE_FIELDS, SECTIONS, type SectionName } from "../model/fields.js";
import { isShown } from "../model/item-values.js";
import { isWithin } from "../model/paths.js";
import { sectionOf } from "../model/problems.js";
import { chosenCommunity } from "../model/state.js";
import { accessOf } from "../model/work.js";
import { uploadProgress } from "./progress.js";
import {
  afterGap,
  buttonRows,
  checkbox,
  choiceRow,
  clearKey,
  fieldRow,
  noteRow,
  type Row,
  radio,
  readOnlyRow,
} from "./rows.js";

function filesRows(context: EditorContext): Row[] {
  const { editor } = context;
  const { files, record } = editor.state;
  const enabled = editor.work.files?.enabled ?? true;
  const { metadataOnly, changeFiles } = editor.actions();
  const binding = { disabled: refusalText(metadataOnly.refusal), run: () => toggleMetadataOnly(context) };
  const more = { path: "files.enabled", hint: t("editor:about.metadataOnly") };
  const toggle = metadataOnly.shown
    ? [choiceRow(checkbox(!enabled), t("editor:files.metadataOnly"), binding, more)]
    : [];
  if (!context.server)
    return [
      noteRow(t("editor:files.inFile")),
      ...afterGap(toggle),
      ...(enabled ? afterGap([fieldRow(context, FILE_FIELDS.preview)]) : []),
    ];
  const commands = commandsOf(context);
  if (record?.is_published && enabled && !editor.state.standing.filesUnlocked)
    return [noteRow(refusalText(changeFiles.refusal) ?? ""), ...buttonRows(commands.newVersion)];
  const { maxFiles, maxStorage } = quotaOf(editor.profile);
  const bytes = totalSize(files);
  const used = {
    files: showNumber(files.length),
    maxFiles: showNumber(maxFiles),
    size: showSize(bytes),
    maxSize: showSize(maxStorage),
  };
  const full = files.length >= maxFiles || bytes >= maxStorage;
  const progress = uploadProgress(files);
  const usage = progress
    ? noteRow(progress, "info")
    : noteRow(t("editor:files.storage", used), full ? "warning" : "muted");
  return [...(enabled ? [usage] : []), ...buttonRows(commands.changeFiles, commands.importFiles), ...toggle];
}

function customRows(context: EditorContext): Row[] {
  const others = Object.entries(context.editor.work.custom_fields ?? {}).filter(
    ([name]) => !fieldAt(`custom_fields.${name}`, context.editor.fields),
  );
  const rows = others.map(([name, value]): Row => {
    const path = `custom_fields.${name}`;
    const lines = [typeof value === "string" ? value : JSON.stringify(value)];
    return {
      label: name,
      lines,
      wrap: 2,
      path,
      enter: { label: t("home.edit"), run: () => editCustomField(context, name) },
      keys: [clearKey(context, path)],
    };
  });
  return [
    ...rows,
    ...afterGap(
      buttonRows({
        label: t("editor:form.customField"),
        disabled: refusalText(context.editor.readOnly),
        run: () => editCustomField(context),
      }),
    ),
  ];
}

function doiRows(context: EditorContext): Row[] {
  const { editor } = context;
  const { work, doiChoice, profile } = editor;
  const { record } = editor.state;
  const commands = commandsOf(context);
  const doi = work.pids?.doi?.identifier;
  const choices = DOI_CHOICES.map((choice) =>
    choiceRow(radio(choice === doiChoice), t(`editor:doi.${choice}`), {
      disabled: refusalText(doiChoiceRefusal(choice, profile, record)),
      run: () => chooseDoi(context, choice),
    }),
  );
  const note =
    doiChoice === "managed" &&
    !record?.is_published &&
    t(hasMintedDoi(work) ? "editor:doi.reserved" : "editor:doi.later");
  return [
    noteRow(t("editor:doi.question"), "strong"),
    ...choices,
    ...afterGap([...(doi ? [noteRow(doi, "success", { path: "pids.doi" })] : []), ...(note ? [noteRow(note)] : [])]),
    ...afterGap(buttonRows(commands.reserveDoi, commands.discardDoi)),
  ];
}

function accessRows(context: EditorContext): Row[] {
  const { editor } = context;
  const access = accessOf(editor.work);
  const rules = editor.actions();
  const part = (name: "record" | "files", allowed: Partial<Record<Visibility, ActionState>>) =>
    (["public", "restricted"] as const).map((value, at) =>
      choiceRow(
        radio(access[name] === value),
        t(`editor:access.${value}`),
        {
          disabled: access[name] === value ? undefined : refusalText(allowed[value]?.refusal),
          run: () => setAccess(context, { [name]: value }),
        },
        {
          label: at === 0 ? t(`editor:access.${name}`) : "",
          path: access[name] === value ? `access.${name}` : undefined,
        },
      ),
    );
  const { active, until } = access.embargo ?? {};
  const embargo = choiceRow(
    checkbox(Boolean(active)),
    active ? t("editor:access.embargoUntil", { until: showDate(until ?? "") }) : t("editor:access.applyEmbargo"),
    { disabled: active ? undefined : refusalText(rules.embargo.refusal), run: () => editEmbargo(context) },
    {
      label: t("editor:access.embargo"),
      path: "access.embargo",
      keys: [active && { key: "delete", label: t("frame.clear"), run: () => setAccess(context, { embargo: null }) }],
    },
  );
  const { label, lines } = accessTexts(access);
  // A record file does not know its files, which come with the deposit.
  const filesShown = context.server ? rules.filesAccess.shown : access.record === "public";
  return [
    ...part("record", { public: rules.publicRecord, restricted: rules.restrictRecord }),
    ...(filesShown || (access.record === "public" && access.files === "restricted") ? part("files", {}) : []),
    embargo,
    noteRow(label, "strong", { gap: true }),
    ...lines.map((line) => noteRow(line)),
    ...afterGap(
      context.server
        ? buttonRows(commandsOf(context).share)
        : FILE_FIELDS.share.map((field) => fieldRow(context, field)),
    ),
  ];
}

function communityRows(context: EditorContext): Row[] {
  if (!context.server) return [fieldRow(context, FILE_FIELDS.community)];
  const community = chosenCommunity(context.editor.state);
  const commands = commandsOf(context);
  const { record, standing } = context.editor.state;
  const others = (record?.parent.communities?.ids?.length ?? 1) - 1;
  const page = community?.slug && `${context.server.client.url}/communities/${community.slug}`;
  return [
    community
      ? noteRow([communityName(community), ...communityBadges(community)].join(" · "), "strong")
      : noteRow(t("editor:community.none")),
    ...(others > 0 ? [noteRow(t("editor:list.others", { count: others }))] : []),
    ...afterGap(
      buttonRows(
        commands.submitAgain,
        commands.changeCommunity ?? commands.selectCommunity,
        commands.addToCommunity,
        commands.removeCommunity,
        !standing.deletionRequest && commands.viewRequest,
        commands.cancelReview,
        Boolean(page) && { label: t("editor:community.page"), run: () => openInBrowser(context, page ?? "") },
      ),
    ),
  ];
}

function actionRows(context: EditorContext): Row[] {
  const all = commandsOf(context);
  if (!context.server)
    return [
      ...buttonRows(all.save, all.preview),
      ...afterGap([fieldRow(context, FILE_FIELDS.record)]),
      noteRow(t("editor:about.deposit", { file: context.editor.file }), "muted", { gap: true }),
    ];
  return [
    ...buttonRows(all.tryEditing, all.save, all.preview, all.share),
    ...afterGap(
      buttonRows(
        all.submitReview,
        all.submitAgain,
        all.publishToCommunity,
        all.publish,
        all.changeCommunity,
        all.publishWithoutCommunity,
        all.viewRequest,
        all.cancelReview,
        all.newVersion,
      ),
    ),
    ...afterGap(buttonRows(all.deleteDraft, all.requestDeletion)),
  ];
}

const OWN_ROWS: Partial<Record<SectionName, (context: EditorContext) => Row[]>> = {
  people: (context) => afterGap(buttonRows(...peopleCommands(context))),
  files: filesRows,
  venue: customRows,
  doi: doiRows,
  access: accessRows,
  community: communityRows,
  actions: actionRows,
};

/** A section's rows, each with its problems. A problem that belongs to no row gets a row of its own. */
export function rowsOf(context: EditorContext, name: SectionName): Row[] {
  const { editor } = context;
  const fields = editor.fields.filter((field) => field.section === name && isShown(field, editor.work));
  const editable = [...fields.map((field) => fieldRow(context, field)), ...(OWN_ROWS[name]?.(context) ?? [])];
  const readOnly = refusalText(editor.readOnly);
  const rows = readOnly ? editable.map((row) => readOnlyRow(row, readOnly)) : editable;
  const problems = context.editor.problems.filter(({ field }) => sectionOf(field, editor.fields) === name);
  const holds = ({ path }: Row, field: string) => path !== undefined && isWithin(field, path);
  const stray = problems.filter(({ field }) => !rows.some((row) => holds(row, field)));
  return [
    ...rows.map((row) => ({ ...row, problems: problems.filter(({ field }) => holds(row, field)) })),
    ...afterGap(
      stray.map(
        (problem): Row => ({ lines: problem.field ? [problem.field] : [], look: "muted", problems: [problem] }),
      ),
    ),
  ];
}

/** Moves the cursor to the nearest row that `isStop`, in this section or in another. It gives `false` where there is none. */
export function goToRow(context: EditorContext, from: Cursor, by: 1 | -1, isStop: (row: Row) => boolean): boolean {
  const start = SECTIONS.findIndex(({ name }) => name === from.section);
  for (const { name } of by > 0 ? SECTIONS.slice(start) : SECTIONS.slice(0, start + 1).reverse()) {
    const isAhead = (at: number) => name !== from.section || (at - from.row) * by > 0;
    const row = rowsOf(context, name)[by > 0 ? "findIndex" : "findLastIndex"]((one, at) => isAhead(at) && isStop(one));
    if (row < 0) continue;
    context.cursor.set({ pane: "fields", section: name, row });
    return true;
  }
  return false;
}

/** Moves the cursor to the first problem of a section, or else to the next one after the cursor, errors first. */
export function goToProblem(
  context: EditorContext,
  { section, after }: { section?: SectionName; after?: Cursor } = {},
): void {
  const stops = SECTIONS.flatMap(({ name }, order) => {
    const rows = section === undefined || section === name ? rowsOf(context, name) : [];
    return rows.flatMap(({ problems = [] }, row) => (problems.length > 0 ? [{ name, order, row, problems }] : []));
  });
  const from = SECTIONS.findIndex(({ name }) => name === after?.section);
  const rowOfCursor = after?.pane === "fields" ? after.row : -1;
  const next = after
    ? stops.find(({ order, row }) => order > from || (order === from && row > rowOfCursor))
    : stops.find(({ problems }) => hasErrors(problems));
  const stop = next ?? stops[0];
  if (stop) context.cursor.set({ pane: "fields", section: stop.name, row: stop.row });
}
