import { GRANT_PERMISSIONS } from "../../../sdk/rules/sharing.js";
import { LINK_PERMISSIONS } from "../../../sdk/wire/permissions.js";
import type { Path } from "./paths.js";

interface Common {
  /** Its label is `field.NAME` in the catalogue, and its hint, if it has one, `hint.NAME`. */
  name: string;
  /** The label of a custom field that the catalogue does not know. */
  label?: string;
  /** A section's field has a path from the top of the record. A field of a form has a path from the form's item. */
  path: Path;
  /** Only draws the asterisk. It is `validateRecord` that decides what is missing. */
  required?: boolean;
  /** Whether the field is shown, given the record or the item that holds it. */
  when?(owner: unknown): boolean;
}

/** How one line of text stands for a value. See `text-formats.ts`. */
export type TextFormat = "plain" | "number" | "date" | "htmlLine" | "translated" | "point" | { scheme: string };

/** A field as the editor shows it. Those of a record are made from the SDK's field table, in `form-fields.ts`. */
export type Field = Common &
  (
    | { kind: "text"; format: TextFormat }
    | { kind: "html" }
    | { kind: "flag" }
    /** The scheme of the `identifier` beside it. */
    | { kind: "scheme"; schemes: readonly string[] }
    /** One of a few fixed words, each labelled `choice.WORD`. */
    | { kind: "choice"; options: readonly string[] }
    /** An entry of the vocabulary `source`. With `free`, typed text may stand under that key instead of an id. */
    | { kind: "term"; source: string; free?: string; tags?: string }
    | { kind: "group"; fields: Field[] }
    | { kind: "list"; item: Item }
  );

export type FieldOf<Kind extends Field["kind"]> = Extract<Field, { kind: Kind }>;

/** What a list holds. */
export interface Item {
  /** The form of one item. Left out where items are only picked. */
  fields?: Field[];
  /** The vocabulary that items are picked from. */
  source?: string;
  /** The key under which typed text may stand in place of a picked item. */
  free?: string;
  /** What a new item starts as. */
  blank?: unknown;
  /** Marks the lists that are added to in a way of their own. */
  special?: "party" | "licence";
}

export type SectionName =
  "basics" | "people" | "files" | "details" | "related" | "venue" | "doi" | "access" | "community" | "actions";

/** The sections in order. `holds` are the parts of the record that one shows besides those of the field table. */
export const SECTIONS: readonly { name: SectionName; holds?: Path[] }[] = [
  { name: "basics" },
  { name: "people" },
  { name: "files", holds: ["files", "media_files"] },
  { name: "details" },
  { name: "related" },
  { name: "venue", holds: ["custom_fields"] },
  { name: "doi", holds: ["pids", "doi"] },
  { name: "access", holds: ["access", "share"] },
  { name: "community", holds: ["community", "parent.review", "parent.communities"] },
  { name: "actions", holds: ["record"] },
];

const text = (name: string, path: Path): Field => ({ kind: "text", format: "plain", name, path });

/** A list of people, groups or links, each with a name and a level. */
function shareList(name: string, levels: readonly string[], usualLevel: string, ...more: Field[]): Field {
  const fields: Field[] = [
    { ...text("name", "name"), required: true },
    { kind: "choice", name: "permission", path: "permission", options: [...levels, "none"] },
    ...more,
  ];
  return { kind: "list", name, path: `share.${name}`, item: { blank: { permission: usualLevel }, fields } };
}

/** What only a record file has. On a server, the share screen and the other sections do their work. */
export const FILE_FIELDS = {
  record: text("record", "record"),
  community: text("community", "community"),
  preview: text("defaultPreview", "files.default_preview"),
  share: [
    shareList("people", GRANT_PERMISSIONS, "view"),
    shareList("groups", GRANT_PERMISSIONS, "view"),
    shareList("links", LINK_PERMISSIONS, "preview", text("expires", "expires")),
  ],
};
