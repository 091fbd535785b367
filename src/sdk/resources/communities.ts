import {
  addToCommunity,
  type CommunityQuery,
  type CommunityRef,
  getCommunity,
  type Inclusion,
  roleInCommunity,
  type SubmitOptions,
  searchCommunities,
  searchCommunitiesPage,
} from "../endpoints/communities.js";
import {
  type CommunitySettings,
  createCommunity,
  deleteCommunity,
  type NewCommunity,
  renameCommunity,
  updateCommunity,
} from "../endpoints/community-settings.js";
import type { RecordRef } from "../endpoints/locate.js";
import { type Joining, type JoinOptions, joinCommunity, leaveCommunity } from "../endpoints/membership.js";
import type { Page } from "../endpoints/paging.js";
import {
  listRecordCommunities,
  type RecordCommunity,
  type Removal,
  removeFromCommunity,
  setDefaultCommunity,
} from "../endpoints/record-communities.js";
import type { CallOptions, Session } from "../session.js";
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
  add(ref: RecordRef, target: CommunityRef, options: SubmitOptions = {}): Promise<Inclusion> {
    return addToCommunity(this.#session, ref, target, options);
  }

  /** Takes a record, in all its versions, out of a community. Its owner and the community's curators may do that. */
  remove(ref: RecordRef, target: CommunityRef, options: CallOptions = {}): Promise<Removal> {
    return removeFromCommunity(this.#session, ref, target, options);
  }

  /** The communities that hold a published record, as far as you may see them. */
  ofRecord(ref: RecordRef, options: CallOptions = {}): Promise<RecordCommunity[]> {
    return listRecordCommunities(this.#session, ref, options);
  }

  /** Makes one of a record's communities its default one, whose name heads the record's page. */
  setDefault(ref: RecordRef, target: CommunityRef, options: CallOptions = {}): Promise<Community> {
    return setDefaultCommunity(this.#session, ref, target, options);
  }

  /** Makes a community, with you as its owner. It is public unless `visibility` says otherwise. */
  create(community: NewCommunity & CallOptions): Promise<Community> {
    return createCommunity(this.#session, community);
  }

  /** Changes the settings that are named, and keeps the others. */
  update(ref: CommunityRef, settings: CommunitySettings & CallOptions): Promise<Community> {
    return updateCommunity(this.#session, ref, settings);
  }

  /** Gives a community another slug, which changes the address of its page. */
  rename(ref: CommunityRef, slug: string, options: CallOptions = {}): Promise<Community> {
    return renameCommunity(this.#session, ref, slug, options);
  }

  /** Deletes a community, and returns it as it was. Its records stay published. Only the server's staff can undo this. */
  delete(ref: CommunityRef, options: CallOptions = {}): Promise<Community> {
    return deleteCommunity(this.#session, ref, options);
  }

  /** Accepts your invitation to a community if there is one, and otherwise asks its managers to let you join. */
  join(ref: CommunityRef, options: JoinOptions = {}): Promise<Joining> {
    return joinCommunity(this.#session, ref, options);
  }

  /** Ends your own membership. A community's last owner cannot leave. */
  leave(ref: CommunityRef, options: CallOptions = {}): Promise<Community> {
    return leaveCommunity(this.#session, ref, options);
  }
}
