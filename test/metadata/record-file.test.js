import path from "node:path";
import { describe, expect, test } from "vitest";
import { checkRecord } from "../../src/sdk/deposit/inspect/check-record.js";
import { readRecord } from "../../src/sdk/metadata/read.js";
import { profileFor } from "../../src/sdk/profile.js";
import { folder } from "../support/folder.js";
import { BASE, brief, checkYaml, fileOf, fixture, fixtureText, ORCID, organisation, person } from "./support.js";

const metadataOf = async (yaml) => {
  const { record, problems } = await checkYaml(yaml);
  expect(problems).toEqual([]);
  return record.metadata;
};

test("the short form gives the server's form of every field", async () => {
  const { record, problems } = await checkRecord([fixture("record.yaml")]);
  expect(problems).toEqual([]);
  expect(record).toEqual({
    metadata: {
      title: "Tide gauge readings, North Sea, 2020-2024",
      additional_titles: [{ title: "Pegelstände der Nordsee", type: { id: "translated-title" }, lang: { id: "deu" } }],
      resource_type: { id: "dataset" },
      creators: [
        {
          ...person("Carberry", "Josiah", { identifiers: [ORCID] }),
          affiliations: [{ name: "Brown University" }, { id: "01ggx4157" }],
        },
        organisation("Coastal Observatory"),
      ],
      contributors: [{ ...person("Müller", "Zoë"), role: { id: "datacurator" } }],
      description: "<p>Hourly <strong>sea level</strong> from twelve stations, with p &lt; 0.05 &amp; n &gt; 3.</p>",
      additional_descriptions: [
        { description: "<p>Radar <em>gauges</em>.</p>", type: { id: "methods" }, lang: { id: "eng" } },
      ],
      publication_date: "2024-11-30",
      dates: [{ date: "2020-01/2024-10", type: { id: "collected" }, description: "All stations" }],
      version: "1.10",
      publisher: "Coastal Observatory",
      rights: [
        { id: "cc-by-4.0" },
        { title: { en: "Harbour terms" }, description: { en: "For station 7" }, link: "https://example.org/terms" },
      ],
      copyright: "2024 Carberry & partners",
      subjects: [{ subject: "tides" }, { subject: "sea level" }, { id: "demo:oceanography" }],
      languages: [{ id: "eng" }, { id: "nor" }],
      identifiers: [
        { scheme: "isbn", identifier: "0-306-40615-2" },
        { scheme: "url", identifier: "https://example.org/tides" },
      ],
      related_identifiers: [
        {
          scheme: "doi",
          identifier: "10.1234/abcd",
          relation_type: { id: "issupplementto" },
          resource_type: { id: "publication-article" },
        },
      ],
      references: [
        { reference: "Pugh, D. (1987). Tides, surges and mean sea-level." },
        { reference: "An earlier survey", scheme: "arxiv", identifier: "arXiv:2101.00001" },
      ],
      funding: [
        { funder: { id: "00k4n6c32" }, award: { id: "00k4n6c32::101000001" } },
        {
          funder: { name: "Harbour Fund" },
          award: {
            number: "007",
            title: { en: "Gauges" },
            identifiers: [{ scheme: "url", identifier: "https://example.org/007" }],
          },
        },
      ],
      locations: { features: [{ place: "Helgoland", geometry: { type: "Point", coordinates: [7.89, 54.18] } }] },
      sizes: ["12 stations"],
      formats: ["text/csv"],
    },
    custom_fields: {
      "code:programmingLanguage": [{ id: "python" }],
      "imprint:imprint": { title: "Coasts", isbn: "9783161484100", place: "Bremen", edition: "2" },
      "journal:journal": { title: "Ocean Notes", issn: "0378-5955", volume: "12", issue: "3", pages: "1-9" },
      "meeting:meeting": {
        title: "Sea Level Days",
        acronym: "SLD",
        dates: "3-5 May 2024",
        url: "https://example.org/sld",
      },
      "thesis:thesis": { university: "Brown University", type: "PhD", date_defended: "2024-11-30" },
    },
    access: {
      record: "public",
      files: "restricted",
      embargo: { active: true, until: "2091-01-01", reason: "Paper in review" },
    },
    files: { enabled: true },
  });
  expect((await checkRecord([fileOf(JSON.stringify(record), "record.json")])).record).toEqual(record);
});

