import { RecordAccess } from "./api/access.js";
import { Communities } from "./api/communities.js";
import { Deletion } from "./api/deletion.js";
import { Dois } from "./api/dois.js";
import { Drafts } from "./api/drafts.js";
import { Files } from "./api/files.js";
import { Grants } from "./api/grants.js";
import { SecretLinks } from "./api/links.js";
import { type Me, whoAmI } from "./api/me.js";
import { Groups, Users } from "./api/people.js";
import { type ApiAnswer, type ApiOptions, callApi } from "./api/raw.js";
import { Records } from "./api/records.js";
import { Requests } from "./api/requests.js";
import { Reviews } from "./api/reviews.js";
import { Versions } from "./api/versions.js";
import { Vocabularies } from "./api/vocabularies.js";
import { deposit } from "./deposit/deposit.js";
import type { DepositOptions, DepositPreview, DepositResult } from "./deposit/types.js";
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
  readonly versions: Versions;
  readonly links: SecretLinks;
  readonly grants: Grants;
  readonly access: RecordAccess;
  readonly users: Users;
  readonly groups: Groups;
  readonly communities: Communities;
  readonly reviews: Reviews;
  readonly requests: Requests;
  readonly vocabularies: Vocabularies;
  readonly deletion: Deletion;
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
    this.versions = new Versions(session);
    this.links = new SecretLinks(session);
    this.grants = new Grants(session);
    this.access = new RecordAccess(session);
    this.users = new Users(session);
    this.groups = new Groups(session);
    this.communities = new Communities(session);
    this.reviews = new Reviews(session);
    this.requests = new Requests(session);
    this.vocabularies = new Vocabularies(session);
    this.deletion = new Deletion(session);
  }

  /** Tells whose the token is, and throws an `AuthError` if it is nobody's. */
  me(options: CallOptions = {}): Promise<Me> {
    return whoAmI(this.session, options);
  }

  /** Makes the server hold these files under this metadata, and does nothing where it already does. */
  deposit(options: DepositOptions & { dryRun: true }): Promise<DepositPreview>;
  deposit(options: DepositOptions & { dryRun?: false }): Promise<DepositResult>;
  deposit(options: DepositOptions): Promise<DepositResult | DepositPreview>;
  deposit(options: DepositOptions): Promise<DepositResult | DepositPreview> {
    return deposit(this.session, options);
  }

  /** Sends any request to a path under the server's `/api/`. None of the SDK's rules apply to it. */
  api(method: string, path: string, options: ApiOptions = {}): Promise<ApiAnswer> {
    return callApi(this.session, method, path, options);
  }
}

export function createClient(options: ClientOptions): RepoClient {
  return new RepoClient(options);
}
