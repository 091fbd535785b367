import { useMemo } from "react";
import { browse, copyText, Page, Panel, Paragraph, TextView, t, useKeys } from "../../parts/index.js";
import type { EditorContext } from "../context.js";
import { previewText } from "./preview-text.js";

function Preview({
  context: { ui, host, editor },
  url,
  close,
}: {
  context: EditorContext;
  url?: string;
  close(): void;
}) {
  const blocks = useMemo(() => previewText(editor), [editor]);
  useKeys([
    url !== undefined && { key: "o", label: t("home.browse"), run: () => browse(ui, host, url) },
    url !== undefined && { key: "y", label: t("home.copyAddress"), run: () => copyText(ui, url) },
    { key: ["escape", "enter", "q"], label: t("frame.back"), run: () => close() },
  ]);
  return (
    <Page title={t("editor:action.preview")}>
      <Panel focused>
        <TextView blocks={blocks} />
      </Panel>
      {url && <Paragraph rows={2}>{url}</Paragraph>}
    </Page>
  );
}

export async function showPreview(context: EditorContext, url: string | undefined): Promise<void> {
  await context.ui.screen((close) => <Preview context={context} url={url} close={close} />);
}
