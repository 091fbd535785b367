import type { DeletionResult } from "../../../sdk/endpoints/deletion.js";
import type { VocabularyEntry } from "../../../sdk/endpoints/vocabularies.js";
import { type DeletionForm, deletionFormRefusal, deletionMode } from "../../../sdk/rules/deletion.js";
import { totalSize } from "../../../sdk/transfer/size.js";
import type { RepoRecord } from "../../../sdk/wire/record.js";
import { showSize, t } from "../../i18n.js";
import { showForm } from "../../parts/form.js";
import type { FormField } from "../../parts/form-field.js";
import { refusalText } from "../../wording.js";
import type { ServerContext } from "../context.js";

type Values = Record<string, unknown>;

/** Where each of the rule's refusals is shown. One about the checklist names its question. */
const FIELD_OF: Record<string, string> = { deletion_needs_reason: "reason", deletion_needs_comment: "comment" };

/** Asks for the deletion of a published record, and sends it from the form, which keeps its text if that fails. */
export async function askDeletion(
  { ui, editor, server }: ServerContext,
  record: RepoRecord,
  reasons: VocabularyEntry[],
) {
  const { profile } = editor;
  const mode = deletionMode(record, profile);
  const formOf = (values: Values): DeletionForm => ({
    reason: values.reason as string | undefined,
    comment: String(values.comment),
    checklist: Object.fromEntries(
      profile.deletionChecklist.map(({ name }) => [name, values[`ask ${name}`] as boolean | undefined]),
    ),
    acknowledged: { permanent: values.permanent === true, tombstone: values.tombstone === true },
  });
  const answers = [
    { value: false, label: t("editor:form.no") },
    { value: true, label: t("editor:form.yes") },
  ];
  const questions = profile.deletionChecklist.map(
    ({ name, label }): FormField<Values> => ({
      kind: "choice",
      name: `ask ${name}`,
      label,
      help: label,
      choices: answers,
    }),
  );
  const { files } = editor.state;
  const headline = [
    record.metadata.title,
    record.pids.doi?.identifier,
    t("home.fileCount", { count: files.length, size: showSize(totalSize(files)) }),
  ];
  let result: DeletionResult | undefined;
  await showForm<Values>(ui, {
    title: t("editor:action.requestDeletion"),
    action: t(mode === "request" ? "editor:deletion.ask" : "frame.delete"),
    irreversible: true,
    intro: [
      { text: headline.filter(Boolean).join(" · "), look: "strong" },
      { text: t(`editor:deletion.consequence.${mode}`), look: "warning" },
    ],
    failure: t("editor:failed.delete"),
    initial: { comment: "", permanent: false, tombstone: false },
    fields: () => [
      ...questions,
      {
        kind: "choice",
        name: "reason",
        label: t("editor:access.reason"),
        required: true,
        choices: reasons.map(({ id, title }) => ({ value: id, label: title })),
      },
      { kind: "long", name: "comment", label: t("request.comment"), rows: 2, required: mode !== "immediate" },
      { kind: "check", name: "permanent", label: t("editor:deletion.permanent"), required: true },
      { kind: "check", name: "tombstone", label: t("editor:deletion.tombstone"), required: true },
    ],
    validate(values) {
      const refusal = deletionFormRefusal(formOf(values), { record, profile });
      return refusal ? { [FIELD_OF[refusal.code] ?? `ask ${refusal.params?.name}`]: refusalText(refusal) } : {};
    },
    // Only the ticks and the checklist grey the button. A missing reason or comment is told under its field.
    disabled(values) {
      const refusal = deletionFormRefusal(
        { ...formOf(values), reason: "any", comment: "any ".repeat(100) },
        { record, profile },
      );
      return refusalText(refusal);
    },
    async submit(values) {
      result = await ui.busy(t("editor:busy.deleting"), (signal) =>
        server.client.deletion.request(record, { ...formOf(values), signal }),
      );
    },
  });
  return result;
}
