import { InputError } from "../../sdk/errors.js";
import { StateStore } from "../../sdk/state/store.js";
import { Store } from "../frame/store.js";
import type { Ui } from "../frame/ui.js";
import type { EditorProps, OpenServer } from "../host.js";
import { t } from "../i18n.js";
import { errorText } from "../wording.js";
import type { Cursor, EditorContext } from "./context.js";
import { Editor } from "./model/editor.js";
import { Recovery, unsavedOf } from "./model/recovery.js";
import { initialState } from "./model/state.js";
import { FileStorage, ServerStorage } from "./model/storage.js";
import { Terms } from "./model/terms.js";
import { Uploads } from "./model/uploads.js";

function serverParts(connection: OpenServer, storage: ServerStorage, editor: Editor): EditorContext["server"] {
  const { client } = connection;
  const onFailure = (name: string, error: unknown) => {
    const text = `${t("editor:files.failedUpload", { name })} ${errorText(error)}`;
    editor.dispatch({ type: "flashed", flash: { tone: "error", text, aboutUploads: true } });
  };
  return { connection, client, storage, uploads: new Uploads(client, editor.dispatch, onFailure) };
}

export async function openContext(
  ui: Ui,
  props: EditorProps,
  open: EditorContext["open"],
  signal: AbortSignal,
): Promise<EditorContext> {
  const { connection, profile, target, host } = props;
  const client = connection?.client;
  const isFile = "file" in target;
  const onServer =
    client && !isFile ? new ServerStorage(client, "record" in target ? target.record : undefined) : undefined;
  const storage = isFile ? new FileStorage(target.file, profile) : onServer;
  if (!storage) throw new InputError("no_server", "No server is named.");
  // A file can be edited off the network, so its server is not asked.
  const [stored, release] = await Promise.all([
    storage.read(undefined, signal),
    onServer && client?.serverRelease({ signal }),
  ]);
  const isBlank = !stored.record && Object.keys(stored.work.metadata).length === 0;
  const state = initialState(stored, !("new" in target) && !isBlank);
  const editor = new Editor(state, storage, new Terms(client, isFile), profile, client && { release });
  const server = connection && onServer && serverParts(connection, onServer, editor);
  await server?.uploads.list(stored.record, signal);
  const stateStore = server?.client.stateStore ?? new StateStore(props.stateDir, "file", ui.notice);
  const recovery = new Recovery(stateStore, storage.key(state), (error) => ui.fail(error));
  const cursor = new Store<Cursor>({ pane: "fields", section: "basics", row: 0 });
  return { ui, host, editor, recovery, cursor, server, open, close: props.onClose };
}

/** Keeps the editor's unsaved work from now on. The function that it returns ends that, and the uploads. */
export function keepUnsavedWork({ editor, recovery, server }: EditorContext): () => void {
  const keep = () =>
    recovery.keep(() => ({
      subject: editor.storage.key(editor.state),
      unsaved: unsavedOf(editor.stateAsTyped, editor.terms.names, editor.openDialog.get()),
    }));
  const subscriptions = [editor.store, editor.typing, editor.openDialog].map((store) => store.subscribe(keep));
  return () => {
    for (const unsubscribe of subscriptions) unsubscribe();
    server?.uploads.stop();
    void recovery.close();
  };
}
