import * as z from "zod";
import type { Profile } from "../../sdk/profile.js";
import { formatSize } from "../../sdk/text.js";
import { parseSize } from "../../sdk/transfer/size.js";

/** One setting of a profile: how it is checked, typed as a flag, and shown. */
export interface Setting<T = unknown> {
  schema: z.ZodType<T>;
  help: string;
  /** The flag's placeholder, what it takes and how to read it. A switch has none. */
  value?: { name: string; takes: string; read(typed: string): unknown };
  show?(value: T): string;
}

const whole = (least: number, help: string): Setting<number> => ({
  schema: z.int().min(least),
  help,
  value: { name: "n", takes: `a whole number from ${least} up`, read: (typed) => /^\d+$/.test(typed) && Number(typed) },
});

const size = (help: string): Setting<number> => ({
  schema: z.int().min(1),
  help,
  value: { name: "size", takes: "a size such as 50GB or 100MiB", read: (typed) => parseSize(typed) },
  show: formatSize,
});

const toggle = (help: string): Setting<boolean> => ({ schema: z.boolean(), help, show: (on) => (on ? "yes" : "no") });

const Word = z.string().trim().min(1);

const SETTINGS_BY_KEY: { [Key in keyof Profile]-?: Setting<NonNullable<Profile[Key]>> } = {
  publisher: {
    schema: Word,
    help: "the publisher of a new record that names none",
    value: { name: "text", takes: "a name", read: String },
  },
  maxFiles: whole(1, "the most files in a record"),
  maxStorage: size("the most bytes in a record"),
  maxRequestSize: size("the most bytes in one request"),
  gracePeriodDays: whole(0, "days after publishing within which a public record can be restricted"),
  multipart: toggle("large files can be sent in parts"),
  bucketUploads: toggle("files can be sent to the bucket of Zenodo's deposit API"),
  emptyFiles: toggle("a file may be empty"),
  groups: toggle("a record can be shared with a group"),
  restrictedRecords: toggle("a whole record can be restricted"),
  metadataOnlyRecords: toggle("a record may have no files"),
  managedDoi: toggle("the server mints DOIs"),
  externalDoi: toggle("a record may bring its own DOI"),
  doiRequired: toggle("every record gets a DOI"),
  externalDoiVersions: toggle("a record with its own DOI can get a new version"),
  autocompleteNames: {
    schema: z.enum(["search", "search_only", "off"]),
    help: "how the editor suggests creators: search, search_only or off",
    value: { name: "mode", takes: "search, search_only or off", read: String },
  },
  maxPageSize: whole(1, "the largest page of a search"),
  maxGuestPageSize: whole(1, "the largest page of a search without a token"),
  resourceTypeAliases: {
    schema: z.record(Word, Word),
    help: "resource types that the server saves under another id, as FROM=TO,FROM=TO",
    value: {
      name: "pairs",
      takes: "FROM=TO pairs, separated by commas",
      read: (typed) => Object.fromEntries(typed ? typed.split(",").map((pair) => pair.split("=")) : []),
    },
    show: (aliases) =>
      Object.entries(aliases)
        .map((pair) => pair.join("="))
        .join(",") || "none",
  },
  legacyTerms: toggle("the server has Zenodo's old terms, such as legacy:subjects and other-open"),
  immediateDeletionDays: whole(0, "days after publishing within which the owner can delete at once"),
  deletionRequests: toggle("a later deletion opens a request"),
  deletionChecklist: {
    schema: z.array(z.looseObject({ name: Word, label: Word, message: Word })),
    help: "questions asked before a deletion, as a JSON list of {name, label, message}",
    value: { name: "json", takes: "a JSON list of {name, label, message}", read: JSON.parse },
    show: (questions) => questions.map(({ name }) => name).join(", ") || "none",
  },
  customFields: {
    schema: z.array(
      z.looseObject({
        name: Word,
        label: Word.optional(),
        kind: z.enum(["text", "html", "url", "date", "number", "boolean", "vocabulary"]),
        vocabulary: Word.optional(),
        multiple: z.boolean().optional(),
      }),
    ),
    help: "the server's own custom fields, as a JSON list of {name, kind, label, vocabulary, multiple}",
    value: { name: "json", takes: "a JSON list of {name, kind, label, vocabulary, multiple}", read: JSON.parse },
    show: (fields) => fields.map(({ name }) => name).join(", ") || "none",
  },
};

/** Every setting with its key in `Profile` and its name on the command line. */
export const PROFILE_SETTINGS = Object.entries<Setting>(SETTINGS_BY_KEY).map(([key, setting]) => ({
  ...setting,
  key: key as keyof Profile,
  name: key.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`),
}));

export const SettingsSchema = z.looseObject(
  Object.fromEntries(PROFILE_SETTINGS.map(({ key, schema }) => [key, schema.optional()])),
) as z.ZodType<Partial<Profile>>;
