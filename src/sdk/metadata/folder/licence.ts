import { readdir } from "node:fs/promises";
import path from "node:path";
import { readTextFile } from "../read/text-file.js";
import { distinctLicences, type LicenceText, recogniseLicences, withDeclaredVersions } from "./licence-text.js";
import type { Manifest } from "./manifest.js";

/** What a folder says about its licence. */
export interface FolderLicence {
  /** The files that say it. */
  files: string[];
  /** Its SPDX ids. There are none where the files do not settle which licence applies. */
  ids: string[];
  /** The licences that were recognised in the files, whether or not they settle it. */
  candidates: string[];
}

/** `LICENSE`, `COPYING.LESSER`, `LICENSE-MIT.txt`, `MIT-LICENSE`, `Licence_CeCILL_V2-en.txt` and the like. */
const LICENCE_FILE = /^(?:(?:un)?licen[sc]es?|copying\d?)(?:[-_. ].*)?$|[-_]licen[sc]e(?:\.(?:md|txt|rst))?$/i;
const ABOUT_OTHER_WORKS = /third|3rd|bundled|vendor|dependenc|external|header|template|notice|\.note$/i;
const PROGRAM_OR_DATA = /\.(py|[cm]?[jt]s|rb|r|sh|go|java|c|h|cpp|json|ya?ml|toml|cfg|csv|xml|svg|png|in|bak)$/i;
/** A file that is named after its licence, as where a project offers a choice of several. */
const NAMED_AFTER_LICENCE = /mit|apache|bsd|gpl|mpl|epl|eupl|cc0|cc.?by|cecill|isc|boost|zlib|unlicense/i;

/** R requires a `LICENSE` file that holds only the year and the copyright holder. */
function isRTemplate(text: string): boolean {
  const lines = text.trim().split("\n");
  return lines.every((line) => /^(year|copyright holder|organi[sz]ation):/i.test(line));
}

async function entriesOf(dir: string) {
  const entries = await readdir(dir, { withFileTypes: true }).catch(() => []);
  return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** The licence files in `dir`. Where it has none, those in a `LICENSES` folder count. */
async function licenceFiles(dir: string): Promise<string[]> {
  const entries = (await entriesOf(dir)).filter(
    ({ name }) => LICENCE_FILE.test(name) && !ABOUT_OTHER_WORKS.test(name) && !PROGRAM_OR_DATA.test(name),
  );
  const files = entries.filter((entry) => !entry.isDirectory());
  const folder = entries.find((entry) => entry.isDirectory() && /^licen[sc]es?$/i.test(entry.name));
  if (files.length > 0 || !folder) return files.map(({ name }) => path.join(dir, name));
  const inside = await entriesOf(path.join(dir, folder.name));
  return inside.filter((entry) => !entry.isDirectory()).map(({ name }) => path.join(dir, folder.name, name));
}

interface LicenceFile extends LicenceText {
  file: string;
  isTemplate: boolean;
}

async function readLicenceFile(file: string): Promise<LicenceFile> {
  const { text } = await readTextFile(file).catch(() => ({ text: "" }));
  return { file, isTemplate: isRTemplate(text), ...recogniseLicences(text) };
}

/** Whether each file holds one licence and is named after it, as `LICENSE-MIT` and `LICENSE-APACHE` are. */
function offersAChoice(texts: LicenceFile[], dir: string): boolean {
  return texts.every(
    ({ file, ids }) => ids.length === 1 && path.dirname(file) === dir && NAMED_AFTER_LICENCE.test(path.basename(file)),
  );
}

/**
 * The licence of the project in `dir`, from its licence files and what its manifests declare. It is `undefined` where
 * neither says anything.
 */
export async function folderLicence(dir: string, manifests: Manifest[]): Promise<FolderLicence | undefined> {
  const all = await Promise.all((await licenceFiles(dir)).map(readLicenceFile));
  const texts = all.filter(({ isTemplate }) => !isTemplate);
  const manifest = manifests.find(({ licences }) => licences !== undefined);
  const declared = manifest?.licences ?? [];
  if (texts.length === 0 && manifest) return { files: [manifest.file], ids: declared, candidates: declared };
  if (all.length === 0) return undefined;

  const files = (texts.length > 0 ? texts : all).map(({ file }) => file);
  const candidates = withDeclaredVersions(distinctLicences(texts.flatMap(({ ids }) => ids)), declared);
  const allRecognised = texts.every(({ hasOtherTerms }) => !hasOtherTerms);
  if (allRecognised && candidates.length === 1) return { files, ids: candidates, candidates };
  // Among several licences, the manifest tells the project's own from those of the code that it bundles.
  const manifestChooses =
    candidates.length > 1 && declared.length > 0 && declared.every((id) => candidates.includes(id));
  if (manifest && manifestChooses) return { files: [manifest.file, ...files], ids: declared, candidates };
  return { files, ids: allRecognised && offersAChoice(texts, path.normalize(dir)) ? candidates : [], candidates };
}
