import { toCsv } from "./csv.js";

const EXAMPLE_ROW = {
  key: "tides-2024",
  paths: "data/tides-2024; README.md",
  title: "Tide gauge readings, North Sea, 2024",
  type: "dataset",
  creators: "Carberry, Josiah (0000-0002-1825-0097); Coastal Observatory (organization)",
  "creators.1.affiliation": "Brown University",
  description: "Hourly sea level from twelve stations.",
  date: "2024-11-30",
  version: "v1.0",
  publisher: "Coastal Observatory",
  license: "CC-BY-4.0",
  keywords: "tides; sea level",
  "funding.1.funder": "",
  "funding.1.award": "",
  "related.1.relation": "",
  "related.1.id": "",
  access: "public",
  community: "",
  "# notes": "Replace this row. A column whose heading starts with # is not deposited.",
};

/** A table to start from: the usual headings, and one row as an example. */
export function batchTemplate(delimiter: "," | "\t" = ","): Promise<string> {
  return toCsv([Object.keys(EXAMPLE_ROW), Object.values(EXAMPLE_ROW)], delimiter);
}
