import type { RepoClient } from "../sdk/client.js";
import type { LookUpOptions } from "../sdk/describe/types.js";
import type { Profile } from "../sdk/profile.js";

/** What the screens need of the program around them. */
export interface Host {
  /** Opens an address in the browser. Resolves to `false` where there is none, as over ssh. */
  browse(url: string): Promise<boolean>;
  /** How to reach the DOI resolver and ORCID. */
  lookUp?: LookUpOptions;
}

/** The server that the screens work on. */
export interface OpenServer {
  client: RepoClient;
  practice: boolean;
}

export type EditorTarget = { record: string } | { file: string } | { new: true };

export interface EditorProps {
  /** Missing only where a file is edited and no server is named. */
  connection?: OpenServer;
  /** The server's profile, or the stock one where no server is named. */
  profile: Profile;
  /** Where unsaved work can be kept. */
  stateDir: string;
  target: EditorTarget;
  host: Host;
  onClose(): void;
}

/** How the home screen logs in and changes servers. */
export interface Accounts {
  /** The saved and the built-in profiles. */
  servers(): Promise<{ name: string; url: string; loggedIn: boolean }[]>;
  /** Connects with a profile's stored token. */
  use(name: string): Promise<OpenServer>;
  /** Checks a token with its server, and stores it. */
  login(url: string, token: string, signal: AbortSignal): Promise<OpenServer>;
  practice(): Promise<OpenServer>;
  /** Where a server's users make their tokens. */
  tokenPage(url: string): string;
}
