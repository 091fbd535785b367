import { yamlText } from "./edit-yaml.js";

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

/** The text of a new record file, which explains its keys. */
export function commented(data: Record<string, unknown>): string {
  const guided = Object.entries(GUIDE).map(([key, [comment, example]]) => {
    const value = key in data ? yamlText({ [key]: data[key] }) : `${example.replace(/^/gm, "# ")}\n`;
    return `# ${comment}\n${value}`;
  });
  const others = Object.entries(data).filter(([key]) => !(key in GUIDE));
  return [HEADER, ...guided, ...others.map(([key, value]) => yamlText({ [key]: value }))].join("\n");
}
