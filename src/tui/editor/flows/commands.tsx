import type { RecordAction } from "../../../sdk/rules/actions.js";
import { recordUrl } from "../../../sdk/rules/record-details.js";
import { manageRefusal } from "../../../sdk/rules/status.js";
import { quotaRefusal } from "../../../sdk/transfer/upload/quota.js";
import type { Binding } from "../../frame/router.js";
import { t, textByCode } from "../../i18n.js";
import { askAboutSharing } from "../../plain/sharing.js";
import { showRequest } from "../../review/request-screen.js";
import { ShareScreen } from "../../share/share-screen.js";
import { refusalText } from "../../wording.js";
import { type EditorContext, isOnServer, type ServerContext, savedRecord } from "../context.js";
import { fieldLabels } from "../dialogs/conflicts.js";
import { openInBrowser } from "../dialogs/outcome.js";
import { isDirty } from "../model/state.js";
import { addToCommunity, changeCommunity, selectCommunity } from "./community.js";
import { discardDoi, reserveDoi } from "./doi.js";
import { addFiles, importFiles } from "./files.js";
import { cancelReview, deleteDraft, newVersion, preview, requestDeletion, tryEditing } from "./lifecycle.js";
import { publishOrSubmit } from "./publish.js";
import { refresh, reload, runAction, save } from "./save.js";

/** A control: a key, a row and a line of the help at once. */
export interface Command extends Binding {
  label: string;
  about?: string;
}

function share(context: ServerContext) {
  const { id } = savedRecord(context);
  if (context.ui.plain) return askAboutSharing(context.ui, context.server.client, id);
  return context.ui.screen((close) => (
    <ShareScreen connection={context.server.connection} record={id} onClose={close} />
  ));
}

async function viewRequest(context: ServerContext) {
  const { ui, editor, host, server } = context;
  const id = editor.state.standing.deletionRequest?.id ?? savedRecord(context).parent.review?.id ?? "";
  const request = await ui.busy(t("frame.loading"), (signal) => server.client.requests.get(id, { signal }));
  await showRequest(ui, { client: server.client, host, request });
  await runAction(context, "editor:failed.reload", () => reload(context));
}

/** Takes a step back or forward, and says which fields that changed. */
function stepThrough({ ui, editor }: EditorContext, type: "undone" | "redone"): void {
  const step = (type === "undone" ? editor.state.history : editor.state.undone).at(-1);
  editor.dispatch({ type });
  if (step) ui.flash(t(`editor:flash.${type}`, { fields: fieldLabels(editor, step.paths) }), "info");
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
  | "redo"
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
  const { history, undone } = editor.state;
  const commands: Commands = {
    save: { key: "ctrl+s", label: t("frame.save"), disabled: refusalText(editor.readOnly), run: () => save(context) },
    preview: command("preview", { key: "v", run: () => preview(context) }),
    undo:
      history.length > 0
        ? command("undo", { key: ["ctrl+z", "u"], run: () => stepThrough(context, "undone") })
        : undefined,
    redo:
      undone.length > 0
        ? command("redo", { key: ["ctrl+y", "U"], run: () => stepThrough(context, "redone") })
        : undefined,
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
  if (commands.changeFiles && full) commands.changeFiles.disabled ??= t("editor:files.full");
  return commands;
}
