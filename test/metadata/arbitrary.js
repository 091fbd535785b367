import fc from "fast-check";
import { LINK_ONLY_TYPES } from "../../src/sdk/metadata/values/stock.js";
import { STOCK_TERMS } from "../../src/sdk/metadata/values/terms.js";

// Valid records in the server's form, with every field, and with the text that the server likes to rewrite.

const PIECES = [
  ...[
    "tide",
    "Gauge",
    "1.10",
    "007",
    "no",
    "null",
    "true",
    "2024-11-30",
    "Zoë",
    "Zoe\u0308",
    "海洋",
    "مد",
    "🌊",
    "CO₂",
    "x²",
  ],
  ...[
    "“quoted”",
    "it’s",
    "ﬁeld",
    "Ａ１",
    "Ã©",
    "a\u200bb",
    "a\u00a0b",
    "a\tb",
    "a\r\nb",
    "  ",
    "\u0007",
    "–",
    "…",
    "½",
  ],
  ...[
    "&",
    "&amp;",
    "&lt;",
    "&copy;",
    "R&D",
    "<",
    ">",
    "p < 0.05",
    "<b>",
    "a,b",
    ";",
    ": ",
    " #3",
    "'",
    '"',
    "\\",
    "%20",
  ],
  ...[
    "*",
    "**",
    "_a_",
    "`",
    "[x]",
    "(y)",
    "{z}",
    "- ",
    "1. ",
    "~~",
    "|",
    "!",
    "@",
    "www.example.org",
    "https://example.org/a_b",
  ],
];
const pieces = fc.array(fc.tuple(fc.constantFrom(...PIECES), fc.constantFrom(" ", " ", "")), { maxLength: 5 });
const joined = pieces.map((parts) => parts.flat().join(""));
export const text = fc.tuple(joined, fc.constantFrom("sea", "Level", "1990"), joined).map((parts) => parts.join(" "));

const escaped = text.map((words) => words.replaceAll("&", "&amp;").replaceAll("<", "&lt;"));
const wrapped = (inner, ...tags) =>
  fc.tuple(fc.constantFrom(...tags), inner).map(([tag, html]) => `<${tag}>${html}</${tag.split(" ")[0]}>`);
const run = (item, maxLength = 3) => fc.array(item, { minLength: 1, maxLength }).map((parts) => parts.join(""));
const link = 'a href="https://example.org/?a=1&amp;b=2"';
const inline = run(
  fc.oneof(
    escaped,
    escaped.map((words) => `${words}<br/>`),
    wrapped(
      escaped,
      "b",
      "strong",
      "em",
      "i",
      "code",
      "sub",
      "u",
      "strike",
      "span",
      'span style="color:red"',
      "font",
      link,
      'a href="ftp://example.org"',
    ),
    wrapped(wrapped(escaped, "em"), "strong", link),
  ),
);
const items = run(wrapped(inline, "li"));
export const html = fc.oneof(
  escaped.filter((words) => !/&lt;/.test(words)),
  run(
    fc.oneof(
      wrapped(inline, "p", "p", "P", "div", "h2", "h6", "blockquote", "pre", 'p class="lead"'),
      wrapped(items, "ul", "ol"),
      wrapped(wrapped(run(wrapped(inline, "td", "th")), "tr"), "table"),
      inline.map((words) => `<p>${words}<!-- note --><hr><img src="x.png">\n`),
    ),
  ),
);

const some = (item, maxLength = 2) => fc.array(item, { minLength: 1, maxLength });
const entry = (required, optional = {}) =>
  fc.record({ ...required, ...optional }, { requiredKeys: Object.keys(required), noNullPrototype: true });
const id = (...ids) => entry({ id: fc.constantFrom(...ids) });
const term = (vocabulary) => id(...STOCK_TERMS[vocabulary]);
const english = entry({ en: fc.constantFrom("Harbour terms", "It’s “free” & open", "1.10") });
const url = fc.constantFrom("https://example.org/terms", "http://example.org/a?b=1&c=2");
const identifiers = (pairs) => pairs.map(([scheme, identifier]) => ({ scheme, identifier }));

const WORK_IDS = identifiers([
  ["doi", "https://doi.org/10.1234/AbC"],
  ["doi", "doi:10.1234/a<b>"],
  ["isbn", "0-306-40615-2"],
  ["isbn", "9783161484100"],
  ["issn", "03785955"],
  ["eissn", "2049-3630"],
  ["arxiv", "2101.00001v2"],
  ["arxiv", "math.GT/0309136"],
  ["handle", "hdl:20.500.12345/67"],
  ["pmid", "https://pubmed.ncbi.nlm.nih.gov/12082125/"],
  ["wikidata", "https://www.wikidata.org/entity/Q42"],
  ["ads", "ads:2011ApJS..192...18K"],
  ["ark", "ark:/13030/tf5p30086k"],
  ["urn", "urn:nbn:de:101:1-201102033592"],
  ["url", "https://doi.org/10.1234/as-url"],
  ["url", "https://example.org/a%20b?c=1&d=2"],
  ["isni", "0000 0001 2156 142X"],
  ["other", "TG 12"],
]);
const PARTY_IDS = identifiers([
  ["orcid", "https://orcid.org/0000-0002-1825-0097"],
  ["gnd", "118540238"],
  ["isni", "0000 0001 2156 142X"],
  ["ror", "https://ror.org/01ggx4157"],
]);
const subset = (list, maxLength = 3) => fc.shuffledSubarray(list, { minLength: 1, maxLength });
const withWorkId = (item) => fc.tuple(item, fc.constantFrom(...WORK_IDS)).map(([a, b]) => ({ ...a, ...b }));