test("a record as the server returns it is a record file, and names neither its record nor its minted DOI", async () => {
  const input = await readRecord([
    {
      ...{ id: "abcde-12345", links: {}, parent: { id: "x" }, ui: {}, revision_id: 4, status: "published" },
      metadata: {
        resource_type: { id: "Own-Type", title: { en: "Own" } },
        description: "<p>*as* it is</p>",
        rights: [{ id: "mit", title: { en: "MIT" }, props: {}, icon: "x" }],
      },
      pids: { doi: { identifier: "10.5072/abcde-12345", provider: "datacite", client: "datacite" } },
      access: { record: "public", files: "public", embargo: { active: false, reason: null }, status: "open" },
      files: { enabled: true, order: [], count: 1, entries: {} },
    },
  ]);
  expect(input).toEqual({
    patch: {
      metadata: { resource_type: { id: "Own-Type" }, description: "<p>*as* it is</p>", rights: [{ id: "mit" }] },
      access: { record: "public", files: "public", embargo: null },
      files: { enabled: true },
    },
    problems: [],
    locate: expect.any(Function),
  });
});

test("record, community, DOI and shares are read beside the fields", async () => {
  const yaml = `record: 1234567\ncommunity: open-science\ndoi: not needed\nshare:
  people: {ann.lee@example.org: Edit, old: none}\n  links: {name: Reviewers, permission: preview, expires: 30 days}`;
  expect(await readRecord([fileOf(yaml)])).toMatchObject({
    record: "1234567",
    community: "open-science",
    doi: "not-needed",
    share: {
      people: { "ann.lee@example.org": "edit", old: "none" },
      links: [{ name: "Reviewers", permission: "preview", expires: "30d" }],
    },
    problems: [],
  });
});

test("description_file is relative to the record file", async () => {
  const dir = folder({
    "meta/record.yaml": "description_file: ../README.md",
    "README.md": "# Tides\n\n![Map](https://example.org/m.png)",
  });
  const { patch } = await readRecord([path.join(dir, "meta/record.yaml")]);
  expect(patch.metadata.description).toBe('<h1>Tides</h1>\n<p><a href="https://example.org/m.png">Map</a></p>');
});

