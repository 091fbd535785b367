import type { Context } from "hono";
import { communityById, communityView, expandedCommunity, ME, userView } from "./directory.js";
import { answer, type FieldError, flag, isUser, type Site, wantsVendorType } from "./http.js";
import { type Json, latestPublished, reviewOf, type Side, type StoredFile, totalBytes } from "./model.js";
import { type Found, isDraft, mayRead } from "./reach.js";

/** Records and files as the API shows them. */

/** Nothing is counted here. */
const NO_USAGE = { views: 0, unique_views: 0, downloads: 0, unique_downloads: 0, data_volume: 0 };

function selfOf(site: Site, found: Found): string {
  return `${site.url}/api/records/${found.version.id}${isDraft(found) ? "/draft" : ""}`;
}

function linksOf(site: Site, found: Found): Json {
  const { work, version, side } = found;
  const api = `${site.url}/api/records/${version.id}`;
  const page = `${site.url}/records/${version.id}`;
  const self = selfOf(site, found);
  const resolver = (doi: string | undefined) => doi && `https://handle.test.datacite.org/${doi}`;
  const bySide = isDraft(found)
    ? {
        self_html: `${site.url}/uploads/${version.id}`,
        record: api,
        record_html: page,
        publish: `${self}/actions/publish`,
        review: `${self}/review`,
        "submit-review": work.review && `${self}/actions/submit-review`,
      }
    : {
        self_html: page,
        draft: `${api}/draft`,
        latest: `${api}/versions/latest`,
        latest_html: `${page}/latest`,
        parent: `${site.url}/api/records/${work.id}`,
        parent_html: `${site.url}/records/${work.id}`,
      };
  const access = ["links", "grants", "users", "groups", "request"].map((n) => [`access_${n}`, `${api}/access/${n}`]);
  return {
    self,
    ...bySide,
    preview_html: `${page}?preview=1`,
    doi: resolver(side.pids.doi?.identifier),
    self_doi: resolver(side.pids.doi?.identifier),
    parent_doi: resolver(work.doi),
    reserve_doi: `${api}/draft/pids/doi`,
    files: `${self}/files`,
    versions: `${api}/versions`,
    access: `${api}/access`,
    ...Object.fromEntries(access),
    communities: `${api}/communities`,
    requests: `${api}/requests`,
    request_deletion: version.published && `${api}/request-deletion`,
    file_modification: version.published && `${api}/file-modification`,
    quota_increase: `${api}/quota-increase`,
  };
}

function statusOf({ work, version }: Found): string {
  if (version.published) return "published";
  if (version.index > 1) return "new_version_draft";
  const review = reviewOf(work);
  return review ? (review.status === "submitted" ? "in_review" : "draft_with_review") : "draft";
}

function accessStatus({ access, files }: Side): string {
  if (access.embargo.active) return "embargoed";
  if (access.record === "restricted") return "restricted";
  if (files.length === 0) return "metadata-only";
  return access.files === "public" ? "open" : "restricted";
}

function parentOf(c: Context, site: Site, { work }: Found): Json {
  const review = reviewOf(work);
  const { communities: ids } = work;
  const entries = ids.flatMap((id) => communityById(site, id) ?? []).map((entry) => communityView(site, entry));
  return {
    id: work.id,
    access: {
      owned_by: { user: ME },
      settings: work.settings,
      ...(isUser(c) && { grants: work.grants, links: work.links.map(({ id }) => ({ id })) }),
    },
    communities: ids.length > 0 ? { ids, default: ids[0], entries } : {},
    pids: work.doi ? { doi: { identifier: work.doi, provider: "datacite", client: "datacite" } } : {},
    review: review && {
      id: review.id,
      type: review.type,
      title: review.title,
      status: review.status,
      receiver: { community: review.community },
      links: {},
    },
  };
}

const WELL_KNOWN_FILE_METADATA = ["page", "type", "language", "encoding", "charset", "previewer", "width", "height"];

/** A record shows only the well-known values of a file's own metadata. The file's entry shows all. */
function wellKnownOf(metadata: Json = {}): Json {
  return Object.fromEntries(Object.entries(metadata).filter(([name]) => WELL_KNOWN_FILE_METADATA.includes(name)));
}

function filesOf({ filesEnabled, defaultPreview, order, files }: Side): Json {
  if (!filesEnabled) return { enabled: false, order, count: 0, total_bytes: 0, entries: {} };
  // A file that comes as one stream does not count towards the total until it is committed.
  const shown = files.map((file) => (file.completed || file.multipart ? file : { ...file, received: undefined }));
  const entries = shown.map(({ id, key, size, checksum, completed, multipart, metadata, hidden = false }) => [
    key,
    {
      key,
      metadata: completed ? wellKnownOf(metadata) : null,
      access: { hidden },
      ...((completed || multipart) && { id, size, checksum, mimetype: "application/octet-stream" }),
    },
  ]);
  return {
    enabled: true,
    default_preview: defaultPreview,
    order,
    count: files.length,
    total_bytes: totalBytes(shown),
    entries: Object.fromEntries(entries),
  };
}

