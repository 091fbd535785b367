import { execFileSync } from "node:child_process";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { checkRecord } from "../../src/sdk/deposit/inspect/check-record.js";
import { inputForRecord } from "../../src/sdk/metadata/formats/release.js";
import { readRecord } from "../../src/sdk/metadata/read.js";
import { profileFor } from "../../src/sdk/profile.js";
import { folder } from "../support/folder.js";
import { ORCID, organisation, person } from "./support.js";

const profile = profileFor("https://zenodo.org");
const WHOLE = { title: "Pond logger", upload_type: "software", creators: [{ name: "Example, Ada" }] };
const CFF = "cff-version: 1.2.0\ntitle: From CFF\nauthors: [{family-names: Sample, given-names: Ben}]\n";

const project = (zenodo, files) => folder({ ".zenodo.json": JSON.stringify(zenodo), ...files });
const check = (dir, set) => checkRecord([path.join(dir, ".zenodo.json")], { profile, set });

describe("a .zenodo.json is filled in", () => {
  test("from CITATION.cff before a manifest, and never over a value that a layer names", async () => {
    const dir = project(
      { description: "Its own." },
      {
        "CITATION.cff": `${CFF}type: dataset\nabstract: Another.\nlicense: ISC\ndate-released: 2020-01-01\n`,
        "package.json": '{"name": "pond", "version": "3.1.0", "license": "MIT", "keywords": ["ponds"]}',
      },
    );
    const { patch, problems } = await readRecord([path.join(dir, ".zenodo.json")], { set: ["keywords=null"] });
    expect(patch.metadata).toEqual({
      title: "From CFF",
      resource_type: { id: "dataset" },
      creators: [person("Sample", "Ben")],
      description: "Its own.",
      rights: [{ id: "isc" }],
      version: "3.1.0",
      subjects: null,
    });
    expect(problems.every(({ note }) => note)).toBe(true);
    expect(problems.map(({ message }) => /comes from ([\w.]*\w)/.exec(message)[1])).toEqual([
      ...Array(4).fill("CITATION.cff"),
      "package.json",
    ]);
  });

  test.each([
    ["package.json", '{"name": "pond", "version": "1.10", "author": "Ada Example <a@example.org>", "license": "MIT"}'],
    [
      "pyproject.toml",
      '[project]\nname = "pond"\nversion = "1.10"\nauthors = [{name = "Ada Example"}]\nlicense = {text = "MIT"}',
    ],
    [
      "pyproject.toml",
      '[tool.poetry]\nname = "pond"\nversion = "1.10"\nauthors = ["Ada Example <a@b.c>"]\nlicense = "MIT"',
    ],
    ["Cargo.toml", '[package]\nname = "pond"\nversion = "1.10"\nauthors = ["Ada Example"]\nlicense = "MIT"'],
    [
      "setup.cfg",
      "[metadata]\nname = pond\nversion = 1.10\nauthor = Ada Example\nlicense = MIT License\n[other]\nname = x",
    ],
    ["DESCRIPTION", 'Package: pond\nVersion: 1.10\nAuthors@R: person("Ada", "Example")\nLicense: MIT + file LICENSE'],
    ["codemeta.json", '{"name": "pond", "version": "1.10", "author": "Ada Example", "license": "MIT"}'],
  ])("from %s", async (name, text) => {
    expect(await check(project({}, { [name]: text }))).toMatchObject({
      valid: true,
      record: {
        metadata: { title: "pond", version: "1.10", creators: [person("Example", "Ada")], rights: [{ id: "mit" }] },
      },
    });
  });

  test("with the authors of an R package, and not its other contributors", async () => {
    const DESCRIPTION = `Package: pond
Authors@R: c(
    person(c("Zo\\u00eb", "A."), "Example", , "z@example.org", role = c("aut", "cre"),
           comment = c(ORCID = "0000-0002-1825-0097")),
    person(family = "Sample", given = "Ben", role = "ctb"),
    person("The Pond Team", role = "aut"))`;
    expect((await check(project({}, { DESCRIPTION }))).record.metadata.creators).toEqual([
      person("Example", "Zoë A.", { identifiers: [ORCID] }),
      organisation("The Pond Team"),
    ]);
  });

  test("from git: the remote, the tag of this very commit, and the authors", async () => {
    const dir = project({ license: "MIT" });
    const git = (...args) =>
      execFileSync("git", ["-c", "user.name=Ada Example", "-c", "user.email=a@example.org", ...args], { cwd: dir });
    git("init", "--quiet");
    git("remote", "add", "origin", "https://ada:secret@example.org/lab/pond.git");
    git("commit", "--allow-empty", "--no-gpg-sign", "-m", "Start");
    git("tag", "--no-sign", "v1.2");
    const tagged = await check(dir);
    expect(tagged.record.metadata).toMatchObject({
      title: "lab/pond",
      version: "v1.2",
      creators: [person("Example", "Ada")],
      related_identifiers: [{ identifier: "https://example.org/lab/pond" }],
    });
    expect(tagged.problems.filter(({ note }) => !note)).toMatchObject([{ field: "metadata.creators" }]);
    git("commit", "--allow-empty", "--no-gpg-sign", "-m", "Go on");
    expect((await check(dir)).record.metadata.version).toBeUndefined();
  });

  test("and a neighbour that cannot be read is named", async () => {
    const { valid, problems } = await check(project(WHOLE, { "CITATION.cff": "title: a: b", "package.json": "{" }));
    expect(valid).toBe(true);
    expect(problems).toContainEqual(expect.objectContaining({ code: "neighbour_unreadable", line: 1 }));
  });
});

