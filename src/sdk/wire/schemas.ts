import * as z from "zod";
import { Id, Links } from "./record.js";

/** The server writes "none" as a missing key, as `null` and as an empty string. */
export const OptionalText = z
  .string()
  .nullish()
  .transform((text) => text || undefined);

/** A person. `email` is there only where they show it. */
export interface User {
  id: string;
  /** The full name, else the user name. */
  name: string;
  username?: string;
  email?: string;
  affiliation?: string;
  /** Whether this is the token's user. */
  you: boolean;
}

export const UserSchema = z
  .object({
    id: Id,
    username: OptionalText,
    email: OptionalText,
    profile: z.object({ full_name: OptionalText, affiliations: OptionalText }).nullish(),
    is_current_user: z.boolean().nullish(),
  })
  .transform(
    ({ id, username, email, profile, is_current_user }): User => ({
      id,
      name: profile?.full_name ?? username ?? email ?? `User ${id}`,
      username,
      email,
      affiliation: profile?.affiliations,
      you: is_current_user === true,
    }),
  );

export interface Group {
  id: string;
  name: string;
  description?: string;
}

export const GroupSchema = z
  .object({ id: Id, name: OptionalText, description: OptionalText })
  .transform(({ id, name, description }): Group => ({ id, name: name ?? id, description }));

export const CommunitySchema = z.looseObject({
  id: z.string(),
  slug: z.string().optional(),
  is_ghost: z.boolean().optional(),
  revision_id: z.number().optional(),
  custom_fields: z.record(z.string(), z.unknown()).optional(),
  links: Links.default({}),
  metadata: z.looseObject({ title: z.string().optional(), description: z.string().nullish() }).default({}),
  access: z
    .looseObject({
      visibility: z.string().optional(),
      record_submission_policy: z.string().optional(),
      review_policy: z.string().optional(),
      member_policy: z.string().optional(),
      members_visibility: z.string().optional(),
    })
    .optional(),
  /** A community with its own theme is shown as verified. */
  theme: z.looseObject({ enabled: z.boolean().optional() }).nullish(),
  ui: z
    .looseObject({
      permissions: z
        .looseObject({
          can_submit_record: z.boolean().optional(),
          can_include_directly: z.boolean().optional(),
          can_update: z.boolean().optional(),
        })
        .optional(),
    })
    .optional(),
});

/** A community as the server gives it. `role` is the user's, where it was asked for and they are a member. */
export type Community = z.infer<typeof CommunitySchema> & { role?: string };

/** Who or what a request refers to, such as `{ user: "2" }` or `{ record: "abcde-12345" }`. */
export const Reference = z.record(z.string(), Id).nullish();

export const RequestSchema = z.looseObject({
  id: z.string(),
  /** Such as `community-submission`, `community-inclusion`, `user-access-request` or `record-deletion`. */
  type: z.string(),
  title: z.string().default(""),
  /** `created`, `submitted`, `accepted`, `declined`, `cancelled` or `expired`. */
  status: z.string(),
  is_open: z.boolean(),
  created: z.string().optional(),
  updated: z.string().optional(),
  created_by: Reference,
  receiver: Reference,
  topic: Reference,
  payload: z.record(z.string(), z.unknown()).optional(),
  links: z.looseObject({ actions: z.record(z.string(), z.string()).optional() }),
  expanded: z.record(z.string(), z.unknown()).optional(),
});

/** A submission, an inclusion, an access request or a deletion request, as the server gives it. */
export type RepoRequest = z.infer<typeof RequestSchema>;

/** What to call one side of a request, or the author of a comment. */
export function sideName(reference: z.infer<typeof Reference>, expanded: unknown): string {
  const [kind, id] = Object.entries(reference ?? {})[0] ?? [];
  if (id === undefined) return "the repository's staff";
  if (kind === "community") return CommunitySchema.safeParse(expanded).data?.slug ?? id;
  if (kind !== "user") return id;
  if (id === "system") return "the repository";
  return UserSchema.safeParse(expanded).data?.name ?? `User ${id}`;
}
