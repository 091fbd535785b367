import * as z from "zod";
import { StateError } from "../errors.js";
import type { CustomFields, Metadata } from "./metadata.js";

/** The addresses that an answer offers. Most are strings; a few, such as `actions`, are nested. */
export const Links = z.record(z.string(), z.unknown());

/** Ids are strings, except where the server writes the same one as a number. */
export const Id = z.union([z.string(), z.number()]).transform(String);

const Pid = z.looseObject({ identifier: z.string().optional(), provider: z.string().optional() });
const Pids = z.record(z.string(), Pid).default({});
const Visibility = z.enum(["public", "restricted"]);
const anObject = <T>() => z.custom<T>((value) => typeof value === "object" && value !== null);

/** A file as its record lists it. One without a `checksum` is pending, or still being hashed by the server. */
const FileSummary = z.looseObject({ key: z.string(), size: z.number().nullish(), checksum: z.string().nullish() });

/** Checked in place, because `z.record` makes a copy that loses a file named `__proto__`. */
const FilesByKey = anObject<Record<string, z.infer<typeof FileSummary>>>().refine((files) =>
  Object.values(files).every((file) => FileSummary.safeParse(file).success),
);

const UsageCounts = z.looseObject({
  views: z.number().optional(),
  unique_views: z.number().optional(),
  downloads: z.number().optional(),
  unique_downloads: z.number().optional(),
  /** The bytes that were downloaded. */
  data_volume: z.number().optional(),
});

export const RecordSchema = z.looseObject({
  id: z.string(),
  created: z.string(),
  updated: z.string(),
  revision_id: z.number(),
  status: z.string(),
  is_draft: z.boolean(),
  is_published: z.boolean(),
  links: Links,
  metadata: anObject<Metadata>().default({}),
  custom_fields: anObject<CustomFields>().default({}),
  pids: Pids,
  access: z.looseObject({
    record: Visibility,
    files: Visibility,
    embargo: z
      .looseObject({ active: z.boolean().nullish(), until: z.string().nullish(), reason: z.string().nullish() })
      .nullish(),
    status: z.string().optional(),
  }),
  files: z.looseObject({
    enabled: z.boolean(),
    default_preview: z.string().nullish(),
    order: z.array(z.string()).optional(),
    count: z.number().optional(),
    total_bytes: z.number().optional(),
    entries: FilesByKey.optional(),
  }),
  versions: z.looseObject({
    index: z.number().nullish(),
    is_latest: z.boolean().optional(),
    is_latest_draft: z.boolean().optional(),
  }),
  parent: z.looseObject({
    id: z.string(),
    pids: Pids,
    access: z
      .looseObject({
        owned_by: z.looseObject({ user: Id.optional() }).nullish(),
        grants: z.array(z.unknown()).optional(),
        links: z.array(z.unknown()).optional(),
        settings: z.record(z.string(), z.unknown()).optional(),
      })
      .optional(),
    communities: z.looseObject({ ids: z.array(z.string()).optional(), default: z.string().nullish() }).optional(),
    review: z
      .looseObject({
        id: z.string().optional(),
        status: z.string().optional(),
        receiver: z.looseObject({ community: z.string().optional() }).optional(),
      })
      .nullish(),
  }),
  /** Views and downloads. Only a published record has them, and only where the server counts. */
  stats: z.looseObject({ this_version: UsageCounts.optional(), all_versions: UsageCounts.optional() }).nullish(),
  expanded: z.record(z.string(), z.unknown()).optional(),
  /** What the server dropped or misses, on the answer to a save. */
  errors: z.unknown().optional(),
});

/** A draft or a published record as the server gives it. Fields not listed here are kept. */
export type RepoRecord = z.infer<typeof RecordSchema>;

/** One page of a search. */
export function pageOf<T>(hit: z.ZodType<T>) {
  return z.looseObject({
    hits: z.looseObject({ hits: z.array(hit), total: z.number().optional() }),
    links: z.looseObject({ next: z.string().optional() }).optional(),
  });
}

export function optionalLink(holder: { links: Record<string, unknown> }, name: string): string | undefined {
  const address = holder.links[name];
  return typeof address === "string" ? address : undefined;
}

/** The server leaves a link out where the state, or its own version, does not offer the action. */
export function link(holder: { links: Record<string, unknown> }, name: string): string {
  const address = optionalLink(holder, name);
  if (address !== undefined) return address;
  throw new StateError("not_offered", `The server does not offer "${name}" here.`, {
    hint: "The record's state does not allow it, or the server is too old to have it.",
  });
}

/** Typed text as one literal phrase of the search syntax. */
export function phrase(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&")}"`;
}
