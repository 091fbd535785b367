import type { Context } from "hono";
import {
  type Community,
  communitiesOf,
  communityView,
  GROUPS,
  groupView,
  ME,
  MY_EMAIL,
  permissionsIn,
  USERS,
  userView,
} from "../directory.js";
import {
  answer,
  denied,
  isUser,
  notFound,
  notServed,
  pageOf,
  Refused,
  type Routes,
  requireUser,
  wantsVendorType,
} from "../http.js";
import type { Json } from "../model.js";
import { compileQuery, compileWords, valuesAt } from "../query.js";
import { findTerm, SPECIAL, type Term, termsOf } from "../terms.js";

/** What can only be looked up: people, groups, communities and vocabularies. */

function matching<T>(c: Context, entries: readonly T[], fields: string[]): T[] {
  return entries.filter(compileQuery(c.req.query("q"), fields)).filter(compileWords(c.req.query("suggest"), fields));
}

function existing<T>(entry: T | undefined): T {
  if (entry === undefined) throw notFound();
  return entry;
}

export const directoryRoutes: Routes = (app, site) => {
  app.get("/api/me", (c) => {
    if (!isUser(c)) throw new Refused(401, "The server could not verify who you are.");
    return answer({ id: Number(ME), email: MY_EMAIL, roles: [] });
  });

  // Clients tell InvenioRDM 14 from older releases by this route, which takes only POST.
  app.get("/api/records/:id/request-deletion", () => {
    throw new Refused(405, "The method is not allowed for the requested URL.");
  });

  app.get("/api/users", (c) => {
    requireUser(c);
    const hits = matching(c, USERS, ["username", "profile", ...(c.req.query("q")?.includes("@") ? ["email"] : [])]);
    return answer(pageOf(c, site, hits, ({ id }) => userView(site, id)));
  });

  app.get("/api/users/:id", (c) => {
    requireUser(c);
    return answer(existing(userView(site, c.req.param("id"))));
  });

  app.get("/api/groups/:id?", (c) => {
    if (!isUser(c) || !site.traits.groups) throw denied();
    const id = c.req.param("id");
    if (id) return answer(existing(groupView(site, id)));
    return answer(pageOf(c, site, matching(c, GROUPS, ["name", "description"]), (hit) => groupView(site, hit.id)));
  });

  const view = (c: Context, community: Community) => ({
    ...communityView(site, community),
    ui: wantsVendorType(c) ? { permissions: permissionsIn(community, isUser(c)) } : undefined,
  });
  const search = (c: Context, communities: Community[]) =>
    answer(pageOf(c, site, matching(c, communities, ["slug", "metadata.title"]), (hit) => view(c, hit)));
  const named = (c: Context) => {
    const name = c.req.param("id");
    const community = existing(communitiesOf(site, true).find(({ id, slug }) => name === id || name === slug));
    if (community.access.visibility !== "public") requireUser(c);
    return community;
  };

  app.get("/api/communities", (c) => search(c, communitiesOf(site, isUser(c))));
  app.get("/api/communities/:id", (c) => answer(view(c, named(c))));

  app.get("/api/user/communities", (c) => {
    requireUser(c);
    const mine = communitiesOf(site, true).filter(({ member }) => member);
    return search(c, mine);
  });

  app.get("/api/communities/:id/members", (c) => {
    if (!named(c).member || !isUser(c)) throw denied();
    const member = { type: "user", id: ME, name: USERS[0]?.profile.full_name };
    return answer(pageOf(c, site, [{ member, role: "reader", is_current_user: true }]));
  });

  app.on(["POST", "PUT", "DELETE"], ["/api/communities", "/api/communities/*"], () => {
    throw notServed("Making or managing a community");
  });
};

/** The ids that a query such as `id:("a" OR "b")` asks for, which may be among those taken on trust. */
function idsAskedFor(q: string | undefined): string[] {
  const asked = /^\s*id:(.*)$/s.exec(q ?? "")?.[1] ?? "";
  const ids = asked.match(/"(?:\\.|[^"\\])*"|[^\s()"]+/g) ?? [];
  return ids.filter((id) => id !== "OR").map((id) => id.replace(/^"|"$/g, "").replace(/\\(.)/g, "$1"));
}

export const vocabularyRoutes: Routes = (app, site) => {
  const special = Object.keys(SPECIAL).map((kind) => `/api/:kind{${kind}}`);

  function vocabularyOf(c: Context) {
    const kind = c.req.param("kind") ?? "";
    const listed = termsOf(site.traits, kind);
    if (!listed) throw kind === "removalreasons" ? notServed("Deleting a published record") : notFound();
    const view = ({ title, ...rest }: Term): Json =>
      wantsVendorType(c) && kind !== "affiliations" ? { ...rest, title_l10n: title?.en } : { ...rest, title };
    return { kind, listed, view };
  }

  app.on("GET", ["/api/vocabularies/:kind", ...special], (c) => {
    const { kind, listed, view } = vocabularyOf(c);
    const ids = new Set([...listed.map(({ id }) => id), ...idsAskedFor(c.req.query("q"))]);
    const has = (term: Term, parameter: string, ...path: string[]) =>
      (c.req.queries(parameter) ?? []).every((wanted) => valuesAt(term, path).includes(wanted));
    const terms = [...ids]
      .flatMap((id) => findTerm(site.traits, kind, id) ?? [])
      .filter((term) => has(term, "tags", "tags") && has(term, "funders", "funder", "id"));
    return answer(pageOf(c, site, matching(c, terms, ["id", "title", "name", "subject", "acronym", "number"]), view));
  });

  app.on("GET", ["/api/vocabularies/:kind/:term", ...special.map((path) => `${path}/:term`)], (c) => {
    const { kind, view } = vocabularyOf(c);
    return answer(view(existing(findTerm(site.traits, kind, c.req.param("term") ?? ""))));
  });
};
