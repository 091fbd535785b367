import { stat } from "node:fs/promises";
import path from "node:path";
import { InputError } from "../../errors.js";
import { applyPatch } from "../body.js";
import { readTextFile } from "../read/text-file.js";
import { RECORD_FILE_NAMES, readRecord } from "../read.js";
import type { RecordData } from "../record-data.js";
import { SECTIONS } from "../sections.js";
import type { InitOptions, InitResult, RecordInput, RecordPatch } from "../types.js";
import { htmlToText } from "../values/html.js";
import { markdownToHtml } from "../values/markdown.js";
import { yamlText } from "../write/edit-yaml.js";
import { shortForm } from "../write/edits.js";
import { inputIfAny, replaceFile, textIfAny, updateRecordFile } from "../write/record-file.js";
import { filesNamed } from "./files-named.js";
import { GitRepository } from "./git.js";
import { folderLicence } from "./licence.js";
import { readManifests } from "./manifests.js";
import { creatorOf } from "./neighbours.js";

const HEADER = `# The metadata of one record. \`repo check\` says what is missing, and \`repo deposit\` sends it.
# \`repo schema\` prints every key, in a form that editors use to complete this file.
`;

/** The keys that a new file explains, each with the example that stands in for a missing value. */
const GUIDE: Record<string, [comment: string, example: string]> = {
  title: ["Required.", "title: Tide gauge readings, 2020-2024"],
  type: ["Required. For example dataset, software, publication-article, poster or image.", "type: dataset"],
  creators: [
    "Required. People and organisations, in the order in which they are cited.",
    "creators:\n  - name: Carberry, Josiah\n    orcid: 0000-0002-1825-0097\n    affiliation: Brown University\n  - organization: Coastal Observatory",
  ],
  description: [
    "Markdown. `description_file: README.md` takes a whole file instead.",
    "description: Hourly **sea level** from twelve stations.",
  ],
  date: ["The publication date. Without it, the day of the first save.", "date: 2024-11-30"],
  version: ["`--set version=2.0` overrides it, as it does any key.", "version: 1.0.0"],
  publisher: ["A DOI needs one. Without it, the profile's.", "publisher: Coastal Observatory"],
  license: ["An SPDX id, or a list of them.", "license: CC-BY-4.0"],
  keywords: ["Words to find the record by.", "keywords: [tides, sea level]"],
  related: [
    "Other works, and how this one relates to each.",
    "related:\n  - {relation: is-supplement-to, id: 10.1234/abcd}",
  ],
  access: [
    "Public, unless you restrict the files or the record.",
    "access: {files: restricted, embargo: {until: 2035-01-01}}",
  ],
  community: ["A community to submit the record to.", "community: open-science"],
};

function commented(data: Record<string, unknown>): string {
  const guided = Object.entries(GUIDE).map(([key, [comment, example]]) => {
    const value = key in data ? yamlText({ [key]: data[key] }) : `${example.replace(/^/gm, "# ")}\n`;
    return `# ${comment}\n${value}`;
  });
  const others = Object.entries(data).filter(([key]) => !(key in GUIDE));
  return [HEADER, ...guided, ...others.map(([key, value]) => yamlText({ [key]: value }))].join("\n");
}

