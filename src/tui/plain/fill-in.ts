import { t } from "../i18n.js";
import type { FormOptions } from "../parts/form.js";
import { errorsOf, type FormField } from "../parts/form-field.js";
import { labelled } from "../record-summary.js";
import { errorText } from "../wording.js";
import { CLEAR, LIST_CHOICES, type Questions } from "./questions.js";

/** Asks for one field, and gives the values that the answer changes. */
async function askFor<V>(questions: Questions, field: FormField<V>, values: V): Promise<Partial<V> | undefined> {
  const label = field.required ? `${field.label} *` : field.label;
  const current = values[field.name];
  const changeTo = (value: unknown) => ({ [field.name]: value ?? current }) as Partial<V>;
  questions.say([field.help ?? ""]);
  switch (field.kind) {
    case "check":
      return changeTo(await questions.isTicked(`${label} [${t(current ? "editor:form.yes" : "editor:form.no")}]`));
    case "choice": {
      const shown = field.choices.find(({ value }) => value === current)?.label;
      return changeTo(await questions.choose(shown ? `${label} [${shown}]` : label, field.choices));
    }
    case "pick": {
      const answer = await questions.line(field.shown ? `${label} [${field.shown}]` : label);
      if (answer === "" || answer === CLEAR) return answer ? field.clear : undefined;
      return field.pick(answer === LIST_CHOICES ? undefined : answer);
    }
    case "long":
      return changeTo(await questions.lines(label, String(current ?? "")));
    default:
      return changeTo(await questions.text(label, String(current ?? "")));
  }
}

/** Asks for a form's fields in turn. The last question is its buttons, where any field can be asked for again. */
export async function fillIn<V extends object>(questions: Questions, form: FormOptions<V>): Promise<V | undefined> {
  let values = form.initial;
  const fieldsNow = () => form.fields(values).filter((field) => typeof field === "object");
  const ask = async (field: FormField<V>) => {
    values = { ...values, ...(await askFor(questions, field, values)) };
    form.onChange?.(values);
  };
  questions.say([form.title, ...(form.intro ?? [])]);
  // An answer can change which fields follow.
  for (let at = 0; at < fieldsNow().length; at++) {
    const field = fieldsNow()[at];
    if (field && !field.disabled) await ask(field);
  }
  for (;;) {
    const errors = errorsOf(fieldsNow(), values, form.validate);
    const wrong = fieldsNow().flatMap(({ name, label }) => (errors[name] ? labelled(label, errors[name]) : []));
    const chosen = await questions.choose<FormField<V> | "accept" | "cancel">(form.title, [
      { value: "accept", label: form.action, disabled: wrong.join(" ") || form.disabled?.(values) },
      { value: "cancel", label: t("frame.cancel") },
      ...fieldsNow().map((field) => ({
        value: field,
        label: labelled(t("frame.change"), field.label),
        disabled: field.disabled,
      })),
    ]);
    if (chosen === "cancel") return undefined;
    if (typeof chosen === "object") await ask(chosen);
    if (chosen !== "accept") continue;
    try {
      await form.submit?.(values);
      return values;
    } catch (error) {
      questions.say([form.failure ?? "", errorText(error)]);
    }
  }
}
