import { stat } from "node:fs/promises";
import path from "node:path";
import { option } from "../advice.js";
import { withLinkedTerms } from "../endpoints/link-terms.js";
import { AuthError, hasErrors, InputError, NetworkError, type Problem } from "../errors.js";
import { redact } from "../http/address.js";
import { applyPatch } from "../metadata/body.js";
import { fieldValues } from "../metadata/compare.js";
import { filesNamed } from "../metadata/folder/files-named.js";
import { guessFromFolder } from "../metadata/folder/guesses.js";
import { DEFAULT_ASSIGNMENT } from "../metadata/read/layers.js";
import { RECORD_FILE_NAMES, readRecord } from "../metadata/read.js";
import type { RecordExtras, RecordInput } from "../metadata/types.js";
import { partyName } from "../metadata/values/names.js";
import { shortForm } from "../metadata/write/edits.js";
import { commented } from "../metadata/write/new-file.js";
import { inputIfAny, replaceFile, textIfAny, updateRecordFile } from "../metadata/write/record-file.js";
import type { RecordBody } from "../wire/metadata.js";
import { findAuthors } from "./authors.js";
import { joinedLists, laidOver, withDetailsFrom } from "./combine.js";
import { type Found, foundIn, withOrganizationNames } from "./found.js";
import type { InitOptions, InitResult } from "./types.js";
import { findPaperData, findWork } from "./works.js";

const isRecordFile = (file: string) => /^record\./i.test(path.basename(file));
const isJsonFile = (file: string) => /\.json$/i.test(file);

/** What the sources that the user named say together. The byline decides who the authors are. */
async function readNamedSources(options: InitOptions): Promise<Found> {
  const { from, forPaper, authors } = options;
  const byline = authors === undefined ? undefined : await findAuthors(authors, options);
  const work = from === undefined ? undefined : await findWork(from, options);
  const paper = forPaper === undefined ? undefined : await findPaperData(forPaper, options);
  const found = [paper, work, byline].filter((source) => source !== undefined);
  const body = found.map((source) => source.body).reduce(laidOver, { metadata: {} });
  const lists = found.flatMap(({ body: { metadata } }) => (metadata.creators ? [metadata.creators] : []));
  if (lists.length > 0) body.metadata.creators = lists.reduceRight(withDetailsFrom);
  // Names that another source replaces need no mending.
  const lastWithAuthors = found.findLast((source) => source.body.metadata.creators);
  const problems = found.flatMap((source) =>
    source.problems.filter(({ field }) => source === lastWithAuthors || !field.startsWith("metadata.creators")),
  );
  if (hasErrors(problems)) throw new InputError("invalid_metadata", "A source cannot be used as it is.", { problems });
  return { body, problems };
}

/** Linking only adds ids, so the file is written without them where the server cannot be asked. */
async function linkedIfPossible(body: RecordBody, { client, signal }: InitOptions, notes: string[]): Promise<Found> {
  try {
    if (client) return await withLinkedTerms(client.session, body, { signal });
  } catch (error) {
    if (!(error instanceof NetworkError || error instanceof AuthError)) throw error;
    notes.push(`${error.message} So no name is linked to the server's lists.`);
  }
  return { body, problems: [] };
}

/** A file keeps its values. Of the sources that the user named, it gains further related works and funding too. */
function completed(own: RecordInput, found: RecordBody, named: RecordBody, overwrite = false): RecordBody {
  const kept = withOrganizationNames(applyPatch(found, own.patch), own.organizationNames);
  const namesField = ([key]: [string, unknown]) => Object.hasOwn(named.metadata, key);
  const metadata = Object.fromEntries(Object.entries(found.metadata).filter(namesField));
  const lists = joinedLists(kept.metadata, metadata);
  return applyPatch(overwrite ? applyPatch(kept, { ...named, metadata }) : kept, { metadata: lists });
}

