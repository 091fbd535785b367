import { useRef, useState } from "react";
import { useKeys } from "../../frame/hooks.js";
import { t } from "../../i18n.js";
import { Dialog, useRoom } from "../../parts/page.js";
import { Line } from "../../parts/text.js";
import { TextField } from "../../parts/text-field.js";
import { editExternally } from "../../terminal/external-editor.js";
import type { EditorContext } from "../context.js";
import { labelOf } from "../model/field-text.js";
import type { Field } from "../model/fields.js";
import { htmlOf, type RichText, richTextOf } from "../model/item-values.js";
import { textAt } from "../model/paths.js";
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

interface WriterProps extends Writing {
  context: EditorContext;
  /** What was typed on the field to open it. */
  typed: string;
  close(goesOn?: boolean): void;
}

function Writer({ context, richText, write, typed, close }: WriterProps) {
  const [text, setText] = useState(richText.text + typed);
  const written = useRef<Promise<void>>(undefined);
  const change = (next: string) => {
    setText(next);
    written.current = write(next).catch((error) => context.ui.fail(error));
  };
  const done = (goesOn: boolean) => context.ui.busy("", async () => written.current).then(() => close(goesOn));
  useKeys([
    { key: ["escape", "ctrl+s", "shift+tab"], label: t("editor:form.done"), run: () => done(false) },
    { key: "tab", label: t("frame.next"), run: () => done(true) },
  ]);
  return (
    <>
      <TextField value={text} onChange={change} rows={Math.max(useRoom().height - 1, 1)} extension={richText.format} />
      <Line look="muted">{t(`editor:prose.${richText.format}`)}</Line>
    </>
  );
}

/** Tells whether the text was left for the next field. */
export async function editRichText(context: EditorContext, field: Field, typed = ""): Promise<boolean | undefined> {
  const writing = await startWriting(context, field);
  const { plain } = context.ui;
  if (plain) return writing.write(await plain.lines(labelOf(field), writing.richText.text)).then(() => false);
  if (typed) await context.ui.busy("", () => writing.write(writing.richText.text + typed));
  return context.ui.dialog<boolean>((close) => (
    <Dialog title={labelOf(field)} onClose={close} width={104} height={32}>
      <Writer {...writing} context={context} typed={typed} close={close} />
    </Dialog>
  ));
}

export async function editRichTextOutside(context: EditorContext, field: Field): Promise<void> {
  const { richText, write } = await startWriting(context, field);
  await write(await editExternally(context.ui.terminal, richText.text, richText.format));
}
