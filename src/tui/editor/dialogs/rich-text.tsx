import { useRef, useState } from "react";
import { Dialog, editExternally, Line, showForm, TextField, t, useKeys, useRoom } from "../../parts/index.js";
import type { EditorContext } from "../context.js";
import { labelOf } from "../model/field-text.js";
import type { Field } from "../model/fields.js";
import { htmlOf, type RichText, richTextOf } from "../model/item-values.js";
import { textAt, valueAt } from "../model/paths.js";
import { edited } from "../model/work.js";

interface Writing {
  richText: RichText;
  write(text: string): Promise<void>;
}

/** Each change goes into the work at once, so that a long text survives a dropped line. */
async function startWriting({ ui, editor }: EditorContext, field: Field): Promise<Writing> {
  const from = editor.work;
  const before = textAt(from, field.path);
  const richText = await ui.busy("", () => richTextOf(before));
  let latest = richText.text;
  const write = async (text: string) => {
    latest = text;
    const html = text === richText.text ? before : await htmlOf(text, richText.format);
    if (text === latest) editor.edit(edited(editor.work, field.path, html), from);
  };
  return { richText, write };
}

function Writer({ context, richText, write, close }: Writing & { context: EditorContext; close(): void }) {
  const [text, setText] = useState(richText.text);
  const written = useRef<Promise<void>>(undefined);
  const change = (next: string) => {
    setText(next);
    written.current = write(next).catch((error) => context.ui.fail(error));
  };
  const done = () => context.ui.busy("", async () => written.current).then(close);
  useKeys([{ key: ["escape", "tab", "ctrl+s"], label: t("editor:form.done"), run: done }]);
  return (
    <>
      <TextField value={text} onChange={change} rows={Math.max(useRoom().height - 1, 1)} extension={richText.format} />
      <Line look="muted">{t(`editor:prose.${richText.format}`)}</Line>
    </>
  );
}

export async function editRichText(context: EditorContext, field: Field): Promise<void> {
  const writing = await startWriting(context, field);
  await context.ui.dialog((close) => (
    <Dialog title={labelOf(field)} onClose={close} width={104} height={32}>
      <Writer {...writing} context={context} close={close} />
    </Dialog>
  ));
}

export async function editRichTextOutside(context: EditorContext, field: Field): Promise<void> {
  const { richText, write } = await startWriting(context, field);
  await write(await editExternally(context.ui.terminal, richText.text, richText.format));
}

const readJson = (text: string): { value: unknown } | undefined => {
  try {
    return { value: JSON.parse(text) };
  } catch {
    return undefined;
  }
};

/** A custom field that the form does not know: text as it is, and any other shape as JSON. Without `name`, a new one. */
export async function editCustomField({ ui, editor }: EditorContext, name?: string): Promise<void> {
  const before = name === undefined ? "" : valueAt(editor.work, `custom_fields.${name}`);
  const isJson = (text: string) => typeof before !== "string" || (name === undefined && /^\s*[[{]/.test(text));
  const values = await showForm(ui, {
    title: name ?? t("editor:form.customField"),
    action: t("frame.save"),
    initial: { name: name ?? "", value: typeof before === "string" ? before : JSON.stringify(before, null, 2) },
    fields: () => [
      name === undefined && {
        kind: "text",
        name: "name",
        label: t("editor:field.name"),
        required: true,
        placeholder: "code:codeRepository",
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
  });
  if (values)
    editor.set(
      `custom_fields.${values.name.trim()}`,
      isJson(values.value) ? readJson(values.value)?.value : values.value,
    );
}
