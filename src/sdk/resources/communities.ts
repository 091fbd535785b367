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
import type { RecordRef } from "../endpoints/locate.js";
import type { Page } from "../endpoints/paging.js";
import type { CallOptions, Session } from "../session.js";
import type { Community } from "../wire/schemas.js";

export class Communities {
  readonly #session: Session;

  constructor(session: Session) {
    this.#session = session;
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
}
