import { useEffect, useState } from "react";
import { useLatest, useUi } from "../frame/hooks.js";
import type { EditorProps, EditorTarget } from "../host.js";
import { t } from "../i18n.js";
import { Page } from "../parts/page.js";
import type { EditorContext } from "./context.js";
import { offerLeftOvers } from "./flows/recover.js";
import { keepUnsavedWork, openContext } from "./open.js";
import { EditorLayout } from "./view/editor-layout.js";

function OpenedEditor({ open, ...props }: EditorProps & { open: EditorContext["open"] }) {
  const ui = useUi();
  const [context, setContext] = useState<EditorContext>();
  const latest = useLatest({ open, props });
  useEffect(() => {
    const { open, props } = latest.current;
    let stop = () => {};
    const end = () => stop();
    const start = async () => {
      const [opened, leftOvers] = await ui.busy(t("frame.loading"), async (signal) => {
        const made = await openContext(ui, props, open, signal);
        const left = await made.recovery.leftOvers().catch((error) => void ui.fail(error));
        setContext(made);
        return [made, left] as const;
      });
      stop = keepUnsavedWork(opened);
      if (leftOvers && !(await offerLeftOvers(opened, leftOvers))) props.onClose();
    };
    start().catch((error) => {
      // With nothing beneath it, the failure is the command's, and has its exit code.
      if (ui.layers.get().length === 1) return ui.end(error);
      props.onClose();
      ui.fail(error);
    });
    ui.signal.addEventListener("abort", end);
    return () => {
      ui.signal.removeEventListener("abort", end);
      end();
    };
  }, [ui, latest]);
  return context ? <EditorLayout context={context} /> : <Page title="" />;
}

/** The deposit form, for a draft on a server or for a record file. */
export function EditorScreen(props: EditorProps) {
  const [{ target, round }, setOpened] = useState({ target: props.target, round: 0 });
  const open = (next: EditorTarget) => setOpened((last) => ({ target: next, round: last.round + 1 }));
  return <OpenedEditor key={round} {...props} target={target} open={open} />;
}
