import {
  anything,
  dateOrInterval,
  type Field,
  html,
  list,
  longText,
  MISSING,
  object,
  oneOf,
  term,
  termOr,
  text,
  textThat,
} from "./fields.js";
import { sanitise } from "./html.js";
import { crashed } from "./http.js";
import { isObject, type Json } from "./model.js";

/** Schemes that are recognised and stored bare: the form of the id, and what may stand before it. */
const SCHEMES = new Map([
  ["doi", /^(?:doi:\s*|(?:https?:\/\/)?(?:dx\.)?doi\.org\/)?(10\.\d+(?:\.\d+)*\/.+)$/i],
  ["orcid", /^(?:https?:\/\/orcid\.org\/)?((?:\d{4}-){3}\d{3}[\dX])$/],
  ["ror", /^(?:(?:https?:\/\/)?ror\.org\/)?(0\w{6}\d\d)$/],
  ["url", /^([a-z][a-z\d+.-]*:\/\/\S+)$/i],
]);

/** An object with an `identifier` and its `scheme`. Schemes other than those above are kept unchecked. */
function identified(shape: Record<string, Field> = {}, required = ["identifier"]): Field<Json> {
  const fields = object({ ...shape, identifier: text, scheme: text }, { required });
  return (value, path, reading) => {
    const read = fields(value, path, reading);
    const given = read?.identifier;
    if (given === undefined) return read;
    const scheme = read?.scheme?.toLowerCase() ?? [...SCHEMES].find(([, form]) => form.test(given))?.[0];
    const form = SCHEMES.get(scheme ?? "");
    const bare = form ? form.exec(given)?.[1] : given;
    if (scheme === undefined) reading.drop(`${path}.scheme`, MISSING);
    else if (bare === undefined) reading.drop(`${path}.identifier`, `Invalid ${scheme.toUpperCase()} identifier.`);
    return { ...read, identifier: bare ?? given, scheme };
  };
}

const nameFields = object(
  {
    type: oneOf("personal", "organizational"),
    name: text,
    given_name: text,
    family_name: text,
    identifiers: list(identified()),
  },
  { required: ["type"] },
);

const personOrOrg: Field<Json> = (value, path, reading) => {
  const read = nameFields(value, path, reading);
  if (!read) return undefined;
  const { type, name, given_name, family_name, identifiers } = read;
  if (type === "organizational") {
    if (!name) reading.drop(`${path}.name`, "Name cannot be blank.");
    return { type, name, identifiers };
  }
  if (!family_name) reading.drop(`${path}.family_name`, "Family name cannot be blank.");
  return { ...read, name: family_name && [family_name, given_name].filter(Boolean).join(", ") };
};

/** An affiliation or a funder, by its id or by its name. */
const organisation = (vocabulary: string): Field<Json> => {
  const known = term(vocabulary, "name");
  const withoutTitle: Field<Json> = (...given) => ({ ...known(...given), title: undefined });
  return termOr(withoutTitle, object({ name: text }, { required: ["name"], ignored: ["identifiers"] }));
};

const party = (roles: string, ...required: string[]) =>
  object(
    { person_or_org: personOrOrg, role: term(roles), affiliations: list(organisation("affiliations")) },
    { required: ["person_or_org", ...required] },
  );

const url = textThat((value) => /^(https?|ftps?):\/\/\S+$/i.test(value), "Not a valid URL.");
const language = term("languages");
const localised: Field = (value, path, reading) =>
  isObject(value) && Object.values(value).every((entry) => typeof entry === "string")
    ? value
    : reading.drop(path, "Not a valid mapping type.");

const awardFields = object({ number: text, title: localised, identifiers: list(identified()) });
const customAward: Field<Json> = (value, path, reading) => {
  if (isObject(value) && ("acronym" in value || "program" in value)) throw crashed();
  return awardFields(value, path, reading);
};

export const METADATA = object(
  {
    resource_type: term("resourcetypes"),
    creators: list(party("creatorsroles")),
    title: longText,
    additional_titles: list(
      object({ title: longText, type: term("titletypes"), lang: language }, { required: ["title", "type"] }),
    ),
    publisher: text,
    publication_date: dateOrInterval,
    subjects: list(termOr(term("subjects", "subject", "scheme"), object({ subject: text }, { required: ["subject"] }))),
    contributors: list(party("contributorsroles", "role")),
    dates: list(
      object({ date: dateOrInterval, type: term("datetypes"), description: text }, { required: ["date", "type"] }),
    ),
    languages: list(language),
    identifiers: list(identified()),
    related_identifiers: list(
      identified({ relation_type: term("relationtypes"), resource_type: term("resourcetypes") }, [
        "identifier",
        "relation_type",
      ]),
    ),
    sizes: list(text),
    formats: list(text),
    version: textThat((value) => value.length <= 191, "Longer than maximum length 191."),
    rights: list(
      termOr(
        term("licenses", "props"),
        object({ title: localised, description: localised, link: url }, { required: ["title"] }),
      ),
    ),
    copyright: (value, path, reading) => sanitise(text(value, path, reading) ?? ""),
    description: html,
    additional_descriptions: list(
      object(
        { description: html, type: term("descriptiontypes"), lang: language },
        { required: ["description", "type"] },
      ),
    ),
    locations: object({ features: list(anything) }),
    funding: list(
      object(
        {
          funder: organisation("funders"),
          award: termOr(term("awards", "number", "acronym"), customAward),
        },
        { required: ["funder"] },
      ),
    ),
    references: list(identified({ reference: text }, ["reference"])),
  },
  { required: ["resource_type", "creators", "title", "publication_date"] },
);

const texts = (names: string) => Object.fromEntries(names.split(" ").map((name) => [name, text]));

const STOCK_CUSTOM_FIELDS = object({
  "journal:journal": object(texts("title volume issue pages issn")),
  "imprint:imprint": object(texts("title isbn pages place edition")),
  "meeting:meeting": object({
    ...texts("title acronym dates place session session_part"),
    url,
    identifiers: list(identified()),
  }),
  "thesis:thesis": object(texts("university department type date_submitted date_defended")),
  "code:codeRepository": url,
  "code:programmingLanguage": list(term("code:programmingLanguages")),
  "code:developmentStatus": term("code:developmentStatus"),
});

export const CUSTOM_FIELDS: Field<Json> = (value, path, reading) => {
  if (!isObject(value)) return reading.drop(path, "Invalid input type.");
  // The fields that only this flavour has are kept unchecked.
  const isExtra = ([name]: [string, unknown]) => reading.traits.extraFields?.test(name);
  const stock = Object.fromEntries(Object.entries(value).filter((field) => !isExtra(field)));
  return { ...STOCK_CUSTOM_FIELDS(stock, path, reading), ...Object.fromEntries(Object.entries(value).filter(isExtra)) };
};
