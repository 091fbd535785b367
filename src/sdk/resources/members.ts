import { checkCall, people, reference, text } from "../arguments.js";
import type { CommunityRef } from "../endpoints/communities.js";
import {
  listMembers,
  listMembersPage,
  listPendingMembers,
  type Member,
  type MemberQuery,
  type PendingMember,
} from "../endpoints/members.js";
import { InviteOptions, inviteMembers, type MemberRef, removeMembers, setMemberRole } from "../endpoints/membership.js";
import type { Page } from "../endpoints/paging.js";
import { CallOptions, type Session } from "../session.js";

/** The people and groups in a community. Invitations and requests to join are answered through `requests`. */
export class Members {
  readonly #session: Session;

  /** @internal A client makes this. */
  constructor(session: Session) {
    this.#session = session;
  }

  /**
   * Every member. Someone who is not a member gets only those who have chosen to be shown. This is a search, so it
   * shows a change about a second late.
   */
  list(community: CommunityRef, options: Omit<MemberQuery, "page"> = {}): AsyncGenerator<Member, void, undefined> {
    return listMembers(this.#session, community, options);
  }

  listPage(community: CommunityRef, options: MemberQuery = {}): Promise<Page<Member>> {
    return listMembersPage(this.#session, community, options);
  }

  /** The open invitations and requests to join. Only the community's managers and owners may see them. */
  pending(community: CommunityRef, options: CallOptions = {}): Promise<PendingMember[]> {
    return listPendingMembers(this.#session, community, options);
  }

  /**
   * Invites people, who become members once they accept, and adds groups at once. Whoever is a member or invited
   * already is returned as they are, with the role that they have.
   */
  async invite(
    community: CommunityRef,
    who: MemberRef | readonly MemberRef[],
    options: InviteOptions = {},
  ): Promise<(Member | PendingMember)[]> {
    checkCall("communities.members.invite", [reference, community], [people, who], [InviteOptions, options]);
    return inviteMembers(this.#session, community, who, options);
  }

  /** Changes the role of members, or the role that an open invitation or request to join will give. */
  async setRole(
    community: CommunityRef,
    who: MemberRef | readonly MemberRef[],
    role: string,
    options: CallOptions = {},
  ): Promise<(Member | PendingMember)[]> {
    checkCall(
      "communities.members.setRole",
      [reference, community],
      [people, who],
      [text, role],
      [CallOptions, options],
    );
    return setMemberRole(this.#session, community, who, role, options);
  }

  /** Removes members. An open invitation is withdrawn, and an open request to join is declined. */
  async remove(
    community: CommunityRef,
    who: MemberRef | readonly MemberRef[],
    options: CallOptions = {},
  ): Promise<(Member | PendingMember)[]> {
    checkCall("communities.members.remove", [reference, community], [people, who], [CallOptions, options]);
    return removeMembers(this.#session, community, who, options);
  }
}
