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
import { isObject, latestPublished, type Work } from "../model.js";
import { compileQuery, compileWords, QuerySyntaxError } from "../query.js";
import { type Found, mayRead, readable } from "../reach.js";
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
    return compileQuery(q, SEARCHED);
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
  // A real server does not say how far its index lags, so clients wait for seconds. Here they need not.
  const view = (found: Found) => ({ ...recordView(c, site, found), index_lag_ms: site.indexLagMs * 2 });
  return answer({ ...pageOf(c, site, hits, view), sortBy });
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
        // The index knows the files of the last save only. This copy was read for this request, so it may be changed.
        if (side?.indexedFiles) side.files = side.indexedFiles;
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
