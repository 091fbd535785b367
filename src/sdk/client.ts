import * as z from "zod";
import { checkCall, checkKinds, kind, names, reference, text } from "./arguments.js";
import { MirrorOptions, type MirrorResult } from "./batch/mirror/types.js";
import type { PullTableOptions } from "./batch/pull-table.js";
import { BatchOptions, type BatchResult } from "./batch/types.js";
import { type CopiedRecord, CopyManyOptions, type CopyNotes, CopyOptions, type CopyResult } from "./copy/types.js";
import type { PullOptions, PullResult } from "./deposit/pull.js";
import { DepositOptions, type DepositPreview, type DepositResult } from "./deposit/types.js";
import { type Me, whoAmI } from "./endpoints/me.js";
import { type ApiAnswer, ApiOptions, callApi, type StreamedApiAnswer, streamApi } from "./endpoints/raw.js";
import type { RecordRef } from "./endpoints/record-ref.js";
import { type ReleaseOptions, serverRelease } from "./endpoints/release.js";
import { type FetchResult, PinOptions } from "./pins/types.js";
import type { Profile } from "./profile.js";
import {
  AllTagsOptions,
  type PreparedRelease,
  PrepareReleaseOptions,
  TagOptions,
  type TagResult,
} from "./release/types.js";
import { RecordAccess } from "./resources/access.js";
import { Communities } from "./resources/communities.js";
import { Deletion } from "./resources/deletion.js";
import { Dois } from "./resources/dois.js";
import { Drafts } from "./resources/drafts.js";
import { Files } from "./resources/files.js";
import { Grants } from "./resources/grants.js";
import { SecretLinks } from "./resources/links.js";
import { Groups, Users } from "./resources/people.js";
import { Records } from "./resources/records.js";
import { Requests } from "./resources/requests.js";
import { Reviews } from "./resources/reviews.js";
import { Versions } from "./resources/versions.js";
import { Vocabularies } from "./resources/vocabularies.js";
import type { ServerRelease } from "./rules/releases.js";
import { type CallOptions, ClientOptions, openSession, type WritingSession } from "./session.js";
import type { StateStore } from "./state/store.js";
import { namesOfInputs } from "./transfer/sources/inputs.js";

export interface ConnectionInfo {
  hasToken: boolean;
  /** The server's rate limit, and how many requests are left of it. Both are unknown until it has answered. */
  limit?: number;
  remaining?: number;
  /** The server's clock minus ours. */
  clockSkewMs: number;
}

const Client = kind("a client from `createClient`", (value) => value instanceof RepoClient);
const References = z.array(reference, "a list of records");

/** One server, as one user. Made by `createClient`. */
export class RepoClient {
  /** The server's address. */
  readonly url: string;
  /** The folder in which resume state is kept. */
  readonly stateDir: string;
  /** The settings of the server that the rules go by. */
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
  readonly session: WritingSession;

