import { stat } from "node:fs/promises";
import path from "node:path";
import { InputError, type Problem } from "../../errors.js";
import type { Profile } from "../../profile.js";
import { convert } from "../formats/convert.js";
import { loadSource } from "../formats/load.js";
import { problemAt } from "../formats/report.js";
import { Findings } from "../messages.js";
import { treeOf } from "../read/parse.js";
import { readShortForm } from "../read/short-form.js";
import type { Branch } from "../read/tree.js";
import type { RecordData } from "../record-data.js";
import { textToHtml } from "../values/html.js";
import { identifierFault } from "../values/identifiers.js";
import { looksLikeOrganization, splitName } from "../values/names.js";
import { filesNamed } from "./files-named.js";
import { GitRepository } from "./git.js";
import type { Manifest, ManifestAuthor } from "./manifest.js";

// What the other files of a project, and its git repository, can add to a metadata file that leaves fields out.

/** Fields that one source offers. */
export interface Offer {
  /** The source, as a message names it. */
  origin: string;
  layer: Branch;
  /** Whether the source was written to describe the work for citing. Any other only supplies defaults. */
  isCitation?: boolean;
  /** Whether the values are a guess that the user should look at. */
  isGuess?: boolean;
  /** What was wrong in the source. */
  problems?: Problem[];
}

/** Zenodo lists this many of a repository's contributors. */
const MAX_COMMIT_AUTHORS = 30;

export async function offerOf(origin: string, data: RecordData, file: string | undefined): Promise<Offer> {
  return { origin, layer: await readShortForm(treeOf(data, { file }) as Branch, new Findings(), ".") };
}

/** An author whose name may not say which part is the family name. */
export function creatorOf({ name = "", family, given, orcid }: ManifestAuthor) {
  const validOrcid = orcid && !identifierFault("orcid", orcid) ? orcid : undefined;
  if (family) return { family_name: family, given_name: given, orcid: validOrcid };
  if (looksLikeOrganization(name)) return { organization: name };
  return splitName(name) ?? { family_name: name };
}

async function citationOffer(file: string, profile: Profile | undefined): Promise<Offer> {
  const origin = path.basename(file);
  try {
    const { format, tree } = await loadSource(file, new Findings());
    const { layer, problems } = format ? await convert({ format, tree, file }, profile) : { layer: {}, problems: [] };
    return { origin, layer, problems, isCitation: true };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const message = `${error.message} So it cannot supply the fields that are missing.`;
    const finding = { field: "", code: "neighbour_unreadable", message };
    return { origin, layer: {}, problems: [problemAt("warning", finding, { file, line: error.problems?.[0]?.line })] };
  }
}

async function manifestOffer({ file, title, version, description, authors, keywords }: Manifest): Promise<Offer> {
  const data = {
    title,
    version,
    metadata: { description: description && textToHtml(description) },
    creators: authors.length > 0 ? authors.map(creatorOf) : undefined,
    keywords: keywords.length > 0 ? keywords : undefined,
  };
  return offerOf(path.basename(file), data, file);
}

/** Git is asked only where the file stands at the top of the repository, and so describes all of it. */
async function repositoryAt(dir: string): Promise<GitRepository | undefined> {
  const isTop = await stat(path.join(dir, ".git")).catch(() => undefined);
  return isTop && new GitRepository(dir);
}

/** The offers for the metadata file `file`, the most trusted first. Each source is read only when it is reached. */
export async function* offersBeside(
  file: string,
  manifests: () => Promise<Manifest[]>,
  profile: Profile | undefined,
): AsyncGenerator<Offer> {
  const dir = path.dirname(file);
  const git = await repositoryAt(dir);
  const [tag, address] = await Promise.all([git?.currentTag(), git?.webAddress()]);
  if (tag) yield offerOf("the git tag", { version: tag }, file);

  for (const other of await filesNamed(dir, ["CITATION.cff", "codemeta.json"])) {
    if (path.resolve(other) !== path.resolve(file)) yield citationOffer(other, profile);
  }
  for (const manifest of await manifests()) yield manifestOffer(manifest);

  if (address) {
    // Only a release is linked to its repository, as on Zenodo.
    const related = tag ? [{ relation: "issupplementto", id: address }] : undefined;
    yield offerOf("the git remote", { title: new URL(address).pathname.slice(1), related }, file);
  }
}

/** The authors of the commits as creators, which is Zenodo's last resort too. */
export async function commitAuthorsOffer(file: string): Promise<Offer | undefined> {
  const names = (await (await repositoryAt(path.dirname(file)))?.authors()) ?? [];
  if (names.length === 0) return undefined;
  const creators = names.slice(0, MAX_COMMIT_AUTHORS).map((name) => creatorOf({ name }));
  return { ...(await offerOf("the authors of the git commits", { creators }, file)), isGuess: true };
}
