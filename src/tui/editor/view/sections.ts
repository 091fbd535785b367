import {
  type ActionState,
  communityName,
  DOI_CHOICES,
  doiChoiceRefusal,
  hasMintedDoi,
  quotaOf,
  totalSize,
  type Visibility,
} from "../../../sdk/index.js";
import { refusalText, showDate, showNumber, showSize, t } from "../../parts/index.js";
import type { Cursor, Desk } from "../desk.js";
import { communityMarks } from "../dialogs/communities.js";
import { visit } from "../dialogs/outcome.js";
import { accessTexts } from "../dialogs/passages.js";
import { editCustomField } from "../dialogs/prose.js";
import { editEmbargo, setAccess } from "../flows/access.js";
import { commandsOf } from "../flows/commands.js";
import { chooseDoi } from "../flows/doi.js";
import { toggleMetadataOnly } from "../flows/files.js";
import { FILE_FIELDS, SECTIONS, type SectionName } from "../model/fields.js";
import { isWithin } from "../model/paths.js";
import { sectionOf } from "../model/problems.js";
import { chosenCommunity } from "../model/state.js";
import { fieldAt } from "../model/summary.js";
import { accessOf } from "../model/work.js";
import { apart, buttonRows, checkbox, choiceRow, clearKey, fieldRow, noteRow, type Row, radio } from "./rows.js";

function filesRows(desk: Desk): Row[] {
  const { editor } = desk;
  const { files, record } = editor.state;
  const enabled = editor.work.files?.enabled ?? true;
  const { metadataOnly, changeFiles } = editor.actions();
  const binding = { disabled: refusalText(metadataOnly.refusal), run: () => toggleMetadataOnly(desk) };
  const more = { path: "files.enabled", hint: t("editor:about.metadataOnly") };
  const toggle = metadataOnly.shown
    ? [choiceRow(checkbox(!enabled), t("editor:files.metadataOnly"), binding, more)]
    : [];
  if (!desk.server)
    return [
      noteRow(t("editor:files.inFile")),
      ...apart(toggle),
      ...(enabled ? apart([fieldRow(desk, FILE_FIELDS.preview)]) : []),
    ];
  const commands = commandsOf(desk);
  if (record?.is_published && enabled)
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
  return [
    ...(enabled ? [noteRow(t("editor:files.storage", used), full ? "warning" : "muted")] : []),
    ...buttonRows(commands.changeFiles, commands.importFiles),
    ...toggle,
  ];
}

function customRows(desk: Desk): Row[] {
  const others = Object.entries(desk.editor.work.custom_fields ?? {}).filter(
    ([name]) => !fieldAt(`custom_fields.${name}`),
  );
  const rows = others.map(([name, value]): Row => {
    const path = `custom_fields.${name}`;
    const lines = [typeof value === "string" ? value : JSON.stringify(value)];
    return {
      label: name,
      lines,
      wrap: 2,
      path,
      enter: { label: t("home.edit"), run: () => editCustomField(desk, name) },
      keys: [clearKey(desk, path)],
    };
  });
  return [...rows, ...apart(buttonRows({ label: t("editor:form.customField"), run: () => editCustomField(desk) }))];
}

function doiRows(desk: Desk): Row[] {
  const { editor } = desk;
  const { work, doiChoice, profile } = editor;
  const { record } = editor.state;
  const commands = commandsOf(desk);
  const doi = work.pids?.doi?.identifier;
  const choices = DOI_CHOICES.map((choice) =>
    choiceRow(radio(choice === doiChoice), t(`editor:doi.${choice}`), {
      disabled: refusalText(doiChoiceRefusal(choice, profile, record)),
      run: () => chooseDoi(desk, choice),
    }),
  );
  const note =
    doiChoice === "managed" &&
    !record?.is_published &&
    t(hasMintedDoi(work) ? "editor:doi.reserved" : "editor:doi.later");
  return [
    noteRow(t("editor:doi.question"), "strong"),
    ...choices,
    ...apart([...(doi ? [noteRow(doi, "success", { path: "pids.doi" })] : []), ...(note ? [noteRow(note)] : [])]),
    ...apart(buttonRows(commands.reserveDoi, commands.discardDoi)),
  ];
}