describe("as people type it", () => {
  const text = fixtureText("record.yaml");
  const utf16 = Buffer.from(`\ufeff${text}`, "utf16le");

  test.each([
    ["a byte-order mark", `\ufeff${text}`],
    ["UTF-16", utf16],
    ["UTF-16 big-endian", Buffer.from(utf16).swap16()],
    ["Windows-1252", Buffer.from(text, "latin1")],
    ["CRLF", text.replaceAll("\n", "\r\n")],
    ["CR", text.replaceAll("\n", "\r")],
    ["no-break spaces", text.replace(/^( *)(- )?(\w+): /gm, (lead) => lead.replaceAll(" ", "\u00a0"))],
    ["document markers", `---\n${text}...\n---\n`],
    ["keys in capitals", text.replace(/^( *(?:- )?)([a-z_]+): /gm, (_, lead, key) => `${lead}${key.toUpperCase()}: `)],
    [
      "other words for keys",
      text.replace("license:", "licence:").replace("creators:", "Authors:").replace("languages:", "language:"),
    ],
  ])("%s gives the same record", async (_, content) => {
    const [plain, typed] = await Promise.all(
      [fixture("record.yaml"), fileOf(content)].map((file) => checkRecord([file])),
    );
    expect(typed.record).toEqual(plain.record);
    expect(typed.valid).toBe(true);
  });

  test.each([
    ["version: 1e3", "version", "1e3"],
    ["title: 1984", "title", "1984"],
    ["language: no", "languages", [{ id: "nor" }]],
    ["languages: EN-gb, ger, Swahili, gsw", "languages", ["eng", "deu", "swa", "gsw"].map((id) => ({ id }))],
    ["keywords: tides, sea level,", "subjects", [{ subject: "tides" }, { subject: "sea level" }]],
    ["keywords: Tides, lunar; waves", "subjects", [{ subject: "Tides, lunar" }, { subject: "waves" }]],
    ["license: MIT OR GPL-2.0+", "rights", [{ id: "mit" }, { id: "gpl-2.0-or-later" }]],
    ["license: https://creativecommons.org/publicdomain/zero/1.0/", "rights", [{ id: "cc0-1.0" }]],
    ["creators: 김 민수", "creators", [person("김", "민수")]],
    ["creators: Ann Lee", "creators", [person("Lee", "Ann")]],
    ["creators: Lee, Ann; Sukarno", "creators", [person("Lee", "Ann"), person("Sukarno")]],
    [
      "creators: {name: Ann Lee, orcid: 0000000218250097}",
      "creators",
      [person("Lee", "Ann", { identifiers: [ORCID] })],
    ],
    [
      "creators: {name: Ann Lee, orcid: 'https://orcid.org/0000-0002-1825-0097'}",
      "creators",
      [person("Lee", "Ann", { identifiers: [ORCID] })],
    ],
    ...[
      "Lee, Ann (0000-0002-1825-0097)",
      "Ann Lee [https://orcid.org/0000-0002-1825-0097]",
      "Lee, Ann, ORCID 0000 0002 1825 0097",
      "{name: Ann Lee (0000-0002-1825-0097), orcid: 0000-0002-1825-0097}",
      "{family_name: Lee, given_name: Ann <0000-0002-1825-0097>}",
    ].map((typed) => [`creators: ${typed}`, "creators", [person("Lee", "Ann", { identifiers: [ORCID] })]]),
    ["creators: Coastal Observatory (organization)", "creators", [organisation("Coastal Observatory")]],
    [
      "creators: CERN (https://ror.org/01ggx4157)",
      "creators",
      [organisation("CERN", { identifiers: [{ scheme: "ror", identifier: "01ggx4157" }] })],
    ],
    ["creators: van der Beek, Zoë Marie", "creators", [person("van der Beek", "Zoë Marie")]],
    ["creators: {family_name: Null, given_name: Ann}", "creators", [person("Null", "Ann")]],
    ["keywords: [null, NaN, off]", "subjects", ["null", "NaN", "off"].map((subject) => ({ subject }))],
    [
      "license: {title: Ours, link: 'https://bücher.de/ü'}",
      "rights",
      [{ title: { en: "Ours" }, link: "https://xn--bcher-kva.de/ü" }],
    ],
    ["description: <img src=x>", "description", "<div>&lt;img src=x&gt;</div>"],
    ["type: ｄａｔａｓｅｔ", "resource_type", { id: "dataset" }],
    ["title: !important results", "title", "!important results"],
    ['title: "Tides: a\nlong \\"study\\"\nof it" # ours\nversion: 1', "title", 'Tides: a long "study" of it'],
    [
      "description: |\n  'Tis so.\ncreators:\n- name: Ann Lee\n  affiliation: 'St John''s,\n  Oxford'",
      "creators",
      [{ ...person("Lee", "Ann"), affiliations: [{ name: "St John's, Oxford" }] }],
    ],
    [
      "description: <table><caption>Gauges</caption><thead><tr><th colspan=2>a</th></tr></thead></table>",
      "description",
      "<p>Gauges</p>\n<table><tbody><tr><th colspan=2>a</th></tr></tbody></table>",
    ],
    ["description: Write `{{VERSION}}` there.", "description", "<p>Write <code>{{VERSION}}</code> there.</p>"],
    ["funding: https://ror.org/021nxhr62", "funding", [{ funder: { id: "021nxhr62" } }]],
    ["additional_titles: Gauges", "additional_titles", [{ title: "Gauges", type: { id: "alternative-title" } }]],
    ["copyright: Lee <lee@example.org>", "copyright", "<span>Lee &lt;lee@example.org&gt;</span>"],
    [
      "creators: [&a {name: Ann Lee}]\ncontributors: [{<<: *a, role: other}]",
      "contributors",
      [{ ...person("Lee", "Ann"), role: { id: "other" } }],
    ],
  ])("%s", async (yaml, key, value) => {
    expect((await metadataOf(yaml))[key]).toEqual(value);
  });

  test.each([
    ...[
      "2024/11/30",
      "30 Nov 2024",
      "November 30th, 2024",
      "30.11.2024",
      "11/30/2024",
      "20241130",
      "2024-11-30T23:00:00-05:00",
    ].map((typed) => [typed, "2024-11-30"]),
    ["2024", "2024"],
    ["2024.0", "2024"],
    ["2019/20", "2019/2020"],
    ["2011-12", "2011-12"],
    ["2024/1", "2024-01"],
    ["4/4/2024", "2024-04-04"],
    ["2020-2024", "2020/2024"],
    ["2020/01/01/2024/10/31", "2020-01-01/2024-10-31"],
    ["Jan 2020 to 2024/11/30", "2020-01/2024-11-30"],
  ])("the date %s", async (typed, date) => {
    expect((await metadataOf(`date: ${typed}`)).publication_date).toBe(date);
  });

  test.each([
    ["doi:10.1234/A", "doi", "10.1234/A"],
    ["http://dx.doi.org/10.1234/a%2Fb", "doi", "10.1234/a/b"],
    ["https://arxiv.org/abs/2101.00001v2", "arxiv", "arXiv:2101.00001v2"],
    ["9783161484100", "isbn", "9783161484100"],
    ["ISSN 2049 3630", "issn", "2049-3630"],
    ["https://hdl.handle.net/20.500.1/2", "handle", "20.500.1/2"],
    ["PMID:12082125", "pmid", "12082125"],
    ["urn:nbn:de:1-2", "urn", "urn:nbn:de:1-2"],
  ])("the identifier %s", async (typed, scheme, identifier) => {
    expect((await metadataOf(`identifiers: ${typed}`)).identifiers).toEqual([{ scheme, identifier }]);
  });

  test.each([
    ...["2020/", "2020/..", "2020..", "2020-present", "2020 to now"].map((typed) => [typed, "2020/"]),
    ["../2020-05", "/2020-05"],
  ])("the open range %s", async (typed, date) => {
    expect((await metadataOf(`dates: {date: ${typed}, type: collected}`)).dates[0].date).toBe(date);
  });

  test("a JSON number keeps its spelling, and a trailing comma is read with a warning", async () => {
    const checked = await checkRecord([BASE, fileOf('{\n"version": 1.10,\n}', "record.json")]);
    expect(checked.record.metadata.version).toBe("1.10");
    expect(brief(checked)).toEqual(["2 warning json_not_strict "]);
  });
});

