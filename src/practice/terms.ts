import type { Traits } from "./flavor.js";
import type { Json } from "./model.js";

export interface Term extends Json {
  id: string;
  title?: { en: string };
}

interface Vocabulary {
  terms: Term[];
  /** For the big ones, of which only a sample is here: the form of an id that is taken on trust. */
  trusted?: RegExp;
}

/** Reads a list of entries between semicolons. Each is `id=Title`, or a `Title` whose id is its letters in lower case. */
function terms(list: string, more: (id: string) => Json = () => ({})): Term[] {
  return list.split(/\s*;\s*/).map((entry) => {
    const [first = "", title = first] = entry.split("=");
    const id = entry.includes("=") ? first : first.toLowerCase().replaceAll(" ", "");
    return { id, title: { en: title }, ...more(id) };
  });
}

const subtypes = (type: string, list: string) => terms(list).map((term) => ({ ...term, id: `${type}-${term.id}` }));

const RESOURCE_TYPES = [
  ...terms(`Audio; Dataset; Event; Image; Instrument; Lesson; Model; Other; Physical object; Poster; Presentation;
    Project; Publication; Software; Video; Workflow`),
  ...subtypes("image", "Diagram; Drawing; Figure; Other; Photo; Plot"),
  ...subtypes("software", "Computational notebook"),
  ...subtypes(
    "publication",
    `Annotation collection; Book; section=Book chapter; Conference paper; Conference proceeding; Data paper; Journal;
    article=Journal article; Other; datamanagementplan=Output management plan; Patent; Peer review; Preprint;
    deliverable=Project deliverable; milestone=Project milestone; Proposal; Report; Software documentation; Standard;
    Study Registration; Taxonomic treatment; Technical note; dissertation=Thesis; Working paper`,
  ),
].map((term) => ({
  ...term,
  props: { type: term.id.split("-")[0], subtype: term.id.includes("-") ? term.id : "" },
  tags: ["instrument", "project"].includes(term.id) ? ["linkable"] : ["depositable", "linkable"],
}));

const ROLES = terms(`Contact person; Data collector; Data curator; Data manager; Distributor; Editor;
  Hosting institution; Other; Producer; Project leader; Project manager; Project member; Registration agency;
  Registration authority; Related person; Research group; Researcher; Rights holder; Sponsor; Supervisor; Translator;
  Work package leader`);

const RELATIONS = terms(`Cites; Collects; Compiles; Continues; Describes; Documents; Has metadata; Has part;
  Has translation; Has version; Is cited by; Is collected by; Is compiled by; Is continued by; Is derived from;
  Is described by; Is documented by; Is identical to; Is metadata for; Is new version of; Is obsoleted by;
  Is original form of; Is part of; Is previous version of; Is published in; Is referenced by; Is required by;
  Is reviewed by; Is source of; Is supplement to; Is supplemented by; Is translation of; Is variant form of;
  Is version of; Obsoletes; Other; References; Requires; Reviews`);

const licences = (tags: string, list: string) =>
  terms(list, (id) => ({ tags: ["all", ...tags.split(" ")], props: { url: `https://spdx.org/licenses/${id}` } }));

const LICENCES = [
  ...licences(
    "recommended data",
    `cc-by-4.0=Creative Commons Attribution 4.0 International;
    cc-by-sa-4.0=Creative Commons Attribution Share Alike 4.0 International`,
  ),
  ...licences("recommended data software", "cc0-1.0=Creative Commons Zero v1.0 Universal"),
  ...licences(
    "recommended software",
    "apache-2.0=Apache License 2.0; gpl-3.0-or-later=GNU General Public License v3.0 or later; mit=MIT License",
  ),
  ...licences("data", "cc-by-nc-4.0=Creative Commons Attribution Non Commercial 4.0 International"),
  ...licences("software", "bsd-3-clause=BSD 3-Clause License; mpl-2.0=Mozilla Public License 2.0"),
];

const LANGUAGES = terms(`ara=Arabic; zho=Chinese; nld=Dutch; eng=English; fra=French; deu=German; hin=Hindi;
  ita=Italian; jpn=Japanese; pol=Polish; por=Portuguese; rus=Russian; spa=Spanish; swe=Swedish; tur=Turkish`);

