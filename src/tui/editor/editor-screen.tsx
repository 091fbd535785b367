import { useEffect, useState } from "react";
import { InputError, StateStore } from "../../sdk/index.js";
import type { EditorProps, EditorTarget } from "../host.js";
import { Page, Store, t, type Ui, useLatest, useUi } from "../parts/index.js";
import type { Cursor, EditorContext } from "./context.js";
import { offerUnsaved } from "./flows/leave.js";
import { Editor } from "./model/editor.js";
import { Recovery, unsavedOf } from "./model/recovery.js";
import { initialState } from "./model/state.js";
import { FileStorage, ServerStorage } from "./model/storage.js";
import { Terms } from "./model/terms.js";
import { Uploads } from "./model/uploads.js";
import { EditorLayout } from "./view/editor-layout.js";

async function openContext(
  ui: Ui,
  props: EditorProps,
  open: EditorContext["open"],
  signal: AbortSignal,
): Promise<EditorContext> {
  const { connection, profile, target, host } = props;
  const client = connection?.client;
  const onServer =
    client && !("file" in target)
      ? new ServerStorage(client, "record" in target ? target.record : undefined)
      : undefined;
  const storage = "file" in target ? new FileStorage(target.file, profile) : onServer;
  if (!storage) throw new InputError("no_server", "No server is named.");
  const stored = await storage.read(undefined, signal);
  const blank = !stored.record && Object.keys(stored.work.metadata).length === 0;
  const state = initialState(stored, !("new" in target) && !blank);
  const editor = new Editor(state, storage, new Terms(client, !onServer), profile, client !== undefined);
  const server = connection &&
    onServer && {
      connection,
      client: connection.client,
      storage: onServer,
      uploads: new Uploads(connection.client, editor.dispatch),
    };
  await server?.uploads.list(stored.record, signal);
  const kept = server?.client.session.state ?? new StateStore(props.stateDir, "file", ui.notice);
  const recovery = new Recovery(kept, storage.key(state), (error) => ui.fail(error));
  const cursor = new Store<Cursor>({ pane: "fields", section: "basics", row: 0 });
  return { ui, host, editor, recovery, cursor, server, open, close: props.onClose };
}

/** Keeps the editor's unsaved work from now on. The function that it returns ends that, and the uploads. */
function watch({ editor, recovery, server }: EditorContext): () => void {
  const keep = () =>
    recovery.keep(() => ({
      key: editor.storage.key(editor.state),
      unsaved: unsavedOf(editor.stateAsTyped, editor.terms.names),
    }));
  const subscriptions = [editor.store.subscribe(keep), editor.typing.subscribe(keep)];
  return () => {
    for (const unsubscribe of subscriptions) unsubscribe();
    server?.uploads.stop();
    void recovery.flush();
  };
}

function OpenedEditor({ open, ...props }: EditorProps & { open: EditorContext["open"] }) {
  const ui = useUi();
  const [context, setContext] = useState<EditorContext>();
  const latest = useLatest({ open, props });
  useEffect(() => {
    const { open, props } = latest.current;
    let stop = () => {};
    const end = () => stop();
    const start = async () => {
      const [opened, unsaved] = await ui.busy(t("frame.loading"), async (signal) => {
        const made = await openContext(ui, props, open, signal);
        const left = await made.recovery.read().catch((error) => void ui.fail(error));
        setContext(made);
        return [made, left] as const;
      });
      stop = watch(opened);
      if (unsaved && !(await offerUnsaved(opened, unsaved))) props.onClose();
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
