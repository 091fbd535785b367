import { checkCall, reference, text } from "../arguments.js";
import {
  addToCommunity,
  type CommunityQuery,
  type CommunityRef,
  getCommunity,
  type Inclusion,
  roleInCommunity,
  SubmitOptions,
  searchCommunities,
  searchCommunitiesPage,
} from "../endpoints/communities.js";
import {
  CommunitySettings,
  createCommunity,
  deleteCommunity,
  NewCommunity,
  renameCommunity,
  updateCommunity,
} from "../endpoints/community-settings.js";
import { type Joining, JoinOptions, joinCommunity, leaveCommunity } from "../endpoints/membership.js";
import type { Page } from "../endpoints/paging.js";
import {
  listRecordCommunities,
  type RecordCommunity,
  type Removal,
  removeFromCommunity,
  setDefaultCommunity,
} from "../endpoints/record-communities.js";
import type { RecordRef } from "../endpoints/record-ref.js";
import { CallOptions, type Session } from "../session.js";
import type { Community } from "../wire/schemas.js";
import { Members } from "./members.js";

export class Communities {
  readonly members: Members;
  readonly #session: Session;

  /** @internal A client makes this. */
  constructor(session: Session) {
    this.#session = session;
    this.members = new Members(session);
  }

  get(ref: CommunityRef, options: CallOptions = {}): Promise<Community> {
    return getCommunity(this.#session, ref, options);
  }

  search(options: Omit<CommunityQuery, "page"> = {}): AsyncGenerator<Community, void, undefined> {
    return searchCommunities(this.#session, options);
  }

  /** One page, of five unless `size` says otherwise, best match first. */
  searchPage(options: CommunityQuery = {}): Promise<Page<Community>> {
    return searchCommunitiesPage(this.#session, options);
  }

  /** Your role, such as `reader`, `curator`, `manager` or `owner`; `undefined` if you are no member. */
  roleIn(community: Community, options: CallOptions = {}): Promise<string | undefined> {
    return roleInCommunity(this.#session, community, options);
  }

  /** Asks a community to include a published record. Asking again changes nothing. */
  async add(ref: RecordRef, target: CommunityRef, options: SubmitOptions = {}): Promise<Inclusion> {
    checkCall("communities.add", [reference, ref], [reference, target], [SubmitOptions, options]);
    return addToCommunity(this.#session, ref, target, options);
  }

  /** Takes a record, in all its versions, out of a community. Its owner and the community's curators may do that. */
  async remove(ref: RecordRef, target: CommunityRef, options: CallOptions = {}): Promise<Removal> {
    checkCall("communities.remove", [reference, ref], [reference, target], [CallOptions, options]);
    return removeFromCommunity(this.#session, ref, target, options);
  }

  /** The communities that hold a published record, as far as you may see them. */
  ofRecord(ref: RecordRef, options: CallOptions = {}): Promise<RecordCommunity[]> {
    return listRecordCommunities(this.#session, ref, options);
  }

  /** Makes one of a record's communities its default one, whose name heads the record's page. */
  async setDefault(ref: RecordRef, target: CommunityRef, options: CallOptions = {}): Promise<Community> {
    checkCall("communities.setDefault", [reference, ref], [reference, target], [CallOptions, options]);
    return setDefaultCommunity(this.#session, ref, target, options);
  }

  /** Makes a community, with you as its owner. It is public unless `visibility` says otherwise. */
  async create(community: NewCommunity): Promise<Community> {
    checkCall("communities.create", [NewCommunity, community]);
    return createCommunity(this.#session, community);
  }

  /** Changes the settings that are named, and keeps the others. */
  async update(ref: CommunityRef, settings: CommunitySettings): Promise<Community> {
    checkCall("communities.update", [reference, ref], [CommunitySettings, settings]);
    return updateCommunity(this.#session, ref, settings);
  }

  /** Gives a community another slug, which changes the address of its page. */
  async rename(ref: CommunityRef, slug: string, options: CallOptions = {}): Promise<Community> {
    checkCall("communities.rename", [reference, ref], [text, slug], [CallOptions, options]);
    return renameCommunity(this.#session, ref, slug, options);
  }

  /** Deletes a community, and returns it as it was. Its records stay published. Only the server's staff can undo this. */
  async delete(ref: CommunityRef, options: CallOptions = {}): Promise<Community> {
    checkCall("communities.delete", [reference, ref], [CallOptions, options]);
    return deleteCommunity(this.#session, ref, options);
  }

  /** Accepts your invitation to a community if there is one, and otherwise asks its managers to let you join. */
  async join(ref: CommunityRef, options: JoinOptions = {}): Promise<Joining> {
    checkCall("communities.join", [reference, ref], [JoinOptions, options]);
    return joinCommunity(this.#session, ref, options);
  }

  /** Ends your own membership. A community's last owner cannot leave. */
  async leave(ref: CommunityRef, options: CallOptions = {}): Promise<Community> {
    checkCall("communities.leave", [reference, ref], [CallOptions, options]);
    return leaveCommunity(this.#session, ref, options);
  }
}
