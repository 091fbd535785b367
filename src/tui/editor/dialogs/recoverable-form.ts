import { type FormOptions, showForm } from "../../parts/form.js";
import type { EditorContext } from "../context.js";
import type { OpenDialog } from "../model/recovery.js";

export type DialogValues = OpenDialog["values"];

/** A form whose values are kept on disk while it is open. `restored` are those that a crash left behind. */
export async function showRecoverableForm<V extends DialogValues>(
  { ui, editor }: EditorContext,
  { restored, ...dialog }: Omit<OpenDialog, "values"> & { restored?: DialogValues },
  form: FormOptions<V>,
): Promise<V | undefined> {
  const onChange = (values: DialogValues) => editor.openDialog.set({ ...dialog, values });
  if (restored) onChange(restored);
  const values = await showForm(ui, {
    ...form,
    keepsOnEscape: true,
    initial: { ...form.initial, ...restored },
    onChange,
  });
  editor.openDialog.set(undefined);
  return values;
}
