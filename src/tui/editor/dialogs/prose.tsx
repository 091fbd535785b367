import { useRef, useState } from "react";
import { Dialog, editExternally, Line, showForm, TextField, t, useKeys, useRoom } from "../../parts/index.js";
import type { Desk } from "../desk.js";
import type { Field } from "../model/fields.js";
import { htmlOf, type Prose, proseOf } from "../model/item-values.js";
import { textAt, valueAt } from "../model/paths.js";
import { labelOf } from "../model/summary.js";
import { edited } from "../model/work.js";

interface Writing {
  prose: Prose;
  write(text: string): Promise<void>;
}

/** Each change goes into the work at once, so that a long text survives a dropped line. */
async function startWriting({ ui, editor }: Desk, field: Field): Promise<Writing> {
  const from = editor.work;
  const before = textAt(from, field.path);
  const prose = await ui.busy("", () => proseOf(before));
  let latest = prose.text;
  const write = async (text: string) => {
    latest = text;
    const html = text === prose.text ? before : await htmlOf(text, prose.format);
    if (text === latest) editor.edit(edited(editor.work, field.path, html), from);
  };
  return { prose, write };
}

function Writer({ desk, prose, write, close }: Writing & { desk: Desk; close(): void }) {
  const [text, setText] = useState(prose.text);
  const written = useRef<Promise<void>>(undefined);
  const change = (next: string) => {
    setText(next);
    written.current = write(next).catch((error) => desk.ui.fail(error));
  };
  const done = () => desk.ui.busy("", async () => written.current).then(close);
  useKeys([{ key: ["escape", "tab", "ctrl+s"], label: t("editor:form.done"), run: done }]);
  return (
    <>
      <TextField value={text} onChange={change} rows={Math.max(useRoom().height - 1, 1)} extension={prose.format} />
      <Line look="muted">{t(`editor:prose.${prose.format}`)}</Line>
    </>
  );
}

export async function editProse(desk: Desk, field: Field): Promise<void> {
  const writing = await startWriting(desk, field);
  await desk.ui.dialog((close) => (
    <Dialog title={labelOf(field)} onClose={close} width={104} height={32}>
      <Writer {...writing} desk={desk} close={close} />
    </Dialog>
  ));
}

export async function editProseOutside(desk: Desk, field: Field): Promise<void> {
  const { prose, write } = await startWriting(desk, field);
  await write(await editExternally(desk.ui.terminal, prose.text, prose.format));
}

const readJson = (text: string): { value: unknown } | undefined => {
  try {
    return { value: JSON.parse(text) };
  } catch {
    return undefined;
  }
};

/** A custom field that the form does not know: text as it is, and any other shape as JSON. Without `name`, a new one. */
export async function editCustomField({ ui, editor }: Desk, name?: string): Promise<void> {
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
