import { AuthError, InputError, ifFound, NotFoundError } from "../errors.js";
import { refuse } from "../rules/reasons.js";
import { enforce, refused } from "../rules/refusal.js";
import { groupsRefusal } from "../rules/sharing.js";
import type { CallOptions, Session } from "../session.js";
import { pageOf, phrase } from "../wire/record.js";
import { type Group, GroupSchema, type User, UserSchema } from "../wire/schemas.js";
import { whoAmI } from "./me.js";
import { wordsQuery } from "./paging.js";
import { rememberedRelease, serverRelease } from "./release.js";

const equalsIgnoringCase = (a: string | undefined, b: string) => a?.toLowerCase() === b.toLowerCase();

/** Whether `name` is exactly this user's id, user name or e-mail address, or this group's id or name. */
export function isCalled(subject: User | Group, name: string): boolean {
  const names = "you" in subject ? [subject.username, subject.email] : [subject.name];
  return subject.id === name || names.some((known) => equalsIgnoringCase(known, name));
}

/** Describes a person for a message, such as `colleague (Jo Carberry, id 2)`. */
export function describeUser({ id, name, username }: User): string {
  return username && username !== name ? `${username} (${name}, id ${id})` : `${name} (id ${id})`;
}

/** A near match is never taken: access given to the wrong person cannot be taken back from what they have read. */
function noExactMatch(kind: string, name: string, candidates: string[], hintIfNone: string): Error {
  if (candidates.length === 0) {
    const looksLikeRecord = /^[a-z0-9]{5}-[a-z0-9]{5}$/.test(name);
    return new NotFoundError("not_found", `No ${kind} "${name}" can be found.`, {
      hint: looksLikeRecord ? "That looks like a record. Join several records with commas." : hintIfNone,
      params: { name },
    });
  }
  return new InputError("ambiguous", `"${name}" does not name exactly one ${kind}, so nothing was changed.`, {
    hint: `Name one of these exactly:\n${candidates.map((candidate) => `  ${candidate}`).join("\n")}`,
    params: { name },
  });
}

/** The token's user, with their profile where the server gives it. */
export async function currentUser(session: Session, options: CallOptions = {}): Promise<User> {
  const { id, email } = await whoAmI(session, options);
  const [user = UserSchema.parse({ id, email })] = await usersNamedExactly(session, id, options);
  return { ...user, email: email ?? user.email, you: true };
}

/** The few people with a public profile who best match the start of a name. The server gives ten at most. */
export async function searchUsers(session: Session, text: string, options: CallOptions = {}): Promise<User[]> {
  const typed = text.trim();
  if (!typed) return [];
  // InvenioRDM 12 has no suggestions for people, but its ordinary search can match the start of a word.
  const searchByWords = () => queryUsers(session, { q: wordsQuery(typed, "") }, options);
  if ((await rememberedRelease(session)) === 12) return searchByWords();
  try {
    return await queryUsers(session, { suggest: typed }, options);
  } catch (error) {
    const isRefused = error instanceof InputError && error.status === 400;
    if (isRefused && (await serverRelease(session, options)) === 12) return searchByWords();
    throw error;
  }
}

/** The person with exactly this id, user name or e-mail address. Anything less throws, and lists the candidates. */
export async function findUser(session: Session, typed: string, options: CallOptions = {}): Promise<User> {
  const name = typed.trim();
  const [found, ...others] = await usersNamedExactly(session, name, options);
  if (found && others.length === 0) return found;
  const candidates = found ? [found, ...others] : await searchUsers(session, name, options);
  const hidesAddresses = name.includes("@") && (await rememberedRelease(session)) === 12;
  const hint = hidesAddresses
    ? "This server finds an e-mail address only if its owner shows it. Ask them for their user name."
    : "Only people with a public profile can be invited. Ask them to make theirs public, or send a link.";
  throw noExactMatch("person", name, candidates.map(describeUser), hint);
}

async function usersNamedExactly(session: Session, name: string, options: CallOptions): Promise<User[]> {
  if (name === "") return [];
  if (/^\d+$/.test(name)) return usersWithId(session, name, options);
  return name.includes("@") ? usersWithEmail(session, name, options) : usersWithUsername(session, name, options);
}

async function usersWithId({ http }: Session, id: string, { signal }: CallOptions): Promise<User[]> {
  const user = await ifFound(http.json({ url: `/api/users/${id}`, signal }, UserSchema));
  return user ? [user] : [];
}

async function usersWithUsername(session: Session, username: string, options: CallOptions): Promise<User[]> {
  // `username` matches longer names too, and only ten hits come back, so the exact one has to rank first.
  const q = `username:${phrase(username)} OR username.keyword:${phrase(username)}`;
  return (await queryUsers(session, { q }, options)).filter((user) => isCalled(user, username));
}

async function usersWithEmail(session: Session, email: string, options: CallOptions): Promise<User[]> {
  const hits = await queryUsers(session, { q: phrase(email.toLowerCase()) }, options);
  const showingIt = hits.filter((user) => isCalled(user, email));
  if (showingIt.length > 0) return showingIt;
  // The server also matches an address that its owner hides, but does not show it. So a hit with no address counts,
  // unless its name or affiliation holds the same words, which would explain the match.
  const letters = (text = "") => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");
  const matchesByProfile = ({ name, username, affiliation }: User) =>
    [name, username, affiliation].some((text) => letters(text).includes(letters(email)));
  return hits.filter((user) => user.email === undefined && !matchesByProfile(user));
}

async function queryUsers(
  { http }: Session,
  query: { q?: string; suggest?: string },
  { signal }: CallOptions,
): Promise<User[]> {
  return (await http.json({ url: "/api/users", query, signal }, pageOf(UserSchema))).hits.hits;
}

/** The groups that best match the start of a name. */
export async function searchGroups(session: Session, text: string, { signal }: CallOptions = {}): Promise<Group[]> {
  enforce(groupsRefusal(session.profile));
  const request = { url: "/api/groups", query: { q: wordsQuery(text, "name") }, signal };
  try {
    return (await session.http.json(request, pageOf(GroupSchema))).hits.hits;
  } catch (error) {
    // Any user may search groups, so a refusal means that this server has them switched off.
    throw error instanceof AuthError && error.code === "forbidden" ? refused(refuse("no_groups")) : error;
  }
}

/** The group with exactly this id or name. Anything less throws, and lists the candidates. */
export async function findGroup(session: Session, typed: string, options: CallOptions = {}): Promise<Group> {
  const name = typed.trim();
  const hits = await searchGroups(session, name, options);
  const exact = hits.filter((group) => isCalled(group, name));
  const found = exact.find(({ id }) => id === name) ?? (exact.length === 1 ? exact[0] : undefined);
  if (found) return found;
  const candidates = hits.map((group) => `${group.name} (id ${group.id})`);
  throw noExactMatch("group", name, candidates, "Groups are made by the repository's staff. Ask them for its name.");
}
