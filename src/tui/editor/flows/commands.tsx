import type { RecordAction } from "../../../sdk/rules/actions.js";
import { recordUrl } from "../../../sdk/rules/record-details.js";
import { manageRefusal } from "../../../sdk/rules/status.js";
import { quotaRefusal } from "../../../sdk/transfer/upload/quota.js";
import type { Binding } from "../../frame/router.js";
import { t, textByCode } from "../../i18n.js";
import { ShareScreen } from "../../share/share-screen.js";
import { refusalText } from "../../wording.js";
import { type EditorContext, isOnServer, type ServerContext, savedRecord } from "../context.js";
import { openInBrowser } from "../dialogs/outcome.js";
import { isDirty } from "../model/state.js";
import { addToCommunity, changeCommunity, selectCommunity } from "./community.js";
import { discardDoi, reserveDoi } from "./doi.js";
import { addFiles, importFiles } from "./files.js";
import { cancelReview, deleteDraft, newVersion, preview, requestDeletion, tryEditing } from "./lifecycle.js";
import { publishOrSubmit } from "./publish.js";
import { refresh, save } from "./save.js";

/** A control: a key, a row and a line of the help at once. */
export interface Command extends Binding {
  label: string;
  about?: string;
}

function share(context: ServerContext) {
  const { id } = savedRecord(context);
  return context.ui.screen((close) => (
    <ShareScreen connection={context.server.connection} record={id} onClose={close} />
  ));
}

function viewRequest(context: ServerContext) {
  const id = context.editor.state.standing.deletionRequest?.id ?? savedRecord(context).parent.review?.id;
  return openInBrowser(context, `${context.server.client.url}/me/requests/${id}`);
}

/** What each of the rules' controls does. */
const ON_SERVER = {
  submitReview: { key: "p", run: (context) => publishOrSubmit(context, "submitReview") },
  publishToCommunity: { run: (context) => publishOrSubmit(context, "publishToCommunity") },
  publish: { key: "p", run: (context) => publishOrSubmit(context, "publish") },
  publishWithoutCommunity: { run: (context) => publishOrSubmit(context, "publishWithoutCommunity") },
  changeFiles: { key: "f", run: (context) => addFiles(context) },
  importFiles: { run: importFiles },
  selectCommunity: { key: "c", run: selectCommunity },
  changeCommunity: { key: "c", run: changeCommunity },
  removeCommunity: { run: ({ editor }) => editor.set("community", undefined) },
  viewRequest: { key: "i", run: viewRequest },
  cancelReview: { run: cancelReview },
  reserveDoi: { run: reserveDoi },
  discardDoi: { run: discardDoi },
  share: { key: "s", run: share },
  newVersion: { run: newVersion },
  deleteDraft: { run: deleteDraft },
  requestDeletion: { run: requestDeletion },
} satisfies Partial<Record<RecordAction, { key?: string; run(context: ServerContext): unknown }>>;

export type CommandName =
  | keyof typeof ON_SERVER
  | "save"
  | "preview"
  | "reload"
  | "undo"
  | "browse"
  | "submitAgain"
  | "addToCommunity"
  | "tryEditing";

type Commands = Partial<Record<CommandName, Command>>;

function command(name: string, binding: Binding): Command {
  return { ...binding, label: textByCode(`editor:action.${name}`) ?? name, about: textByCode(`editor:about.${name}`) };
}

/** The commands that are shown now. Whether one is, and why it is disabled, is for the SDK's rules to say. */
export function commandsOf(context: EditorContext): Commands {
  const { editor } = context;
  const canUndo = editor.state.history.length > 0;
  const commands: Commands = {
    save: { key: "ctrl+s", label: t("frame.save"), disabled: refusalText(editor.readOnly), run: () => save(context) },
    preview: command("preview", { key: "v", run: () => preview(context) }),
    undo: canUndo ? command("undo", { key: "u", run: () => editor.dispatch({ type: "undone" }) }) : undefined,
    reload: { key: "r", label: t("frame.reload"), run: () => refresh(context) },
  };
  return isOnServer(context) ? { ...commands, ...serverCommands(context) } : commands;
}

function serverCommands(context: ServerContext): Commands {
  const { editor } = context;
  const { record, standing } = editor.state;
  const commands: Commands = {};
  if (record)
    commands.browse = { key: "o", label: t("home.browse"), run: () => openInBrowser(context, recordUrl(record)) };
  const [now, onceSaved] = [editor.actions(), editor.actions({ saved: isDirty(editor.state) })];
  for (const name of Object.keys(ON_SERVER) as (keyof typeof ON_SERVER)[]) {
    const { shown, refusal } = (name === "publish" ? onceSaved : now)[name];
    const label = name === "deleteDraft" && record?.is_published ? "discardChanges" : name;
    const { run, ...keyed } = ON_SERVER[name];
    if (shown) commands[name] = command(label, { ...keyed, disabled: refusalText(refusal), run: () => run(context) });
  }
  if (commands.changeCommunity && editor.work.community) {
    // A new submission needs all that publishing needs.
    const disabled = refusalText(now.publishWithoutCommunity.refusal);
    commands.submitAgain = command("submitAgain", {
      key: "p",
      disabled,
      run: () => publishOrSubmit(context, "submitAgain"),
    });
  }
  if (record?.is_published) {
    const disabled = refusalText(manageRefusal(record));
    commands.addToCommunity = command("addToCommunity", { key: "c", disabled, run: () => addToCommunity(context) });
  }
  if (!standing.mayEdit && record?.is_draft === false) {
    commands.tryEditing = command("tryEditing", { key: "e", run: () => tryEditing(context) });
  }
  if (standing.deletionRequest) {
    commands.viewRequest = command("viewRequest", { key: "i", run: () => viewRequest(context) });
    if (commands.requestDeletion) commands.requestDeletion.disabled = t("editor:deletion.requested");
  }
  const full = quotaRefusal(editor.profile, [...editor.state.files, { size: 0 }]);
  if (commands.changeFiles && full) commands.changeFiles.disabled ??= textByCode(`error.${full.code}`, full.params);
  return commands;
}
