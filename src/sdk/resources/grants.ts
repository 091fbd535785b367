import { checkCall, people, reference } from "../arguments.js";
import {
  addGrants,
  type Grant,
  type Grantee,
  type GranteeRef,
  GrantOptions,
  listGrants,
  RevokeOptions,
  resolveGrantee,
  revokeGrants,
  updateGrants,
} from "../endpoints/grants.js";
import type { RecordRef } from "../endpoints/record-ref.js";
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
  async add(ref: RecordRef, who: GranteeRef | readonly GranteeRef[], options: GrantOptions): Promise<Grant[]> {
    checkCall("grants.add", [reference, ref], [people, who], [GrantOptions, options]);
    return addGrants(this.#session, ref, who, options);
  }

  /** Changes the level of people or groups who have access already. */
  async update(ref: RecordRef, who: GranteeRef | readonly GranteeRef[], options: GrantOptions): Promise<Grant[]> {
    checkCall("grants.update", [reference, ref], [people, who], [GrantOptions, options]);
    return updateGrants(this.#session, ref, who, options);
  }

  /** Takes access away, and returns what was taken. */
  async delete(ref: RecordRef, who: GranteeRef | readonly GranteeRef[], options: RevokeOptions = {}): Promise<Grant[]> {
    checkCall("grants.delete", [reference, ref], [people, who], [RevokeOptions, options]);
    return revokeGrants(this.#session, ref, who, options);
  }

  /** Finds a person or a group. `known` is searched first, because a hidden profile can be found nowhere else. */
  resolve(who: GranteeRef, known: readonly Grantee[] = [], options: CallOptions = {}): Promise<Grantee> {
    return resolveGrantee(this.#session, who, known, options);
  }
}