describe("each problem has its line, its field and a fix", () => {
  test.each([
    ["titel: x", "unknown_key titel", 'Did you mean "title"?'],
    ["__proto__: {title: x}", "unknown_key __proto__", "no key"],
    ["title: ab", "too_short metadata.title", "at least 3"],
    ["title: [a, b]", "wrong_shape metadata.title", "in quotes"],
    ["title: null", "title_required metadata.title", "Add `title:`"],
    ["creators: []", "creators_required metadata.creators", "Family, Given"],
    ["creators: Mary Ann Lee", "name_ambiguous metadata.creators.0.person_or_org.name", '"Mary Ann Lee"'],
    [
      "creators: {given_name: Ann}",
      "family_name_required metadata.creators.0.person_or_org.family_name",
      "family name",
    ],
    ["creators: {type: organizational}", "name_required metadata.creators.0.person_or_org.name", "organization:"],
    ["creators: [{name: Lee, Josiah}]", "stray_text metadata.creators.0.Josiah", "in quotes"],
    [
      "creators: {name: Ann Lee, organization: CERN}",
      "person_and_organization metadata.creators.0.person_or_org",
      "affiliation:",
    ],
    [
      "creators: {name: Lee, orcid: 0000-0002-1825-0098}",
      "check_digit metadata.creators.0.person_or_org.identifiers.0.identifier",
      "ORCID",
    ],
    ["creators: {name: Lee, affiliation: [CERN, CERN]}", "repeated metadata.creators.0.affiliations.1", "CERN"],
    ["contributors: Lee, Ann", "role_required metadata.contributors.0.role", "role:"],
    ["date: 03/04/2024", "date_ambiguous metadata.publication_date", "2024-04-03 or 2024-03-04"],
    ["date: 2011/12", "date_ambiguous metadata.publication_date", "2011-12 or 2011/2012"],
    ["date: ../..", "date_invalid metadata.publication_date", "YYYY-MM-DD"],
    ["dates: {date: -0024/-0022, type: created}", "year_too_early metadata.dates.0.date", "in words"],
    ["dates: {date: /0001, type: other}", "date_impossible metadata.dates.0.date", "calendar"],
    ["date: 2020/", "range_open metadata.publication_date", "`dates:`"],
    ["meeting: {url: 'http://example.c'}", "url_invalid custom_fields.meeting:meeting.url", "web address"],
    ["date: 0000", "year_too_early metadata.publication_date", "year 1"],
    ["date: -0024", "year_too_early metadata.publication_date", "year 1"],
    [
      "creators: Lee, Ann (0000-0001-2156-142X)",
      "orcid_not_issued metadata.creators.0.person_or_org.identifiers.0.identifier",
      "isni:",
    ],
    [
      "creators: {name: Lee, gnd: 1312345678}",
      "gnd_cut_short metadata.creators.0.person_or_org.identifiers.0.identifier",
      "short",
    ],
    ["funding: {funder: X, award: 10.13039/999::12}", "award_id_invalid metadata.funding.0.award", "ROR id"],
    [
      "locations: {geometry: {type: LineString}}",
      "geometry_unsupported metadata.locations.features.0.geometry",
      "Polygon",
    ],
    [
      "locations: {geometry: {type: Polygon, coordinates: [[[0, 0], [2, 1], [1, 0], [0, 1], [0, 0]]]}}",
      "polygon_invalid metadata.locations.features.0.geometry",
      "across",
    ],
    ["date: 2023-02-29", "date_impossible metadata.publication_date", "calendar"],
    ["date: 2024-06/2024-05", "range_reversed metadata.publication_date", "earlier date first"],
    ["date: soon", "date_invalid metadata.publication_date", "YYYY-MM-DD"],
    ["dates: {date: 2024}", "required metadata.dates.0.type", "`type:`"],
    ["additional_descriptions: {description: Radar}", "required metadata.additional_descriptions.0.type", "`type:`"],
    ["identifiers: TG-12", "scheme_required metadata.identifiers.0.scheme", "scheme:"],
    ["identifiers: [10.1234/a, 'doi:10.1234/a']", "repeated metadata.identifiers.1", "twice"],
    ["related: {id: 10.1234/a}", "required metadata.related_identifiers.0.relation_type", "`relation:`"],
    ["references: {id: 10.1234/a}", "required metadata.references.0.reference", "`reference:`"],
    ["license: {link: 'https://example.org'}", "licence_title_required metadata.rights.0.title", "title:"],
    ["license: {title: Ours, link: example.org}", "url_invalid metadata.rights.0.link", "https://"],
    ["license: {id: mit, link: 'https://example.org'}", "licence_mixed metadata.rights.0", "Keep one"],
    ["funding: {award: 12}", "funder_required metadata.funding.0.funder", "funder:"],
    ["funding: {funder: X, award: {number: 1, acronym: T}}", "award_extra metadata.funding.0.award.acronym", "title"],
    ["locations: {lat: 91, lon: 0}", "coordinates_invalid metadata.locations.features.0.geometry", "-90 to 90"],
    ["imprint: {isbn: 9783161484101}", "check_digit custom_fields.imprint:imprint.isbn", "ISBN"],
    ["journal: {issn: 0378-5956}", "check_digit custom_fields.journal:journal.issn", "ISSN"],
    ["doi: 1234/x", "identifier_invalid pids.doi", "10.1234/abcd"],
    ["access: {files: restriced}", "not_a_choice access.files", 'Did you mean "restricted"?'],
    ["embargo: 2091-01-01", "embargo_restricts_nothing access.embargo", "public"],
    ["access: {files: restricted, embargo: 2020-01-01}", "date_not_future access.embargo", "2020-01-01"],
    ["access: {files: restricted, embargo: {reason: Review}}", "embargo_needs_date access.embargo", "YYYY-MM-DD"],
    ["access: {files: restricted, embargo: 2091-01}", "day_required access.embargo.until", "YYYY-MM-DD"],
    ["share: {links: {name: A, permission: manage}}", "not_a_choice share.links.0.permission", "view, preview, edit"],
    ["share: {links: {name: A, permission: view, expires: soon}}", "expiry_invalid share.links.0.expires", "30d"],
    ["description_file: none.md", "file_unreadable metadata.description", "no such file"],
    ["{version: 1, version: 2}", "duplicate_key version", "first on line 2"],
    ["{license: MIT, licence: MIT}", "duplicate_key metadata.rights", '"licence" is given twice'],
    ["{type: dataset, resource_type: software}", "same_field metadata.resource_type", "Keep one"],
  ])("%s", async (yaml, what, words) => {
    const checked = await checkYaml(`# A comment\n${yaml}`);
    expect(brief(checked)).toEqual([`2 error ${what}`]);
    expect(checked.problems[0].message).toContain(words);
    expect(checked.valid).toBe(false);
  });

  test.each([
    ["type: datset", "unknown_term metadata.resource_type", 'Did you mean "dataset"?'],
    ["type: thesis", "unknown_term metadata.resource_type", '"publication-dissertation"'],
    ["type: project", "unknown_term metadata.resource_type", "the record itself"],
    ["license: CC-BY", "unknown_term metadata.rights.0", '"cc-by-4.0"'],
    ["language: Englsh", "unknown_term metadata.languages.0", '"eng"'],
    ["version: {{VERSION}}", "placeholder metadata.version", '"{{VERSION}}"'],
    ["title: Tides {{ version }}", "placeholder metadata.title", "real value"],
    ["version: v$TAG", "placeholder metadata.version", '"v$TAG"'],
    ["title: &more data", "anchor_cut ", '"&more"'],
    ["creators: Anna Müller, José Cruz", "two_people metadata.creators.0.person_or_org.name", "may be two"],
    ["creators: Lee, Ann (Brown)", "name_with_remark metadata.creators.0.person_or_org.name", "affiliation:"],
    [
      "creators: Coastal Observatory",
      "looks_like_organization metadata.creators.0.person_or_org.name",
      "organization:",
    ],
    [
      "creators: {organization: 'Lee, Ann'}",
      "looks_like_person metadata.creators.0.person_or_org.name",
      "Family, Given",
    ],
    ["title: Run #3", "comment_cut ", '"#3"'],
    ["creators: [Lee, Ann]", "name_split metadata.creators", '"Lee, Ann"'],
    [
      "creators: {organization: CERN, identifiers: {scheme: grid, id: grid.9132.9}}",
      "grid_dropped metadata.creators.0.person_or_org.identifiers",
      "ror:",
    ],
    ["metadata: {description: A List<T> of tides}", "html_stripped metadata.description", "<t>"],
  ])("%s is a warning", async (yaml, what, words) => {
    const checked = await checkYaml(yaml);
    expect(brief(checked)).toEqual([`1 warning ${what}`]);
    expect(checked.problems[0].message).toContain(words);
  });

  test("all are reported at once, in the order of the file", async () => {
    const yaml = "creators:\n  - name: Lee, Ann\n  - name: Pugh, David\n    orcid: 12\ndate: never\nkeywrds: a\n";
    const { problems } = await checkRecord([fileOf(yaml)]);
    expect(problems.map(({ line, column, code }) => `${line}:${column} ${code}`)).toEqual([
      "1:1 title_required",
      "1:1 type_required",
      "1:1 publisher_advised",
      "4:5 identifier_invalid",
      "5:1 date_invalid",
      "6:1 unknown_key",
    ]);
  });

  test("a term that our copy of Zenodo's lists lacks is a warning", async () => {
    const yaml =
      "license: [other-open, Pond]\nrelated: {relation: isRelatedTo, id: 10.1234/a}\ncontributors: {name: Lee, role: cook}";
    expect(brief(await checkYaml(yaml, { profile: profileFor("https://zenodo.org") }))).toEqual([
      "1 warning unknown_term metadata.rights.1",
      "2 warning unknown_term metadata.related_identifiers.0.relation_type",
      "3 warning unknown_term metadata.contributors.0.role",
    ]);
  });

  test("a server's profile adds its rules and its publisher", async () => {
    const yaml =
      "publisher: null\ntype: publication-thesis\naccess: restricted\nmetadata_only: yes\ndoi: not-needed\nshare: {groups: {lab: view}}";
    const checked = await checkYaml(yaml, { profile: profileFor("https://zenodo.org") });
    expect(checked.record.metadata.publisher).toBe("Zenodo");
    expect(checked.problems.map(({ line, code }) => `${line} ${code}`)).toEqual([
      "3 no_restricted_records",
      "4 metadata_only_refused",
      "5 doi_required",
      "6 no_groups",
    ]);
    expect(brief(await checkYaml("publisher:", { profile: profileFor(undefined) }))).toEqual([
      "1 error publisher_required metadata.publisher",
    ]);
  });
});

