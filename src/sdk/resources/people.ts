import { currentUser, findGroup, findUser, searchGroups, searchUsers } from "../endpoints/people.js";
import type { CallOptions, Session } from "../session.js";
import type { Group, User } from "../wire/schemas.js";

export class Users {
  readonly #session: Session;

  /** @internal A client makes this. */
  constructor(session: Session) {
    this.#session = session;
  }

  /** The token's user, with their profile where the server gives it. */
  me(options: CallOptions = {}): Promise<User> {
    return currentUser(this.#session, options);
  }

  /** The few people with a public profile who best match the start of a name. The server gives ten at most. */
  search(text: string, options: CallOptions = {}): Promise<User[]> {
    return searchUsers(this.#session, text, options);
  }

  /** The person with exactly this id, user name or e-mail address. Anything less throws, and lists the candidates. */
  find(typed: string, options: CallOptions = {}): Promise<User> {
    return findUser(this.#session, typed, options);
  }
}

export class Groups {
  readonly #session: Session;

  /** @internal A client makes this. */
  constructor(session: Session) {
    this.#session = session;
  }

  /** The groups that best match the start of a name. */
  search(text: string, options: CallOptions = {}): Promise<Group[]> {
    return searchGroups(this.#session, text, options);
  }

  /** The group with exactly this id or name. Anything less throws, and lists the candidates. */
  find(typed: string, options: CallOptions = {}): Promise<Group> {
    return findGroup(this.#session, typed, options);
  }
}
