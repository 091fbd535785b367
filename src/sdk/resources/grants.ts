import {
  addGrants,
  type Grant,
  type Grantee,
  type GranteeRef,
  type GrantOptions,
  listGrants,
  type RevokeOptions,
  resolveGrantee,
  revokeGrants,
  updateGrants,
} from "../endpoints/grants.js";
import type { RecordRef } from "../endpoints/locate.js";
import type { CallOptions, Session } from "../session.js";

export class Grants {
  readonly #session: Session;

  /** @internal A client makes this. */
  constructor(session: Session) {
    this.#session = session;
  }

  /** The people and the groups that the record is shared with. Its owner is not among them. */
  list(ref: RecordRef, options: CallOptions = {}): Promise<Grant[]> {
    return listGrants(this.#session, ref, options);
  }

  /** Gives each of `who` this level, whether or not they had another. One name that is not exact stops them all. */
  add(ref: RecordRef, who: GranteeRef | readonly GranteeRef[], options: GrantOptions): Promise<Grant[]> {
    return addGrants(this.#session, ref, who, options);
  }

  /** Changes the level of people or groups who have access already. */
  update(ref: RecordRef, who: GranteeRef | readonly GranteeRef[], options: GrantOptions): Promise<Grant[]> {
    return updateGrants(this.#session, ref, who, options);
  }

  /** Takes access away, and returns what was taken. */
  delete(ref: RecordRef, who: GranteeRef | readonly GranteeRef[], options: RevokeOptions = {}): Promise<Grant[]> {
    return revokeGrants(this.#session, ref, who, options);
  }

  /** Finds a person or a group. `known` is searched first, because a hidden profile can be found nowhere else. */
  resolve(who: GranteeRef, known: readonly Grantee[] = [], options: CallOptions = {}): Promise<Grantee> {
    return resolveGrantee(this.#session, who, known, options);
  }
}