describe("a file that cannot be read", () => {
  const bomb = Array.from({ length: 12 }, (_, i) => `a${i}: &a${i} [${Array(9).fill(i ? `*a${i - 1}` : "x")}]`).join(
    "\n",
  );

  test.each([
    ["title: A\ndescription: Tides: a study\n", 2, "put it in quotes"],
    ['type: dataset\ntitle: "Tides\ndate: 2024\nversion: 1\n', 2, "quote"],
    ["creators:\n\t- Lee\n", 2, "spaces"],
    ["title: A\ndescription: *very* good\n", 2, "quotes"],
    ['{\n "title": "A"\n "type": "dataset"\n}', 3, "comma"],
    ["title: A\n---\ntitle: B\n", 2, "second document"],
    ["", 1, "nothing in it"],
    ["```json\n{}\n```", 1, "code fence"],
    ["- a\n", 1, "key: value"],
    [`a: ${"[".repeat(100_000)}`, 1, "64 levels"],
    [`{"a": ${"[".repeat(100_000)}`, 1, "64 levels"],
    ["a: &a [*a]", 1, "64 levels"],
    [bomb, expect.any(Number), "aliases"],
  ])("case %#", async (content, line, words) => {
    await expect(readRecord([fileOf(content)])).rejects.toMatchObject({
      code: "unreadable_record",
      problems: [{ line, message: expect.stringContaining(words) }],
    });
  });

  test("one over 10 MB, a missing one and an object that holds itself", async () => {
    await expect(readRecord([fileOf("#".repeat(10_000_001))])).rejects.toMatchObject({ code: "file_too_large" });
    await expect(readRecord(["none.yaml"])).rejects.toMatchObject({ code: "no_such_file" });
    const loop = { custom_fields: {} };
    loop.custom_fields.again = loop;
    await expect(readRecord([loop])).rejects.toMatchObject({ code: "unreadable_record" });
  });
});

