import path from "node:path";
import { InputError } from "../../errors.js";
import { type FieldProfile, knownFields, sectionAndKey } from "../fields/look-up.js";
import type { RecordField } from "../fields/types.js";
import type { Findings } from "../messages.js";
import { fileShape } from "../schema/record-file.js";
import { textToHtml } from "../values/html.js";
import { eitherKey } from "./entries.js";
import { readAccess, readDoi, readFiles, readShare, type Settings, setOnce, unlessEmpty } from "./settings.js";
import { Shaper } from "./shape.js";
import { readTextFile } from "./text-file.js";
import { type Branch, isBranch, Leaf, placed, placeOf, type Tree } from "./tree.js";
import { readMarkdown, readValue, type ValueContext, warnOfRelativeLinks } from "./values.js";

/** What the server puts at the top of a record that it returns, besides what a save takes. */
const ADDED_BY_SERVER = new Set(
  `id created updated links revision_id parent versions is_published is_draft status stats ui expanded errors
  media_files deletion_status expires_at swh internal_notes tombstone`.split(/\s+/),
);

/** Reads `description_file`, which is Markdown unless its name says that it is HTML or plain text. */
async function readDescriptionFile(name: Tree, dir: string, context: ValueContext): Promise<Tree> {
  if (!(name instanceof Leaf) || !name.text) return name;
  const file = path.isAbsolute(name.text) ? name.text : path.join(dir, name.text);
  try {
    const { text, guessed } = await readTextFile(file);
    if (guessed) context.findings.warn(context.field, "encoding_guessed", {}, { file });
    if (/\.html?$/i.test(file)) return warnOfRelativeLinks(name.with(text.trim()), context);
    return /\.(txt|rst)$/i.test(file) ? name.with(textToHtml(text)) : await readMarkdown(name.with(text), context);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const reason = `${error.message} \`description_file\` is relative to the record file.`;
    context.findings.error(context.field, "file_unreadable", { reason }, name.place);
    return undefined;
  }
}

/** `keywords` and `subjects` fill one list, with the keywords first. */
function joinedLists(first: Tree, second: Tree): Tree {
  if (first === undefined || second === undefined) return first ?? second;
  return placed([first, second].filter(Array.isArray).flat(), placeOf(first));
}

/** Reads one field of `metadata` from the map that may name it: the top of the file, or its `metadata`. */
async function readMetadataField(
  field: RecordField,
  holder: Branch,
  dir: string,
  context: ValueContext,
): Promise<Tree> {
  const [, key = "", wrapper] = field.path.split(".");
  const given = field.shortKey ? eitherKey(holder, field.shortKey, key, context) : holder[key];
  if (wrapper) {
    // The server holds the list of locations under `features`, and a record file may leave that level out.
    const list = await readValue(field, isBranch(given) && wrapper in given ? given[wrapper] : given, context);
    return Array.isArray(list) ? { [wrapper]: list } : list;
  }
  const value = await readValue(field, given, context);
  if (key === "subjects") return joinedLists(await readValue(field, holder.keywords, context), value);
  if (key !== "description") return value;
  eitherKey(holder, "description_file", "description", context);
  return value ?? readDescriptionFile(holder.description_file, dir, context);
}

/**
 * The fields that one record file names, in the short form or the server's, as a tree shaped like a `RecordInput`.
 * `dir` is the folder that `description_file` is relative to.
 */
export async function readShortForm(
  tree: Branch,
  findings: Findings,
  dir: string,
  profile?: FieldProfile,
): Promise<Branch> {
  const isCopyOfRecord = isBranch(tree.metadata);
  const ownKeys = Object.entries(tree).filter(([key]) => !(isCopyOfRecord && ADDED_BY_SERVER.has(key)));
  const file = new Shaper(findings).fit(Object.fromEntries(ownKeys), fileShape(profile)) as Branch;
  const serverMetadata = isBranch(file.metadata) ? file.metadata : {};

  const organizationNames: Branch = {};
  const metadata: Branch = {};
  // A custom field that the table does not describe is passed through as it is.
  const customFields: Branch = { ...(isBranch(file.custom_fields) && file.custom_fields) };
  for (const field of knownFields(profile)) {
    const { section, key } = sectionAndKey(field);
    const short: ValueContext = { field: field.path, findings, organizationNames, isServerForm: false };
    const serverForm = { ...short, isServerForm: true };
    if (section === "metadata") {
      metadata[key] = await readMetadataField(field, serverMetadata, dir, serverForm);
      setOnce(metadata, `metadata.${key}`, await readMetadataField(field, file, dir, short), findings);
    } else {
      customFields[key] = await readValue(field, customFields[key], serverForm);
      if (field.shortKey)
        setOnce(customFields, field.path, await readValue(field, file[field.shortKey], short), findings);
    }
  }

  const settings = file as Settings;
  const { pids, doi } = readDoi(settings, findings);
  const [community, ...furtherCommunities] = Array.isArray(file.community) ? file.community : [file.community];
  return {
    patch: {
      metadata,
      custom_fields: unlessEmpty(customFields),
      access: readAccess(settings, findings),
      pids,
      files: readFiles(settings, findings),
    },
    record: settings.record,
    community,
    furtherCommunities: community && furtherCommunities,
    columns: file.columns,
    doi,
    share: readShare(settings, findings),
    organizationNames: unlessEmpty(organizationNames),
  };
}