function accessRows(desk: Desk): Row[] {
  const { editor } = desk;
  const access = accessOf(editor.work);
  const rules = editor.actions();
  const part = (name: "record" | "files", allowed: Partial<Record<Visibility, ActionState>>) =>
    (["public", "restricted"] as const).map((value, at) =>
      choiceRow(
        radio(access[name] === value),
        t(`editor:access.${value}`),
        {
          disabled: access[name] === value ? undefined : refusalText(allowed[value]?.refusal),
          run: () => setAccess(desk, { [name]: value }),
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
    { disabled: active ? undefined : refusalText(rules.embargo.refusal), run: () => editEmbargo(desk) },
    {
      label: t("editor:access.embargo"),
      path: "access.embargo",
      keys: [active && { key: "delete", label: t("frame.clear"), run: () => setAccess(desk, { embargo: null }) }],
    },
  );
  const { label, lines } = accessTexts(access);
  // A record file does not know its files, which come with the deposit.
  const filesShown = desk.server ? rules.filesAccess.shown : access.record === "public";
  return [
    ...part("record", { public: rules.publicRecord, restricted: rules.restrictRecord }),
    ...(filesShown || (access.record === "public" && access.files === "restricted") ? part("files", {}) : []),
    embargo,
    noteRow(label, "strong", { gap: true }),
    ...lines.map((line) => noteRow(line)),
    ...apart(
      desk.server ? buttonRows(commandsOf(desk).share) : FILE_FIELDS.share.map((field) => fieldRow(desk, field)),
    ),
  ];
}

function communityRows(desk: Desk): Row[] {
  if (!desk.server) return [fieldRow(desk, FILE_FIELDS.community)];
  const community = chosenCommunity(desk.editor.state);
  const { changeCommunity, selectCommunity, removeCommunity, viewRequest, cancelReview } = commandsOf(desk);
  const page = community?.slug && `${desk.server.client.url}/communities/${community.slug}`;
  return [
    community
      ? noteRow([communityName(community), ...communityMarks(community)].join(" · "), "strong")
      : noteRow(t("editor:community.none")),
    ...apart(
      buttonRows(
        changeCommunity ?? selectCommunity,
        removeCommunity,
        viewRequest,
        cancelReview,
        Boolean(page) && { label: t("editor:community.page"), run: () => visit(desk, page ?? "") },
      ),
    ),
  ];
}

function actionRows(desk: Desk): Row[] {
  const all = commandsOf(desk);
  if (!desk.server)
    return [
      ...buttonRows(all.save, all.preview),
      ...apart([fieldRow(desk, FILE_FIELDS.record)]),
      noteRow(t("editor:about.deposit", { file: desk.editor.file }), "muted", { gap: true }),
    ];
  return [
    ...buttonRows(all.save, all.preview, all.share),
    ...apart(
      buttonRows(
        all.submitReview,
        all.publishToCommunity,
        all.publish,
        all.changeCommunity,
        all.publishWithoutCommunity,
        all.viewRequest,
        all.cancelReview,
        all.newVersion,
      ),
    ),
    ...apart(buttonRows(all.deleteDraft, all.requestDeletion)),
  ];
}

const OWN_ROWS: Partial<Record<SectionName, (desk: Desk) => Row[]>> = {
  files: filesRows,
  venue: customRows,
  doi: doiRows,
  access: accessRows,
  community: communityRows,
  actions: actionRows,
};

/** A section's rows, each with its problems. A problem that no row holds gets one, so that none is out of sight. */
export function rowsOf(desk: Desk, name: SectionName): Row[] {
  const fields = SECTIONS.find((section) => section.name === name)?.fields ?? [];
  const rows = [...fields.map((field) => fieldRow(desk, field)), ...(OWN_ROWS[name]?.(desk) ?? [])];
  const problems = desk.editor.problems.filter(({ field }) => sectionOf(field) === name);
  const holds = ({ path }: Row, field: string) => path !== undefined && isWithin(field, path);
  const stray = problems.filter(({ field }) => !rows.some((row) => holds(row, field)));
  return [
    ...rows.map((row) => ({ ...row, problems: problems.filter(({ field }) => holds(row, field)) })),
    ...apart(
      stray.map(
        (problem): Row => ({ lines: problem.field ? [problem.field] : [], look: "muted", problems: [problem] }),
      ),
    ),
  ];
}

/** Moves the cursor to the first problem of a section, or else to the next one after the cursor, errors first. */
export function goToProblem(desk: Desk, { section, after }: { section?: SectionName; after?: Cursor } = {}): void {
  const stops = SECTIONS.flatMap(({ name }, order) =>
    section && section !== name
      ? []
      : rowsOf(desk, name).flatMap(({ problems = [] }, row) =>
          problems.length > 0 ? [{ name, order, row, problems }] : [],
        ),
  );
  const from = SECTIONS.findIndex(({ name }) => name === after?.section);
  const next = after
    ? stops.find(({ order, row }) => order > from || (order === from && (row > after.row || after.pane !== "fields")))
    : stops.find(({ problems }) => problems.some(({ severity }) => severity === "error"));
  const stop = next ?? stops[0];
  if (stop) desk.cursor.set({ pane: "fields", section: stop.name, row: stop.row });
}
