import { normalIdentifier } from "../../../sdk/metadata/values/identifiers.js";
import { type DoiChoice, doiChoiceOf, hasMintedDoi } from "../../../sdk/rules/doi.js";
import { doiOf } from "../../../sdk/rules/record-details.js";
import { t } from "../../i18n.js";
import { confirm } from "../../parts/confirm.js";
import { type EditorContext, isOnServer, type ServerContext, savedRecord } from "../context.js";
import { type DialogValues, showRecoverableForm } from "../dialogs/recoverable-form.js";
import { problemsAt, problemText } from "../model/problems.js";
import { edited, type Work } from "../model/work.js";
import { applyServerAction, runAction, saveIfNeeded } from "./save.js";

const withOwnDoi = (work: Work, typed: string) =>
  edited(edited(work, "doi", undefined), "pids.doi", {
    provider: "external",
    identifier: normalIdentifier("doi", typed),
  });

export function reserveDoi(context: ServerContext): Promise<void> {
  const { server } = context;
  return runAction(context, "editor:failed.reserveDoi", async () => {
    if (!(await saveIfNeeded(context))) return;
    await applyServerAction(context, t("frame.saving"), (signal) =>
      server.client.dois.reserve(savedRecord(context), { signal }),
    );
  });
}

export function discardDoi(context: ServerContext): Promise<void> {
  const record = savedRecord(context);
  return runAction(context, "editor:failed.discardDoi", async () => {
    const label = t("editor:action.discardDoi");
    const text = [doiOf(record) ?? "", t("editor:about.discardDoi")];
    if (!(await confirm(context.ui, { title: label, text, action: label, danger: true }))) return;
    await applyServerAction(context, t("frame.saving"), (signal) =>
      context.server.client.dois.discard(record, { signal }),
    );
  });
}

export async function chooseDoi(context: EditorContext, choice: DoiChoice): Promise<void> {
  const { editor } = context;
  if (choice === editor.doiChoice && choice !== "external") return;
  if (hasMintedDoi(editor.work) && isOnServer(context)) {
    await discardDoi(context);
    if (hasMintedDoi(editor.work)) return;
  }
  if (choice !== "external") {
    const work = edited(editor.work, "pids.doi", undefined);
    // Choosing the server's default is no change, unless the record file had named a choice.
    const usual = choice === doiChoiceOf(work, editor.profile) && editor.state.base.doi === undefined;
    return editor.edit(edited(work, "doi", usual ? undefined : choice));
  }
  return enterOwnDoi(context);
}

export async function enterOwnDoi(context: EditorContext, restored?: DialogValues): Promise<void> {
  const { editor } = context;
  const values = await showRecoverableForm(
    context,
    { kind: "doi", restored },
    {
      title: t("editor:doi.external"),
      action: t("editor:form.done"),
      initial: { doi: editor.work.pids?.doi?.identifier ?? "" },
      fields: () => [{ kind: "text", name: "doi", label: "DOI", required: true, placeholder: "10.1234/abcd" }],
      validate: ({ doi }) => ({
        doi: problemsAt(editor.validate(withOwnDoi({ metadata: {} }, doi)), "pids.doi").map(problemText)[0],
      }),
    },
  );
  if (values) editor.edit(withOwnDoi(editor.work, values.doi));
}
