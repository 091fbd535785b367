import { normalDate } from "../../../sdk/metadata/values/dates.js";
import { type AccessChange, accessRefusal, changeAccess, opensAccess } from "../../../sdk/rules/access.js";
import type { Access } from "../../../sdk/wire/metadata.js";
import { t } from "../../i18n.js";
import { confirm } from "../../parts/confirm.js";
import { refusalText } from "../../wording.js";
import type { EditorContext } from "../context.js";
import { type DialogValues, showRecoverableForm } from "../dialogs/recoverable-form.js";
import { chosenCommunity } from "../model/state.js";
import { accessOf, edited, type Work } from "../model/work.js";

/** Written as `toBody` writes it, so that a change that is taken back leaves nothing to save. */
export function withAccess(work: Work, { record, files, embargo }: Access): Work {
  const { active = false, until, reason } = embargo ?? {};
  const rest = { ...(until && { until }), ...(reason && { reason }) };
  return edited(work, "access", active || until ? { record, files, embargo: { active, ...rest } } : { record, files });
}

/** Asks first where this would open what a published record holds back. */
export async function setAccess({ ui, editor }: EditorContext, change: AccessChange): Promise<void> {
  const before = accessOf(editor.work);
  const access = changeAccess(before, change);
  const { record } = editor.state;
  const released = record?.is_published || (record?.versions.index ?? 1) > 1;
  if (released && opensAccess(before, access)) {
    const question = {
      title: t("editor:section.access"),
      text: [t("refusal.opens_access")],
      action: t("frame.change"),
      danger: true,
    };
    if (!(await confirm(ui, question))) return;
  }
  editor.edit(withAccess(editor.work, access));
}

export async function editEmbargo(context: EditorContext, restored?: DialogValues): Promise<void> {
  const { editor } = context;
  const before = accessOf(editor.work);
  const { active, until, reason } = before.embargo ?? {};
  const changeOf = (values: { active: boolean; until: string; reason: string }): AccessChange => ({
    embargo: values.active ? { until: normalDate(values.until.trim()), reason: values.reason.trim() } : null,
  });
  const situation = { profile: editor.profile, record: editor.state.record, community: chosenCommunity(editor.state) };
  const values = await showRecoverableForm(
    context,
    { kind: "embargo", restored },
    {
      title: t("editor:access.embargo"),
      action: t("editor:form.done"),
      initial: { active: true, until: (active && until) || "", reason: (active && reason) || "" },
      fields: (now) => [
        now.active && {
          kind: "short",
          name: "until",
          label: t("editor:access.until"),
          required: true,
          placeholder: "YYYY-MM-DD",
        },
        now.active && { kind: "text", name: "reason", label: t("editor:access.reason") },
        active && { kind: "check", name: "active", label: t("editor:access.applyEmbargo") },
      ],
      validate: (now) => ({
        until: now.until.trim()
          ? refusalText(accessRefusal(changeAccess(before, changeOf(now)), situation))
          : undefined,
      }),
    },
  );
  if (values) await setAccess(context, changeOf(values));
}