function keptFieldsNote(file: string, written: RecordBody, found: RecordBody, named: RecordBody): string[] {
  const [writtenValues, foundValues] = [fieldValues(written), fieldValues(found)];
  const isKept = (field: string) =>
    writtenValues[field] !== foundValues[field] && !/related_identifiers|funding/.test(field);
  const kept = Object.keys(fieldValues(named))
    .filter(isKept)
    .map((field) => field.replace(/^\w+\./, ""));
  return kept.length > 0
    ? [`${file} keeps its own ${kept.join(", ")}. Add ${option("overwrite")} to replace them.`]
    : [];
}

/** Ends the line of each guessed name with a comment, and gives the problems about the creators their lines. */
async function markGuesses(file: string, written: RecordBody, problems: Problem[]): Promise<Problem[]> {
  if (!problems.some(({ code }) => code === "name_guessed") || !(await stat(file)).isFile()) return problems;
  const input = await readRecord([file]);
  const lines = ((await textIfAny(file)) ?? "").split("\n");
  const names = written.metadata.creators?.map(({ person_or_org }) => partyName(person_or_org)) ?? [];
  const placed = problems.flatMap((problem) => {
    if (problem.code !== "name_guessed") return problem;
    const index = names.indexOf(String(problem.params?.name));
    if (index < 0) return [];
    const place = input.locate(`metadata.creators.${index}`);
    const at = (place.line ?? 1) - 1;
    lines[at] = lines[at]?.replace(/^[^#\r]*(?=\r?$)/, "$& # Check: the family name is a guess.") ?? "";
    return { ...problem, ...place };
  });
  if (!isJsonFile(file)) await replaceFile(file, lines.join("\n"));
  return placed;
}

async function write(file: string, body: RecordBody, extras: RecordExtras): Promise<{ created: boolean }> {
  const created = (await textIfAny(file)) === undefined;
  if (created && !isJsonFile(file)) await replaceFile(file, commented(await shortForm(body, extras)));
  else await updateRecordFile(file, body, extras);
  return { created };
}

export async function initFolder(dir: string, options: InitOptions): Promise<InitResult> {
  const { output, meta, set, from, forPaper, signal, profile = options.client?.profile } = options;
  if (!(await stat(dir).catch(() => undefined))?.isDirectory()) {
    throw new InputError("no_such_folder", `${dir} is not a folder.`, {
      hint: "Name the folder that holds your data or code.",
    });
  }
  const present = await filesNamed(dir, RECORD_FILE_NAMES);
  const file = output ?? present.find(isRecordFile) ?? path.join(dir, "record.yaml");
  // The preferred file is laid over the others.
  const formats = meta?.length ? meta : present.filter((name) => !isRecordFile(name)).reverse();
  const { data, notes, sources } = await guessFromFolder(dir, signal);
  const type = forPaper !== undefined && formats.length === 0 ? "dataset" : undefined;
  const inFolder = await readRecord([{ ...data, type }, ...formats], { set, profile });
  const own = (await inputIfAny(file)) ? await readRecord([file], { set }) : undefined;

  const named = await readNamedSources(options);
  const overrides = await readRecord([], { set: set?.filter((assignment) => !DEFAULT_ASSIGNMENT.test(assignment)) });
  // Assignments come before every source, so lists are edited only once all the sources are in.
  const ofFolder = foundIn({ ...inFolder, patch: { ...inFolder.patch, listEdits: undefined } });
  const combined = applyPatch(laidOver(ofFolder.body, named.body), overrides.patch);
  const found = await linkedIfPossible(combined, options, notes);
  const body = own ? completed(own, found.body, named.body, options.overwrite) : found.body;
  notes.push(...keptFieldsNote(file, body, found.body, named.body));

  const { record, community, doi, share } = { ...inFolder, ...own };
  const { created } = await write(file, body, { record, community, doi, share });
  // The note about the licence already says this, in the terms of the file that was written.
  const folderProblems = inFolder.problems.filter(({ code }) => code !== "licence_unrecognised");
  const problems = await markGuesses(file, body, [...folderProblems, ...named.problems, ...found.problems]);
  const works = [from, forPaper].flatMap((source) => (source === undefined ? [] : redact(source)));
  return { file, created, sources: [...sources, ...formats, ...works], notes, problems };
}