function expansionsOf(site: Site, { work }: Found): Json {
  const receiver = reviewOf(work)?.community;
  const [community] = work.communities;
  const parent = {
    access: { owned_by: userView(site, ME) },
    review: receiver && { receiver: expandedCommunity(site, receiver) },
    communities: community && { default: expandedCommunity(site, community) },
  };
  return { parent };
}

/** A record in InvenioRDM's own shape, which is also what a search looks through. */
export function recordDocument(c: Context, site: Site, found: Found): Json {
  const { work, version, side } = found;
  return {
    id: version.id,
    created: side.created,
    updated: side.updated,
    revision_id: side.revision,
    links: linksOf(site, found),
    parent: parentOf(c, site, found),
    versions: {
      index: version.index,
      is_latest: version === latestPublished(work),
      is_latest_draft: version === work.versions.at(-1),
    },
    is_published: version.published !== undefined,
    is_draft: isDraft(found),
    status: statusOf(found),
    pids: side.pids,
    metadata: side.metadata,
    custom_fields: side.customFields,
    access: { ...side.access, status: accessStatus(side) },
    files: mayRead(c, found, "files") ? filesOf(side) : { enabled: side.filesEnabled },
    stats: isDraft(found) ? undefined : { this_version: NO_USAGE, all_versions: NO_USAGE },
    expanded: flag(c, "expand") ? expansionsOf(site, found) : undefined,
  };
}

/** Enough of Zenodo's old shape to break a client that forgets to ask for the new one. */
function oldShape(c: Context, site: Site, found: Found): Json {
  const { work, version, side } = found;
  const files = mayRead(c, found, "files") ? side.files : [];
  return {
    id: Number(version.id),
    conceptrecid: work.id,
    doi: side.pids.doi?.identifier,
    conceptdoi: work.doi,
    title: side.metadata.title,
    metadata: { title: side.metadata.title, publication_date: side.metadata.publication_date },
    files: files.map(({ id, key, size, checksum }) => ({ id, key, size, checksum })),
    links: linksOf(site, found),
    state: version.published ? "done" : "unsubmitted",
    submitted: version.published !== undefined,
  };
}

export function recordView(c: Context, site: Site, found: Found): Json {
  if (!wantsVendorType(c)) return (site.traits.oldShape ? oldShape : recordDocument)(c, site, found);
  const ui = { access_status: { id: accessStatus(found.side) }, is_draft: isDraft(found) };
  return { ...recordDocument(c, site, found), ui };
}

export function recordAnswer(c: Context, site: Site, found: Found, status = 200, errors: FieldError[] = []): Response {
  const body = { ...recordView(c, site, found), errors: errors.length > 0 ? errors : undefined };
  return answer(body, status, { etag: `"${found.side.revision}"` });
}

export function fileView(site: Site, found: Found, file: StoredFile): Json {
  const { key, created, completed, size, checksum, multipart } = file;
  const self = `${selfOf(site, found)}/files/${key.split("/").map(encodeURIComponent).join("/")}`;
  const inParts = multipart && !completed;
  const expiration = new Date(Date.now() + 14 * 86_400_000).toISOString();
  const partLink = (_: unknown, index: number) => ({
    part: index + 1,
    url: `${self}/content/${index + 1}`,
    expiration,
  });
  return {
    key,
    created,
    updated: created,
    file_id: completed || multipart ? file.id : undefined,
    status: completed ? "completed" : "pending",
    size,
    checksum: checksum ?? (multipart ? null : undefined),
    mimetype: completed || multipart ? "application/octet-stream" : undefined,
    metadata: file.metadata ?? (completed ? {} : null),
    access: { hidden: file.hidden ?? false },
    transfer: inParts ? { type: "M", parts: multipart.parts, part_size: multipart.partSize } : { type: "L" },
    links: {
      self,
      content: inParts ? undefined : `${self}/content`,
      commit: isDraft(found) ? `${self}/commit` : undefined,
      parts: inParts ? Array.from({ length: multipart.parts }, partLink) : undefined,
    },
  };
}

export function filesView(site: Site, found: Found): Json {
  const { filesEnabled: enabled, files, defaultPreview, order } = found.side;
  const links = { self: `${selfOf(site, found)}/files` };
  // The real server keeps no order, so a client must not come to count on one here.
  const entries = files.toReversed().map((file) => fileView(site, found, file));
  return enabled ? { enabled, links, entries, default_preview: defaultPreview ?? null, order } : { enabled, links };
}
