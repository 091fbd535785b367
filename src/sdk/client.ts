import { Dois } from "./api/dois.js";
import { Drafts } from "./api/drafts.js";
import { Files } from "./api/files.js";
import { type Me, whoAmI } from "./api/me.js";
import { Records } from "./api/records.js";
import { deposit } from "./deposit/deposit.js";
import type { DepositOptions, DepositResult } from "./deposit/types.js";
import type { Profile } from "./profile.js";
import { type CallOptions, type ClientOptions, openSession, type Session } from "./session.js";

/** One server, as one user. Made by `createClient`. */
export class RepoClient {
  /** The server's address. */
  readonly url: string;
  /** The facts about the server that the rules go by. */
  readonly profile: Profile;
  readonly records: Records;
  readonly drafts: Drafts;
  readonly files: Files;
  readonly dois: Dois;
  /** @internal For the command line and the terminal UI. */
  readonly session: Session;

  constructor(options: ClientOptions) {
    const session = openSession(options);
    this.session = session;
    this.url = session.http.url;
    this.profile = session.profile;
    this.records = new Records(session);
    this.drafts = new Drafts(session);
    this.files = new Files(session);
    this.dois = new Dois(session);
  }

  /** Tells whose the token is, and throws an `AuthError` if it is nobody's. */
  me(options: CallOptions = {}): Promise<Me> {
    return whoAmI(this.session, options);
  }

  /** Makes the server hold these files under this metadata, and does nothing where it already does. */
  deposit(options: DepositOptions): Promise<DepositResult> {
    return deposit(this.session, options);
  }
}

export function createClient(options: ClientOptions): RepoClient {
  return new RepoClient(options);
}
