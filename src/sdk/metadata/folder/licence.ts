import { readTextFile } from "../read/text-file.js";
import { stockTermId } from "../values/terms.js";
import { filesNamed } from "./files-named.js";

const NAMES = ["LICENSE", "LICENCE", "COPYING"].flatMap((name) => [name, `${name}.md`, `${name}.txt`]);

/** A licence by its heading. Their texts mention each other further down, so only the start of a file is searched. */
const HEADINGS: [RegExp, string][] = [
  [/gnu affero general public license version 3/, "agpl-3.0-only"],
  [/gnu lesser general public license version 3/, "lgpl-3.0-only"],
  [/gnu lesser general public license version 2\.1/, "lgpl-2.1-only"],
  [/gnu general public license version 3/, "gpl-3.0-only"],
  [/gnu general public license version 2/, "gpl-2.0-only"],
  [/apache license version 2\.0/, "apache-2.0"],
  [/mozilla public license (version )?2\.0/, "mpl-2.0"],
  [/european union public licence v\. 1\.2/, "eupl-1.2"],
  [/cc0 1\.0/, "cc0-1.0"],
  [/open database license/, "odbl-1.0"],
  [/free and unencumbered software released into the public domain/, "unlicense"],
  [
    /permission is hereby granted free of charge to any person obtaining a copy of this software|^(the )?mit license(?! no)/,
    "mit",
  ],
  [/^isc license/, "isc"],
];

function recognise(text: string): string | undefined {
  const tagged = /SPDX-License-Identifier:\s*(\S+)\s*$/im.exec(text)?.[1];
  if (tagged) return stockTermId("licenses", tagged);
  const words = text
    .toLowerCase()
    .replace(/[\s,#*=_-]+/g, " ")
    .trim();
  const start = words.slice(0, 400);
  const commons = /attribution( non ?commercial)?( share ?alike| no ?derivatives)? 4\.0 international/.exec(start);
  if (commons)
    return `cc-by${commons[1] ? "-nc" : ""}${commons[2] ? (commons[2].includes("share") ? "-sa" : "-nd") : ""}-4.0`;
  if (start.includes("redistribution and use in source and binary forms") && !words.includes("advertising")) {
    return words.includes("endorse or promote") ? "bsd-3-clause" : "bsd-2-clause";
  }
  return HEADINGS.find(([heading]) => heading.test(start))?.[1];
}

/** A folder's licence file, with its SPDX id where the text is a well-known one. */
export async function folderLicence(dir: string): Promise<{ file: string; id?: string } | undefined> {
  const [file] = await filesNamed(dir, NAMES);
  if (file === undefined) return undefined;
  const read = await readTextFile(file).catch(() => undefined);
  return { file, id: read && recognise(read.text) };
}
