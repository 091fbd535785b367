import { t } from "../../i18n.js";
import type { EditorContext } from "../context.js";
import { valueAt } from "../model/paths.js";
import { type DialogValues, showRecoverableForm } from "./recoverable-form.js";

const readJson = (text: string): { value: unknown } | undefined => {
  try {
    return { value: JSON.parse(text) };
  } catch {
    return undefined;
  }
};

/** A custom field that the form does not know: text as it is, and any other shape as JSON. Without `name`, a new one. */
export async function editCustomField(context: EditorContext, name?: string, restored?: DialogValues): Promise<void> {
  const { editor } = context;
  const before = name === undefined ? "" : valueAt(editor.work, `custom_fields.${name}`);
  const isJson = (text: string) => typeof before !== "string" || (name === undefined && /^\s*[[{]/.test(text));
  const values = await showRecoverableForm(
    context,
    { kind: "customField", field: name, restored },
    {
      title: name ?? t("editor:form.customField"),
      action: t("frame.save"),
      initial: { name: name ?? "", value: typeof before === "string" ? before : JSON.stringify(before, null, 2) },
      fields: () => [
        name === undefined && {
          kind: "text",
          name: "name",
          label: t("editor:field.name"),
          required: true,
          placeholder: "dwc:genus",
        },
        {
          kind: "long",
          name: "value",
          label: t("editor:field.value"),
          rows: 8,
          extension: "json",
          help: t("editor:form.json"),
        },
      ],
      validate: (now) => ({
        name: /[.\s]/.test(now.name.trim()) ? t("editor:form.badName") : undefined,
        value: now.value.trim() && isJson(now.value) && !readJson(now.value) ? t("editor:form.badJson") : undefined,
      }),
    },
  );
  if (values)
    editor.set(
      `custom_fields.${values.name.trim()}`,
      isJson(values.value) ? readJson(values.value)?.value : values.value,
    );
}