const ROR = /^0[0-9a-hjkmnp-tv-z]{6}\d\d$/;
const organisations = (list: string) =>
  terms(list).map((term) => ({ ...term, name: term.title?.en, identifiers: [{ scheme: "ror", identifier: term.id }] }));

const COMMISSION = { id: "00k4n6c32", name: "European Commission" };
const ORCID = "0000-0002-1825-0097";

/** Those under `/api/vocabularies/`. */
const GENERAL: Record<string, Vocabulary> = {
  resourcetypes: { terms: RESOURCE_TYPES },
  creatorsroles: { terms: ROLES },
  contributorsroles: { terms: ROLES },
  relationtypes: { terms: RELATIONS },
  titletypes: {
    terms: terms("alternative-title=Alternative title; Other; Subtitle; translated-title=Translated title"),
  },
  descriptiontypes: {
    terms: terms(`Abstract; Methods; Other; series-information=Series information;
      table-of-contents=Table of contents; technical-info=Technical info`),
  },
  datetypes: {
    terms: terms(`Accepted; Available; Collected; Copyrighted; Coverage; Created; Issued; Other; Submitted; Updated;
      Valid; Withdrawn`),
  },
  "code:developmentStatus": {
    terms: terms("Abandoned; Active; Concept; Inactive; Moved; Suspended; Unsupported; Wip"),
  },
  "code:programmingLanguages": { terms: terms("C; Julia; Python; R; TypeScript"), trusted: /^[a-z0-9][^\sA-Z]*$/ },
  // The ids that start with `other-` are Zenodo's own.
  licenses: { terms: LICENCES, trusted: /^(?!other-)[a-z0-9][a-z0-9.+-]+$/ },
  languages: { terms: LANGUAGES, trusted: /^[a-z]{3}$/ },
};

/** Those with an address of their own, such as `/api/funders`. */
export const SPECIAL: Record<string, Vocabulary> = {
  affiliations: {
    terms: [
      ...organisations("05gq02987=Brown University"),
      ...organisations("01ggx4157=European Organization for Nuclear Research").map((term) => ({
        ...term,
        acronym: "CERN",
        location_name: "Geneva",
        country_name: "Switzerland",
      })),
    ],
    trusted: ROR,
  },
  funders: {
    terms: organisations(`00k4n6c32=European Commission; 01cwqze88=National Institutes of Health;
      021nxhr62=National Science Foundation`),
    trusted: ROR,
  },
  awards: {
    terms: terms("00k4n6c32::101000001=Tidal data for everyone", () => ({
      number: "101000001",
      acronym: "TIDES",
      funder: COMMISSION,
    })),
    trusted: /^0[0-9a-hjkmnp-tv-z]{6}\d\d::\S/,
  },
  subjects: {
    terms: ["Ecology", "Oceanography"].map((subject) => ({
      id: `demo:${subject.toLowerCase()}`,
      scheme: "Demo",
      subject,
    })),
    trusted: /^[a-z]+:\S+$/,
  },
  names: {
    terms: [
      {
        id: ORCID,
        name: "Carberry, Josiah",
        given_name: "Josiah",
        family_name: "Carberry",
        identifiers: [{ scheme: "orcid", identifier: ORCID }],
        affiliations: [{ name: "Brown University" }],
      },
    ],
  },
};

const ALL = new Map(Object.entries({ ...GENERAL, ...SPECIAL }));

/** The entries that a search lists, or `undefined` if there is no such vocabulary. */
export function termsOf(traits: Traits, vocabulary: string): Term[] | undefined {
  const extra = traits.extraTerms.get(vocabulary);
  return ALL.get(vocabulary)?.terms.concat(extra ? terms(extra) : []);
}

/** The entry with this id. One that is taken on trust has its id for a title. */
export function findTerm(traits: Traits, vocabulary: string, id: string): Term | undefined {
  const listed = termsOf(traits, vocabulary)?.find((term) => term.id === id);
  if (listed || !ALL.get(vocabulary)?.trusted?.test(id)) return listed;
  if (vocabulary === "subjects") return { id, subject: id, scheme: id.split(":")[0] };
  if (vocabulary === "awards") return { id, number: id.slice(id.indexOf("::") + 2) };
  return vocabulary in SPECIAL ? { id, name: id } : { id, title: { en: id } };
}