describe("the licence of a folder", () => {
  // Only the sentences that tell the licences apart.
  const MIT =
    "Permission is hereby granted, free of charge, to any person obtaining a copy of this software, subject to the following conditions: This notice shall be included.\nTHE SOFTWARE IS PROVIDED AS IS.";
  const bsd = (...clauses) =>
    `Copyright (c) 2024, Ada Example\n${"Copyright (c) 2024, Another Holder\n".repeat(20)}Redistribution and use in source and binary forms are permitted:\n* Source code must retain this notice.\n* Redistributions in binary form must reproduce it.\n${clauses.join("\n")}\nTHIS SOFTWARE IS PROVIDED AS IS.`;
  const ENDORSE = "* No name may be used to endorse\n  or promote products.";
  const long = (title, end = "") => `${title}\n${"Terms and more terms.\n".repeat(300)}${end}`;
  const GPL = long("GNU GENERAL PUBLIC LICENSE\nVersion 3, 29 June 2007", "Use the GNU Affero General Public License.");
  const LGPL = long("GNU LESSER GENERAL PUBLIC LICENSE\nVersion 3, 29 June 2007");
  const APACHE = long("Apache License\nVersion 2.0, January 2004");
  const R_STUB = "YEAR: 2025\nCOPYRIGHT HOLDER: Ada Example\n";

  test.each([
    ["bsd-2-clause", { LICENSE: bsd() }],
    ["bsd-3-clause", { "LICENSE.rst": bsd(ENDORSE) }],
    ["bsd-4-clause", { LICENSE: bsd("* All advertising materials must display this.", ENDORSE) }],
    ["bsd-3-clause-clear", { LICENSE: bsd(ENDORSE, "NO EXPRESS OR IMPLIED LICENSES TO ANY PARTY'S PATENT RIGHTS.") }],
    ["cecill-b", { "Licence_CeCILL-B_V1-en.txt": long("CeCILL-B FREE SOFTWARE LICENSE AGREEMENT") }],
    ["cecill-2.1", { LICENCE: long("CONTRAT DE LICENCE DE LOGICIEL LIBRE CeCILL\nVersion 2.1 du 2013-06-21") }],
    ["cecill-2.0", { COPYING: long("CeCILL FREE SOFTWARE LICENSE AGREEMENT", "Version 2.0 dated 2006-09-05.") }],
    ["cc-by-nc-sa-4.0", { "license.md": long("# Attribution-NonCommercial-ShareAlike 4.0 International") }],
    ["lgpl-3.0-only", { COPYING: GPL, "COPYING.LESSER": LGPL }],
    ["gpl-3.0-or-later", { "LICENSE.md": GPL, DESCRIPTION: "Package: pond\nLicense: GPL (>= 3)" }],
    ["gpl-2.0-or-later", { DESCRIPTION: "Package: pond\nLicense: GPL (>= 2)" }],
    ["bsd-3-clause", { LICENSE: R_STUB, DESCRIPTION: "Package: pond\nLicense: BSD_3_clause + file LICENSE" }],
    ["apache-2.0 mit", { "LICENSE-MIT": MIT, "LICENSE-APACHE": APACHE }],
    ["mit", { LICENSE: MIT, "LICENSE-THIRD-PARTY.md": APACHE, "license.py": "pass" }],
    ["mit", { LICENSE: MIT, "package.json": '{"license": "ISC"}' }],
    ["mit", { LICENSE: `${MIT}\n\nBundled code:\n${bsd()}`, "package.json": '{"license": "MIT"}' }],
    ["mit", { "LICENSE.md": `<!-- SPDX-License-Identifier: CC0-1.0 -->\n${MIT}` }],
    ["eupl-1.2", { LICENSE: "SPDX-License-Identifier: EUPL-1.2\n" }],
    ["apache-2.0", { "LICENSES/Apache-2.0.txt": APACHE }],
  ])("is %s (case %#)", async (ids, files) => {
    const { valid, record } = await check(project(WHOLE, files));
    expect([valid, record.metadata.rights.map(({ id }) => id).join(" ")]).toEqual([true, ids]);
  });

  test.each([
    [
      "terms of its own",
      { LICENSE: "All rights reserved. Ask before you use this.", "package.json": '{"license":"ISC"}' },
    ],
    ["an empty file", { LICENSE: "" }],
    ["R's template alone", { LICENSE: R_STUB }],
    [
      "a tag about the file itself",
      { LICENSE: "SPDX-License-Identifier: CC0-1.0\n\nNobody but the Pond Institute may copy or run this program." },
    ],
    ["an added clause", { LICENSE: bsd(ENDORSE, "* Users must cite our paper.") }],
    ["an added restriction", { LICENSE: `${MIT}\nFor non-commercial use.` }],
    ["a restriction before a long text", { LICENSE: `"Commons Clause" License Condition v1.0\n${APACHE}` }],
    ["two licences for different parts", { LICENSE: MIT, "LICENSE-docs": long("Attribution 4.0 International") }],
    ["a second licence without its version", { LICENSE: `The data are under CC BY. The code:\n${MIT}` }],
  ])("is asked for, never defaulted, with %s", async (_, files) => {
    const dir = project(WHOLE, files);
    const { valid, record, problems } = await check(dir);
    expect([valid, record.metadata.rights]).toEqual([false, undefined]);
    expect(problems).toMatchObject([{ field: "license", message: expect.stringContaining('"license": ') }]);
    expect((await check(dir, ["license=other-open"])).valid).toBe(true);
  });

  test("also serves a CITATION.cff that names none", async () => {
    const { patch } = await readRecord([path.join(folder({ "CITATION.cff": CFF, LICENSE: MIT }), "CITATION.cff")]);
    expect(patch.metadata.rights).toEqual([{ id: "mit" }]);
  });
});