/** A README's first heading, and its first paragraph of prose. */
async function fromReadme(file: string): Promise<RecordData> {
  const { text } = await readTextFile(file);
  const { lexer } = await import("marked");
  const badges = /\[?!\[[^\]]*\](?:\([^)]*\)|\[[^\]]*\])(?:\](?:\([^)]*\)|\[[^\]]*\]))?|<img[^>]*>|\|[\w -]+\|/g;
  const tokens = lexer(
    text
      .slice(0, 20_000)
      .replace(/^---\r?\n.*?\n---\r?\n/s, "")
      .replace(/^[=#*]{3,}\r?\n(?=.+\n[=#*]{3,})/, ""),
  );
  const texts = (type: string) =>
    tokens.flatMap((token) =>
      token.type === type && "text" in token ? String(token.text).replace(badges, "").trim() || [] : [],
    );
  const [heading] = texts("heading");
  const title = heading && htmlToText(await markdownToHtml(heading));
  const description = texts("paragraph").find((paragraph) => !paragraph.startsWith(".. "));
  return { title: title && !/^readme$/i.test(title) ? title : undefined, description };
}

/** What the git repository around a folder says. */
async function fromGit(dir: string, signal: AbortSignal | undefined): Promise<RecordData> {
  const git = new GitRepository(dir, signal);
  if (!(await git.exists())) return {};
  const [name, tag, address] = await Promise.all([git.userName(), git.newestTag(), git.webAddress()]);
  return {
    version: tag?.replace(/^v(?=\d)/, ""),
    creators: name === undefined ? undefined : [creatorOf({ name })],
    related: address === undefined ? undefined : { relation: "issupplementto", id: address },
  };
}

/** What a folder's README, licence files and git repository say. */
async function guesses(dir: string, signal: AbortSignal | undefined) {
  const [[readme], licence, git] = await Promise.all([
    filesNamed(dir, ["README.md", "README.markdown", "README.rst", "README.txt", "README"]),
    readManifests(dir).then((manifests) => folderLicence(dir, manifests)),
    fromGit(dir, signal),
  ]);
  const hasLicence = licence !== undefined && licence.ids.length > 0;
  const data: RecordData = {
    ...(readme && (await fromReadme(readme))),
    license: hasLicence ? licence.ids : undefined,
    ...git,
  };
  const notes =
    licence && !hasLicence
      ? [`The licence in ${licence.files.join(" and ")} is not one that is recognised. Add \`license:\` yourself.`]
      : [];
  const sources = [readme ?? [], hasLicence ? licence.files : [], Object.values(git).some(Boolean) ? "git" : []];
  return { data, notes, sources: sources.flat() };
}

/** The fields that a file has already, and those of `found` that it lacks. */
function beneath(found: RecordPatch, own: RecordPatch): RecordPatch {
  return Object.fromEntries(
    SECTIONS.flatMap((name) => (found[name] || own[name] ? [[name, { ...found[name], ...own[name] }]] : [])),
  );
}

export async function initFolder(
  dir: string,
  { output, meta, set, profile, signal }: InitOptions,
): Promise<InitResult> {
  if (!(await stat(dir).catch(() => undefined))?.isDirectory()) {
    throw new InputError("no_such_folder", `${dir} is not a folder.`, {
      hint: "Name the folder that holds your data or code.",
    });
  }
  const present = await filesNamed(dir, RECORD_FILE_NAMES);
  const isRecordFile = (name: string) => /^record\./i.test(path.basename(name));
  const file = output ?? present.find(isRecordFile) ?? path.join(dir, "record.yaml");
  // The preferred file is laid over the others.
  const formats = meta?.length ? meta : present.filter((name) => !isRecordFile(name)).reverse();
  const { data, notes, sources } = await guesses(dir, signal);
  const found = await readRecord([data, ...formats], { set, profile });
  const own: Partial<RecordInput> = (await inputIfAny(file)) ? await readRecord([file], { set }) : {};
  const body = applyPatch({ metadata: {} }, beneath(found.patch, own.patch ?? {}));
  const { record, community, doi, share } = { ...found, ...own };
  const extras = { record, community, doi, share };
  const created = (await textIfAny(file)) === undefined;
  if (created && !/\.json$/i.test(file)) await replaceFile(file, commented(await shortForm(body, extras)));
  else await updateRecordFile(file, body, extras);
  // The note about the licence already says this, in the terms of the file that was written.
  const problems = found.problems.filter(({ code }) => code !== "licence_unrecognised");
  return { file, created, sources: [...sources, ...formats], notes, problems };
}
