import { Box } from "ink";
import { useState } from "react";
import { useKeys } from "../../frame/hooks.js";
import { t } from "../../i18n.js";
import { browse, copyText } from "../../parts/address.js";
import { Buttons } from "../../parts/buttons.js";
import { Dialog } from "../../parts/page.js";
import { Paragraph } from "../../parts/text.js";
import type { EditorContext } from "../context.js";

interface Outcome {
  title: string;
  text: string;
  doi?: string;
  url?: string;
}

export function openInBrowser({ ui, host }: EditorContext, url: string): Promise<void> {
  return browse(ui, host, url);
}

function OutcomeDialog({ context, title, text, doi, url, close }: Outcome & { context: EditorContext; close(): void }) {
  const [index, setIndex] = useState(0);
  const cited = doi && `https://doi.org/${doi}`;
  const buttons = [
    { label: t("frame.close"), run: () => close() },
    ...(cited ? [{ label: t("editor:doi.copy"), run: () => copyText(context.ui, cited) }] : []),
    ...(url ? [{ label: t("home.browse"), run: () => openInBrowser(context, url) }] : []),
  ];
  useKeys([{ key: "tab", run: () => setIndex((index + 1) % buttons.length) }]);
  return (
    <Dialog title={title} onClose={close}>
      <Box flexDirection="column" marginBottom={1}>
        <Paragraph look="strong" rows={3}>
          {text}
        </Paragraph>
        {cited && <Paragraph look="success">{cited}</Paragraph>}
        {url && <Paragraph>{url}</Paragraph>}
      </Box>
      <Buttons buttons={buttons} index={index} onIndex={setIndex} />
    </Dialog>
  );
}

/** Where the web form would go to another page, this tells its address. */
export async function showOutcome(context: EditorContext, outcome: Outcome): Promise<void> {
  const { title, text, doi, url } = outcome;
  if (context.ui.plain) return context.ui.plain.say([title, text, doi ? `https://doi.org/${doi}` : "", url ?? ""]);
  await context.ui.dialog((close) => <OutcomeDialog {...outcome} context={context} close={close} />);
}