  constructor(options: ClientOptions) {
    const session = openSession(options);
    this.session = session;
    this.url = session.http.url;
    this.stateDir = session.state.dir;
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

  /** @internal Where the terminal UI keeps its recovery files. */
  get stateStore(): StateStore {
    return this.session.state;
  }

  /** What this client knows about its connection, from the answers that it has had so far. */
  connection(): ConnectionInfo {
    const { hasToken, rateLimit } = this.session.http;
    return { hasToken, limit: rateLimit.limit, remaining: rateLimit.remaining, clockSkewMs: rateLimit.clockSkewMs };
  }

  /** The InvenioRDM release: 12, 13, or 14 for that and any later one. It is learnt from the server's answers. */
  serverRelease(options: ReleaseOptions = {}): Promise<ServerRelease | undefined> {
    return serverRelease(this.session, options);
  }

  /** Tells whose the token is, and throws an `AuthError` if it is nobody's. */
  me(options: CallOptions = {}): Promise<Me> {
    return whoAmI(this.session, options);
  }

  /** Makes the server hold these files under this metadata, and does nothing where it already does. */
  deposit(options: DepositOptions & { dryRun: true }): Promise<DepositPreview>;
  deposit(options: DepositOptions & { dryRun?: false }): Promise<DepositResult>;
  deposit(options: DepositOptions): Promise<DepositResult | DepositPreview>;
  async deposit(options: DepositOptions): Promise<DepositResult | DepositPreview> {
    checkCall("deposit", [DepositOptions, options]);
    // This comes before the first wait, because it keeps a stream that fails meanwhile from ending the process.
    namesOfInputs([options.paths ?? []].flat());
    const { runDeposit } = await import("./deposit/attempt.js");
    return runDeposit(this.session, options);
  }

  /** Deposits one record for each row of a table. Every row is checked before the first write. */
  async batch(options: BatchOptions): Promise<BatchResult> {
    checkCall("batch", [BatchOptions, options]);
    const { depositBatch } = await import("./batch/deposit-batch.js");
    return depositBatch(this.session, options);
  }

  /** Archives a git tag as a version of a record, with its submodules, its LFS content and its own metadata. */
  release(options: TagOptions & { dryRun: true }): Promise<DepositPreview>;
  release(options?: TagOptions & { dryRun?: false }): Promise<DepositResult>;
  release(options?: TagOptions): Promise<DepositResult | DepositPreview>;
  async release(options: TagOptions = {}): Promise<DepositResult | DepositPreview> {
    checkCall("release", [TagOptions, options]);
    namesOfInputs([options.paths ?? []].flat());
    const { releaseTag } = await import("./release/release.js");
    return releaseTag(this.session, options);
  }

  /** Archives a repository's tags, oldest first. All are checked before the first is published. */
  async releaseAll(options: AllTagsOptions): Promise<TagResult[]> {
    checkCall("releaseAll", [AllTagsOptions, options]);
    const { releaseAllTags } = await import("./release/all-tags.js");
    return releaseAllTags(this.session, options);
  }

  /** Reserves the DOI of a version that is still to be tagged, and writes it into `CITATION.cff`. */
  async prepareRelease(version: string, options: PrepareReleaseOptions = {}): Promise<PreparedRelease> {
    checkCall("prepareRelease", [text, version], [PrepareReleaseOptions, options]);
    const { prepareRelease } = await import("./release/prepare.js");
    return prepareRelease(this.session, version, options);
  }

  /** Copies records to disk, each with its metadata and its verified files. A second call fetches only what changed. */
  async mirror(dir: string, options: MirrorOptions = {}): Promise<MirrorResult> {
    checkCall("mirror", [text, dir], [MirrorOptions, options]);
    const { mirror } = await import("./batch/mirror/mirror.js");
    return mirror(this.session, dir, options);
  }

  /** Downloads a record into a folder of the project, and adds it to the lock file. */
  async pin(ref: RecordRef, folder = "data", options: PinOptions = {}): Promise<FetchResult> {
    checkCall("pin", [reference, ref], [text, folder], [PinOptions, options]);
    const { addPin } = await import("./pins/fetch.js");
    const withClient = { ...options, client: this };
    return addPin({ server: this.url, session: async () => this.session }, ref, folder, withClient);
  }

  /** Copies one version of a record to the server of the client `to`. Each token goes only to its own server. */
  copy(ref: RecordRef, to: RepoClient, options: CopyOptions & { dryRun: true }): Promise<CopyNotes & DepositPreview>;
  copy(ref: RecordRef, to: RepoClient, options?: CopyOptions & { dryRun?: false }): Promise<CopyNotes & DepositResult>;
  copy(ref: RecordRef, to: RepoClient, options?: CopyOptions): Promise<CopiedRecord>;
  async copy(ref: RecordRef, to: RepoClient, options: CopyOptions = {}): Promise<CopiedRecord> {
    checkCall("copy", [reference, ref], [Client, to], [CopyOptions, options]);
    const { copyRecord } = await import("./copy/copy.js");
    return copyRecord(this.session, ref, to.session, options);
  }

  /** The same for several records. Versions arrive in order as one record, and a failure does not stop the others. */
  async copyMany(refs: readonly RecordRef[], to: RepoClient, options: CopyManyOptions = {}): Promise<CopyResult> {
    checkCall("copyMany", [References, refs], [Client, to], [CopyManyOptions, options]);
    const { copyRecords } = await import("./copy/copy.js");
    return copyRecords(this.session, refs, to.session, options);
  }

  /** Copies all that a mirror holds to this server. */
  async restore(dirs: string | readonly string[], options: CopyManyOptions = {}): Promise<CopyResult> {
    checkCall("restore", [names, dirs], [CopyManyOptions, options]);
    const { restoreMirror } = await import("./copy/copy.js");
    return restoreMirror(this.session, [dirs].flat(), options);
  }

  /** Writes a record's metadata into a record file, which a deposit reads back. */
  async pull(ref: RecordRef, options: PullOptions = {}): Promise<PullResult> {
    const { pullRecord, PullOptions } = await import("./deposit/pull.js");
    checkCall("pull", [reference, ref], [PullOptions, options]);
    return pullRecord(this.session, ref, options);
  }

  /** Writes records into a CSV, TSV or XLSX table, which `batch` reads back after it has been edited. */
  async pullTable(
    refs: readonly RecordRef[],
    file: string,
    options: PullTableOptions = {},
  ): Promise<{ file: string; ids: string[] }> {
    const { pullTable, PullTableOptions } = await import("./batch/pull-table.js");
    checkCall("pullTable", [References, refs], [text, file], [PullTableOptions, options]);
    return pullTable(this.session, refs, file, options);
  }

  /** Sends any request to a path under the server's `/api/`. None of the SDK's rules apply to it. */
  async api(method: string, path: string, options: ApiOptions = {}): Promise<ApiAnswer> {
    checkCall("api", [text, method], [text, path], [ApiOptions, options]);
    return callApi(this.session, method, path, options);
  }

  /** The same as `api`, with the answer as a stream of bytes, for a file or an archive of any size. */
  async apiStream(method: string, path: string, options: ApiOptions = {}): Promise<StreamedApiAnswer> {
    checkCall("apiStream", [text, method], [text, path], [ApiOptions, options]);
    return streamApi(this.session, method, path, options);
  }
}

export function createClient(options: ClientOptions): RepoClient {
  checkKinds("createClient", ClientOptions, options);
  return new RepoClient(options);
}
