import * as z from "zod";
import { kind, object, text } from "./arguments.js";
import { userFolders } from "./folders.js";
import { Http, HttpOptions } from "./http/http.js";
import type { Notice } from "./http/notice.js";
import { type Profile, profileFor } from "./profile.js";
import { StateStore, type StateView } from "./state/store.js";

export const ClientOptions = z.object({
  ...HttpOptions.shape,
  /** The server's settings, laid over the stock ones. Zenodo's apply by themselves when `url` names it. */
  profile: object<Partial<Profile>>().optional(),
  /** Where resume state is kept. Default: the user's state folder. */
  stateDir: text.optional(),
  /** Where `repo login` keeps its tokens. No file that holds one of them is uploaded. Default: the user's config folder. */
  configDir: text.optional(),
});
export type ClientOptions = z.infer<typeof ClientOptions>;

export const CallOptions = z.object({
  signal: kind<AbortSignal>("an AbortSignal", (value) => typeof Object(value).aborted === "boolean").optional(),
});
export type CallOptions = z.infer<typeof CallOptions>;

/** What every part of the SDK works with. Through it, local state can only be read. */
export interface Session {
  http: Http;
  profile: Profile;
  state: StateView;
  configDir: string;
  notify(notice: Notice): void;
  /** Records may come with only the ids of their owner and community. Looking those up costs the server a sixth more. */
  idsSuffice?: boolean;
}

/** The session of code that changes a record, and notes in local state what it has done. */
export interface WritingSession extends Session {
  state: StateStore;
}

/** The query that makes the server describe a record's owner and community, where the session needs that. */
export function expansionFor({ idsSuffice }: Session): { expand?: number } {
  return idsSuffice ? {} : { expand: 1 };
}

export function openSession(options: ClientOptions): WritingSession {
  const http = new Http(options);
  const notify = (notice: Notice) => options.onNotice?.(notice);
  return {
    http,
    profile: profileFor(http.url, options.profile),
    state: new StateStore(options.stateDir ?? userFolders(process.env).state, http.url, notify),
    configDir: options.configDir ?? userFolders(process.env).config,
    notify,
  };
}