const who = fc.oneof(
  entry({ type: fc.constant("personal"), family_name: text }, { given_name: text, identifiers: subset(PARTY_IDS) }),
  entry(
    { type: fc.constant("personal"), family_name: fc.constantFrom("Lee", "van der Beek") },
    { given_name: fc.constant("Ann") },
  ),
  entry({ type: fc.constant("organizational"), name: text }, { identifiers: subset(PARTY_IDS) }),
);
const affiliations = subset([
  { id: "01ggx4157" },
  { id: "05dxps055" },
  { name: "St. John’s, Oxford" },
  { name: "02ex6cf31" },
]);
const date = fc.constantFrom("2024", "2024-02", "2024-02-29", "2020/2024-06", "2024-01-01/2024-01-01");
const lang = id("eng", "nor", "deu", "ind");

const metadata = entry(
  {
    title: text,
    resource_type: term("resourcetypes").filter((type) => !LINK_ONLY_TYPES.includes(type.id)),
    creators: some(entry({ person_or_org: who }, { affiliations, role: term("creatorsroles") })),
    publication_date: date,
    publisher: text,
  },
  {
    additional_titles: some(entry({ title: text, type: term("titletypes") }, { lang })),
    description: html,
    additional_descriptions: some(entry({ description: html, type: term("descriptiontypes") }, { lang })),
    contributors: some(entry({ person_or_org: who, role: term("contributorsroles") }, { affiliations })),
    dates: some(
      entry(
        { date: fc.oneof(date, fc.constant("2024-11-30T10:00:00Z")), type: term("datetypes") },
        { description: text },
      ),
    ),
    languages: some(lang),
    identifiers: subset(WORK_IDS, 5),
    related_identifiers: some(
      withWorkId(entry({ relation_type: term("relationtypes") }, { resource_type: term("resourcetypes") })),
    ),
    references: some(fc.oneof(entry({ reference: text }), withWorkId(entry({ reference: text })))),
    subjects: some(fc.oneof(entry({ subject: text }), id("demo:ecology", "demo:oceanography")), 4),
    funding: some(
      fc.oneof(
        entry({ funder: id("00k4n6c32") }, { award: id("00k4n6c32::101000001") }),
        entry(
          { funder: fc.oneof(id("021nxhr62"), entry({ name: text })) },
          {
            award: entry({ number: text }, { title: english, identifiers: subset([WORK_IDS[0], WORK_IDS[15]], 2) }),
          },
        ),
      ),
    ),
    rights: some(fc.oneof(term("licenses"), entry({ title: english }, { description: english, link: url }))),
    copyright: fc.oneof(html, fc.constant("© 2024 Lee & partners")),
    version: fc.oneof(fc.constantFrom("1.10", "007", "1e3"), text),
    sizes: some(text),
    formats: some(text),
    locations: entry({
      features: some(
        entry(
          { place: text },
          {
            description: text,
            identifiers: subset(
              identifiers([
                ["geonames", "2911298"],
                ["wikidata", "Q3038"],
              ]),
              2,
            ),
            geometry: fc.constantFrom(
              { type: "Point", coordinates: [7.89, -54] },
              {
                type: "Polygon",
                coordinates: [
                  [
                    [0, 0],
                    [1, 0],
                    [1, 1.5],
                    [0, 0],
                  ],
                ],
              },
            ),
          },
        ),
      ),
    }),
  },
);

const customFields = entry(
  {},
  {
    "journal:journal": entry(
      { title: text },
      { issn: fc.constantFrom("0378-5955", "03785955"), volume: text, issue: text, pages: text },
    ),
    "imprint:imprint": entry(
      { title: text },
      { isbn: fc.constantFrom("0-306-40615-2", "9783161484100"), place: text, pages: text, edition: text },
    ),
    "meeting:meeting": entry(
      { title: text },
      {
        acronym: text,
        dates: text,
        place: text,
        session: text,
        session_part: text,
        url,
        identifiers: subset(WORK_IDS),
      },
    ),
    "thesis:thesis": entry(
      { university: text },
      { department: text, type: text, date_submitted: date, date_defended: fc.constant("2024?") },
    ),
    "code:codeRepository": url,
    "code:programmingLanguage": subset([{ id: "python" }, { id: "r" }], 2),
    "code:developmentStatus": term("code:developmentStatus"),
  },
);

const embargo = entry({ active: fc.constant(true), until: fc.constant("2091-01-01") }, { reason: text });
const access = fc.oneof(
  fc.constant({ record: "public", files: "public" }),
  entry({ record: fc.constantFrom("public", "restricted"), files: fc.constant("restricted") }, { embargo }),
);

export const body = entry({ metadata, custom_fields: customFields, access, files: entry({ enabled: fc.boolean() }) });