describe("for a record that exists", () => {
  const published = (metadata, index = 1) => ({
    id: "abc",
    metadata,
    versions: { index },
    pids: { doi: { identifier: "10.1234/abc" } },
    parent: { pids: {} },
  });
  const read = (text, set) => readRecord([path.join(folder({ "CITATION.cff": CFF + text }), "CITATION.cff")], { set });

  test.each([
    ["the same version", "1.0", ["v1.0", "2021-03-04", 1], true],
    ["a correction of the first version's date", "1.0", ["1.0", "2022-01-01", 1], true],
    ["a next version with a later date", "2.0", ["1.0", "2020-01-01", 1], true],
    ["a next version with the last one's date", "2.0", ["1.0", "2021-03-04", 1], false],
    ["a next version where none has a number", "", [undefined, "2021-03-04", 1], false],
    ["that next version, run again", "2.0", ["2.0", "2025-01-01", 2], false],
  ])("the release date with %s", async (_, own, [version, publication_date, index], isKept) => {
    const input = await read(`version: "${own}"\ndate-released: 2021-03-04\n`);
    const { patch } = inputForRecord(input, { latest: published({ version, publication_date }, index) });
    expect(patch.metadata.publication_date).toBe(isKept ? "2021-03-04" : undefined);
  });

  test("defaults replace nothing, and a published version's DOI is a warning for the next", async () => {
    const input = await read("doi: 10.1234/ABC\n", ["publisher?=example.org", "title?=Other"]);
    expect(input.patch.metadata).toMatchObject({ title: "From CFF", publisher: "example.org" });
    expect(input.problems.map(({ field }) => field)).toEqual(["doi", "metadata.publisher"]);
    const latest = published({ resource_type: { id: "dataset" }, publisher: "Sample Press" });
    const { patch, problems } = inputForRecord(input, { latest });
    expect([Object.keys(patch.metadata), problems]).toMatchObject([
      ["title", "creators"],
      [{ code: "earlier_versions_doi", line: 4 }],
    ]);
  });
});
