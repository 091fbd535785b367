import type { Context } from "hono";
import { denied, isUser, notFound, requireUser, type Site } from "./http.js";
import { type Side, today, type Version, type Work } from "./model.js";

/** Finding the record that a request names, and deciding whether the caller may reach it. */

export interface Found {
  work: Work;
  version: Version;
  side: Side;
}

export type Which = "draft" | "published" | "either";

/** The levels that a secret link can give, from the least to the most. */
export const LINK_PERMISSIONS = ["view", "preview", "edit"] as const;
type LinkPermission = (typeof LINK_PERMISSIONS)[number];

/** Whether the caller is the owner, or brings a secret link of at least this level. */
export function may(c: Context, work: Work, level: LinkPermission): boolean {
  const link = work.links.find(({ token }) => token === c.req.query("token"));
  if (isUser(c)) return true;
  const hasExpired = link?.expires_at !== undefined && link.expires_at <= today();
  const sufficientLevels: readonly string[] = LINK_PERMISSIONS.slice(LINK_PERMISSIONS.indexOf(level));
  return link !== undefined && !hasExpired && sufficientLevels.includes(link.permission);
}

export function isDraft({ version, side }: Found): boolean {
  return side === version.draft;
}

function find(c: Context, site: Site, which: Which): Found {
  const id = c.req.param("id") ?? "";
  const work = site.store.find(id);
  const version = work?.versions.find((known) => known.id === id);
  const side = which === "either" ? (version?.published ?? version?.draft) : version?.[which];
  if (work && version && side) return { work, version, side };
  const isOnlyDraft = version !== undefined && which === "published";
  throw notFound(`The persistent identifier ${isOnlyDraft ? "is not registered" : "does not exist"}.`);
}

export function mayRead(c: Context, found: Found, what: "record" | "files" = "record"): boolean {
  if (isDraft(found)) return may(c, found.work, "preview");
  return found.side.access[what] === "public" || may(c, found.work, "view");
}

export function readable(c: Context, site: Site, which: Which, what: "record" | "files" = "record"): Found {
  const found = find(c, site, which);
  if (!mayRead(c, found, what)) throw denied();
  return found;
}

/** The record, for its owner only. */
export function owned(c: Context, site: Site, which: Which): Found {
  const found = find(c, site, which);
  requireUser(c);
  return found;
}

/** Changes the record as its owner. Nothing is saved if `change` throws. */
export function changing<T>(c: Context, site: Site, which: Which, change: (found: Found) => T): Promise<T> {
  return site.store.exclusively(() => {
    const found = owned(c, site, which);
    const result = change(found);
    site.store.save(found.work);
    return result;
  });
}