describe("layers", () => {
  test("maps merge, lists replace, null clears, and a problem names the file that has it", async () => {
    const first = fileOf("keywords: [a, b]\nversion: 1\ndoi: 10.1234/a\njournal: {title: Notes, issue: 1, issn: 1}");
    const second = fileOf("keywords: c\nversion: null\ndoi: managed\njournal: {volume: 2, issue: null}");
    const input = await readRecord([first, second]);
    expect(input.patch).toEqual({
      metadata: { subjects: [{ subject: "c" }], version: null },
      custom_fields: { "journal:journal": { title: "Notes", issn: "1", volume: "2" } },
      pids: {},
    });
    expect(input.doi).toBe("managed");
    expect(input.locate("custom_fields.journal:journal.issn")).toEqual({ file: first, line: 4, column: 35 });
  });

  test("--set takes text as it is, lists in brackets, and dotted keys", async () => {
    const set = [
      "version=2.10",
      "title=[Draft] a: b #1 [v2]",
      "keywords=[a, 'b, c']",
      "publisher=null",
      "access.files=restricted",
      "share.people.ann.lee=view",
    ];
    const { patch, share } = await readRecord([{ version: "1" }], { set });
    expect(patch).toEqual({
      metadata: {
        version: "2.10",
        title: "[Draft] a: b #1 [v2]",
        subjects: [{ subject: "a" }, { subject: "b, c" }],
        publisher: null,
      },
      access: { files: "restricted" },
    });
    expect(share).toEqual({ people: { "ann.lee": "view" } });
  });

  test("--set record=null clears the record that a file names", async () => {
    expect(await readRecord([{ record: "abcde-12345" }], { set: ["record=null"] })).not.toHaveProperty("record");
  });

  test.each(["version", "version=", "=1", "creators.0.name=Lee"])("--set %s is refused", async (assignment) => {
    await expect(readRecord([], { set: [assignment] })).rejects.toMatchObject({ code: "bad_set" });
  });
});
