// Other tools name their columns otherwise. These guesses are only ever suggested, since a wrong one would be published.
import { existsSync } from "node:fs";
import path from "node:path";
import { lookUp, squash } from "../../metadata/values/nearest.js";

/** What a heading most often means, by its letters alone. */
const USUAL_MEANINGS: Record<string, string> = {
  ...Object.fromEntries(
    ["file", "files", "filename", "filenames", "folder", "folders", "dir", "directory", "data", "pdf"].map((word) => [
      word,
      "paths",
    ]),
  ),
  affiliation: "creators.affiliation",
  affiliations: "creators.affiliation",
  institution: "creators.affiliation",
  orcid: "creators.orcid",
  orcids: "creators.orcid",
  pages: "imprint.pages",
  isbn: "imprint.isbn",
  booktitle: "imprint.title",
  volume: "journal.volume",
  issue: "journal.issue",
  issn: "journal.issn",
  conference: "meeting.title",
  session: "meeting.session",
  communities: "community",
};

const RECORD_ID = /^([a-z0-9]{5}-[a-z0-9]{5}|\d{5,})$/;

/** The heading that a column probably stands for. `values` are some of its cells, and `folder` is the table's. */
export function likelyHeading(heading: string, values: readonly string[], folder: string): string | undefined {
  const word = squash(heading);
  const all = (test: (value: string) => boolean) => values.length > 0 && values.every(test);
  if (word === "id") return values.every((value) => RECORD_ID.test(value)) ? "record" : "key";
  // A name with a colon, such as `dwc:genus`, is one of the server's own fields.
  if (/^\w+:\w/.test(heading)) return `custom_fields.${heading}`;
  const namesFile = (value: string) =>
    !value.includes("\0") && /\.\w+$/.test(value) && existsSync(path.resolve(folder, value));
  return lookUp(USUAL_MEANINGS, word) ?? (all(namesFile) ? "paths" : undefined);
}
