import type { Context } from "hono";
import { communitiesOf } from "../directory.js";
import {
  answer,
  flag,
  invalid,
  isUser,
  notFound,
  notServed,
  pageOf,
  Refused,
  type Routes,
  requireUser,
  type Site,
} from "../http.js";
import { isObject, type Json, latestPublished, type Work } from "../model.js";
import { compileQuery, compileWords, QuerySyntaxError } from "../query.js";
import { type Found, isDraft, mayRead, readable } from "../reach.js";
import { recordAnswer, recordDocument, recordView } from "../views.js";

type Order = (a: Found, b: Found) => number;

const oldest: Order = (a, b) => a.side.created.localeCompare(b.side.created);
const newest: Order = (a, b) => oldest(b, a);
const leastRecent: Order = (a, b) => a.side.updated.localeCompare(b.side.updated);
const ORDERS = new Map<string, Order>([
  ["bestmatch", newest],
  ["newest", newest],
  ["oldest", oldest],
  ["mostviewed", newest],
  ["mostdownloaded", newest],
  ["updated-asc", leastRecent],
  ["updated-desc", (a, b) => leastRecent(b, a)],
  ["version", (a, b) => b.version.index - a.version.index],
]);

const SEARCHED = ["id", "metadata", "custom_fields", "pids"];

/** A record search reads what is not valid syntax as plain words. */
function recordQuery(q: string | undefined) {
  try {
    let bareTerms = 0;
    const matches = compileQuery(q, SEARCHED, () => bareTerms++);
    // The index of drafts fails at the third term with no field, and the server answers with what the other index has.
    return bareTerms < 3 ? matches : (document: Json) => !document.is_draft && matches(document);
  } catch (error) {
    if (error instanceof QuerySyntaxError) return compileWords(q, SEARCHED);
    throw error;
  }
}

/** The index knows more than a hit shows: a subtype's general type, and whether a record has a draft. */
function indexed(c: Context, site: Site, found: Found) {
  const { metadata } = found.side;
  const id = isObject(metadata.resource_type) ? String(metadata.resource_type.id) : undefined;
  return {
    ...recordDocument(c, site, found),
    has_draft: found.version.draft !== undefined,
    metadata: { ...metadata, resource_type: id && { id, props: { type: id.split("-")[0] } } },
  };
}

/** The index holds no files for a draft, nor for a public record with restricted files. Not even the owner sees them. */
function hitView(c: Context, site: Site, found: Found): Json {
  const { access, filesEnabled, order } = found.side;
  const hidesFiles = isDraft(found) || (access.record === "public" && access.files === "restricted");
  const view = recordView(c, site, found);
  if (!hidesFiles || Array.isArray(view.files)) return view;
  return { ...view, files: { enabled: filesEnabled, order, count: 0, total_bytes: 0, entries: {} } };
}

function search(c: Context, site: Site, candidates: Found[], defaultOrder = "newest"): Response {
  const most = isUser(c) ? site.traits.maxPage : site.traits.maxGuestPage;
  if (Number(c.req.query("size")) > most) throw new Refused(400, `Page size cannot be greater than ${most}.`);
  const sortBy = c.req.query("sort") ?? defaultOrder;
  const order = ORDERS.get(sortBy);
  if (!order) throw invalid("_schema", `Invalid sort option '${sortBy}'.`);
  const matches = recordQuery(c.req.query("q"));
  const indexedUntil = Date.now() - site.indexLagMs;
  const hits = candidates
    .filter(({ side }) => site.indexLagMs === 0 || Date.parse(side.created) <= indexedUntil)
    .filter((found) => matches(indexed(c, site, found)))
    .sort(order);
  return answer({ ...pageOf(c, site, hits, (found) => hitView(c, site, found)), sortBy });
}

function published(c: Context, works: Work[], allVersions = flag(c, "allversions")): Found[] {
  return works
    .flatMap((work) => work.versions.map((version) => ({ work, version, side: version.published })))
    .filter((found): found is Found => found.side !== undefined)
    .filter((found) => (allVersions || found.version === latestPublished(found.work)) && mayRead(c, found));
}

export const recordRoutes: Routes = (app, site) => {
  const { store } = site;

  app.get("/api/records", (c) => search(c, site, published(c, store.all())));

  app.get("/api/communities/:id/records", (c) => {
    const name = c.req.param("id");
    const community = communitiesOf(site, isUser(c)).find(({ id, slug }) => name === id || name === slug);
    if (!community) throw notFound();
    const works = store.all().filter((work) => work.communities.includes(community.id));
    return search(c, site, published(c, works));
  });

  app.get("/api/user/records", (c) => {
    requireUser(c);
    // Nobody else makes records here, so none is shared with the user.
    const mine = (flag(c, "shared_with_me") ? [] : store.all()).flatMap((work) =>
      (flag(c, "allversions") ? work.versions : work.versions.slice(-1)).flatMap((version) => {
        const side = version.draft ?? version.published;
        return side ? [{ work, version, side }] : [];
      }),
    );
    return search(c, site, mine, "updated-desc");
  });

  app.get("/api/records/:id", (c) => {
    const accept = c.req.header("accept") ?? "*/*";
    if (!/application\/(json|vnd\.inveniordm)|\*\/\*/.test(accept)) throw notServed(`An export as ${accept}`);
    const work = store.find(c.req.param("id"));
    const latest = work?.id === c.req.param("id") ? latestPublished(work) : undefined;
    if (latest) return new Response(null, { status: 302, headers: { location: `/api/records/${latest.id}` } });
    return recordAnswer(c, site, readable(c, site, "published"));
  });

  app.get("/api/records/:id/versions", (c) =>
    search(c, site, published(c, [readable(c, site, "either").work], true), "version"),
  );

  app.get("/api/records/:id/versions/latest", (c) => {
    const work = store.find(c.req.param("id"));
    const latest = work && latestPublished(work);
    if (!latest) throw notFound("The persistent identifier does not exist.");
    const location = `${site.url}/api/records/${latest.id}`;
    return answer({ status: 301, message: "Redirecting...", location }, 301, { location });
  });
};
