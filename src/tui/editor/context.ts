import type { RepoClient } from "../../sdk/client.js";
import type { RepoRecord } from "../../sdk/wire/record.js";
import type { Store } from "../frame/store.js";
import type { Ui } from "../frame/ui.js";
import type { EditorTarget, Host, OpenServer } from "../host.js";
import type { Editor } from "./model/editor.js";
import type { SectionName } from "./model/fields.js";
import type { Recovery } from "./model/recovery.js";
import type { ServerStorage } from "./model/storage.js";
import type { Uploads } from "./model/uploads.js";

/** Where the cursor is. */
export interface Cursor {
  pane: "sections" | "fields" | "flash";
  section: SectionName;
  row: number;
}

/** All that the editor's actions and dialogs work with. */
export interface EditorContext {
  ui: Ui;
  host: Host;
  editor: Editor;
  recovery: Recovery;
  cursor: Store<Cursor>;
  /** Left out where a file is edited. */
  server?: { connection: OpenServer; client: RepoClient; storage: ServerStorage; uploads: Uploads };
  /** Opens another record in place of this one, or this one afresh. */
  open(target: EditorTarget): void;
  close(): void;
}

export interface PaneProps {
  context: EditorContext;
  cursor: Cursor;
  width: number;
  height: number;
}

export type ServerContext = EditorContext & Required<Pick<EditorContext, "server">>;

export const isOnServer = (context: EditorContext): context is ServerContext => context.server !== undefined;

/** The record as the server has it. Call this only from an action that is offered once the draft exists. */
export function savedRecord({ editor }: EditorContext): RepoRecord {
  if (!editor.state.record) throw new Error("The draft is not saved yet.");
  return editor.state.record;
}
