import type { Problem } from "../errors.js";
import type { Place } from "./types.js";
import { joinPath, mapValues } from "./values/objects.js";

/** What is wrong, and how to mend it in a record file. `{{name}}` stands for one of the problem's `params`. */
interface Wording {
  says: string;
  fix?: string;
}

const WORDINGS = {
  // The record as a whole
  title_required: { says: "The record has no title.", fix: "Add `title:`." },
  type_required: { says: "The record has no resource type.", fix: "Add `type:`, such as dataset or software." },
  creators_required: { says: "The record has no creators.", fix: 'Add `creators:` with at least one "Family, Given".' },
  date_required: { says: "The record has no publication date.", fix: "Add `date:`." },
  publisher_required: { says: "A DOI needs a publisher.", fix: "Add `publisher:`." },
  publisher_advised: {
    says: "A DOI needs a publisher.",
    fix: "Add `publisher:`, unless your server's profile supplies one.",
  },
  required: { says: "This entry has no {{name}}.", fix: "Add `{{name}}:`." },
  too_short: { says: '"{{value}}" is too short.', fix: "Write at least {{least}} characters." },
  too_long: { says: "This has {{length}} characters.", fix: "Shorten it to {{most}}." },
  repeated: { says: '"{{value}}" is in this list twice.', fix: "Remove one." },
  html_stripped: { says: "The server removes <{{tag}}>.", fix: "If it is meant as text, write &lt; for the <." },
  metadata_only_refused: { says: "This server takes no record without files.", fix: "Remove `metadata_only`." },
  preview_without_files: { says: "A record without files has nothing to preview.", fix: "Remove `default_preview`." },
  placeholder: {
    says: '"{{value}}" looks like a placeholder that was not filled in.',
    fix: "Replace it with the real value.",
  },
  too_many_entries: {
    says: "This list has more than {{most}} entries, which is the limit.",
    fix: "Put a list of this size into a data file.",
  },
  link_relative: {
    says: "These links are relative, so they lead nowhere on the record's page: {{links}}.",
    fix: "Write each in full, starting with https://.",
  },
  markdown_too_complex: {
    says: "This is too long, or has too many of the signs * _ [ ` ~ < in one paragraph, to be read as Markdown.",
    fix: "Put it into a .txt or .html file, and name that with `description_file:`.",
  },
  server_too_old: {
    says: "This server runs InvenioRDM {{release}}, which is too old for this field. It came with {{since}}.",
    fix: "Leave the field out.",
  },
  // People
  family_name_required: { says: "A person needs a family name.", fix: 'Write `name: "Family, Given"`.' },
  name_required: { says: "An organisation needs a name.", fix: "Add `organization:`." },
  role_required: { says: "A contributor needs a role.", fix: "Add `role:`, such as datacollector or other." },
  scheme_repeated: { says: "There is more than one {{scheme}} identifier here.", fix: "Keep one." },
  name_ambiguous: {
    says: '"{{value}}" could be "{{first}}" or "{{second}}".',
    fix: 'Write the one you mean as "Family, Given", or use `organization:`.',
  },
  several_names: {
    says: '"{{value}}" is not the name of one person.',
    fix: 'Give each person an entry of their own, as "Family, Given", or use `organization:`.',
  },
  et_al: { says: '"{{value}}" stands for people who are not named.', fix: "List each of them." },
  name_guessed: {
    says: '"{{value}}" is read as "{{name}}", which is a guess.',
    fix: "Check which part is the family name.",
  },
  mark_unknown: { says: '"{{name}}" has the mark {{value}}, but no affiliation has.', fix: "Add the affiliation." },
  entry_empty: { says: "This entry is empty, so it is left out.", fix: "Fill in the name, or remove the entry." },
  name_split: {
    says: '"{{first}}" and "{{second}}" are read as two people.',
    fix: 'If they are one, write "{{first}}, {{second}}" in quotes.',
  },
  name_with_remark: {
    says: 'The brackets in "{{value}}" hold no ORCID, so they are read as part of the name.',
    fix: "Put an employer under `affiliation:`. If they do belong to the name, write `family_name:` and `given_name:`.",
  },
  two_people: {
    says: '"{{value}}" is read as one person, but may be two.',
    fix: "Give each person an entry of their own. If it is one person, write `family_name:` and `given_name:`.",
  },
  looks_like_person: {
    says: '"{{value}}" is given as an organisation, but {{reason}}.',
    fix: 'If this is a person, write `name: "Family, Given"`.',
  },
  looks_like_organization: {
    says: '"{{value}}" is read as a person, but looks like an organisation.',
    fix: "If it is one, write it as `organization:`.",
  },
  person_and_organization: {
    says: "This names both a person and an organisation.",
    fix: "Use `affiliation:` for a person's employer.",
  },
  grid_dropped: { says: "GRID ids are no longer taken, so {{value}} is left out.", fix: "Give `ror:` instead." },
  // Dates
  date_invalid: { says: '"{{value}}" is not a date.', fix: "Write YYYY-MM-DD, YYYY-MM or YYYY, or a range DATE/DATE." },
  date_ambiguous: { says: '"{{value}}" could be {{first}} or {{second}}.', fix: "Write the one you mean." },
  date_impossible: { says: '"{{value}}" is not in the calendar.', fix: "Check the month and the day." },
  year_too_early: {
    says: '"{{value}}" lies before the year 1, which the server cannot store.',
    fix: "Describe the period in words, in the description or a keyword.",
  },
  range_open: {
    says: '"{{value}}" is an open range, and the server cannot show a record that has one as its publication date.',
    fix: "Give one date here, and put the range under `dates:`.",
  },
  range_reversed: { says: '"{{value}}" ends before it starts.', fix: "Put the earlier date first." },
  day_required: { says: '"{{value}}" is not one day.', fix: "Write YYYY-MM-DD." },
  embargo_inactive: {
    says: "This embargo is switched off but ends in the future.",
    fix: "Remove `active: false`, or the embargo.",
  },
  // Identifiers
  identifier_invalid: { says: '"{{value}}" is not a valid {{scheme}}. One looks like {{example}}.' },
  check_digit: {
    says: 'The check digit of the {{scheme}} "{{value}}" does not fit.',
    fix: "Look for a typing mistake.",
  },
  orcid_not_issued: {
    says: '"{{value}}" is outside the numbers that ORCID gives out, so the server drops it.',
    fix: "Look for a typing mistake. If it is an ISNI, write it as `isni:`.",
  },
  gnd_cut_short: {
    says: 'The server would cut the GND id "{{value}}" short, so that it names someone else.',
    fix: "Leave it out.",
  },
  scheme_required: {
    says: 'It is not plain what kind of identifier "{{value}}" is.',
    fix: "Add `scheme:`, such as doi, url or other.",
  },
  scheme_unknown: { says: 'A stock server has no scheme "{{value}}" here. It has: {{choices}}.' },
  url_invalid: { says: '"{{value}}" is not a web address.', fix: "Write it in full, starting with https://." },
  own_doi_refused: {
    says: "This server takes no DOI from elsewhere.",
    fix: "Remove `doi`, or list it under `identifiers:`.",
  },
  // Licences, funding and places
  licence_title_required: {
    says: "A custom licence needs a title.",
    fix: "Add `title:`, or give a standard licence's id.",
  },
  licence_mixed: {
    says: "A licence is either a standard id or your own title, description and link.",
    fix: "Keep one of the two.",
  },
  one_language: { says: "The server takes this text in one language only.", fix: "Keep one." },
  language_code_invalid: {
    says: '"{{value}}" is not the two-letter code of a language.',
    fix: "Write it like en or de.",
  },
  language_not_offered: {
    says: 'A stock server takes this text only in English, not in "{{value}}".',
    fix: "Write it as plain text, with no language.",
  },
  funder_required: { says: "Funding needs a funder.", fix: "Add `funder:` with its name or ROR id." },
  award_incomplete: { says: "An award needs a number or a title.", fix: "Add one." },
  award_extra: {
    says: "The server fails on the {{key}} of an award that is not in its list.",
    fix: "Put it into the title.",
  },
  award_id_invalid: {
    says: '"{{value}}" is not the id of an award, which is the funder\'s ROR id, "::" and the number.',
    fix: "Write it like 00k4n6c32::101000001, or give `funder:` and `award:` with the number.",
  },
  award_needs_both: {
    says: "This server runs InvenioRDM {{release}}, which does not publish an award that has no {{name}}.",
    fix: "Add `{{name}}:` to the award.",
  },
  location_empty: { says: "A location needs a place, a description, an identifier or coordinates.", fix: "Add one." },
  coordinates_invalid: { says: "Give `lat` from -90 to 90 and `lon` from -180 to 180, both as numbers." },
  geometry_unsupported: { says: "The server takes only the GeoJSON types Point, MultiPoint and Polygon." },
  polygon_invalid: {
    says: "The server cannot store this polygon.",
    fix: "Make it end where it starts, around an area, with no edge across another.",
  },
  // Vocabularies
  unknown_term: { says: '"{{value}}" is not a {{kind}} that a stock server knows.{{suggestion}}' },
  type_refused: {
    says: 'The server has the type "{{value}}", but does not allow it here.',
    fix: "Choose another, such as other.",
  },
  term_refused: { says: 'The server has no {{kind}} "{{value}}".{{suggestion}}', fix: "{{fix}}" },
  name_used_instead: { says: 'The server has no {{kind}} "{{value}}", so the name "{{name}}" is used without it.' },
  term_linkable: { says: 'The server has the {{kind}} "{{value}}" as {{id}}.', fix: "{{fix}}" },
  term_linked: { says: 'The {{kind}} "{{value}}" is now linked to {{id}}.' },
  term_ambiguous: {
    says: 'The server has several entries for the {{kind}} "{{value}}": {{choices}}.',
    fix: "To link one of them, write its `id:`.",
  },
  too_many_look_ups: { says: "Only the first {{most}} names were looked up in the server's lists." },
  // Reading a file
  syntax: { says: "{{reason}}" },
  unknown_key: { says: 'There is no key "{{key}}" here.{{suggestion}}' },
  stray_text: {
    says: '"{{key}}" is read as a key.',
    fix: "If it belongs to the text before the comma, put that whole text in quotes.",
  },
  more_unknown_keys: {
    says: "More keys that a record does not have follow from here on.",
    fix: "Check that this is the right file.",
  },
  duplicate_key: { says: '"{{key}}" is given twice{{where}}.', fix: "Keep one." },
  same_field: { says: '"{{key}}" and "{{other}}" set the same thing.', fix: "Keep one." },
  wrong_shape: { says: "This should be {{expected}}, but is {{found}}.{{fix}}" },
  not_a_choice: { says: '"{{value}}" is not one of: {{choices}}.{{suggestion}}' },
  expiry_invalid: { says: '"{{value}}" is not an expiry.', fix: "Write YYYY-MM-DD, or days such as 30d." },
  file_unreadable: { says: "{{reason}}" },
  encoding_guessed: {
    says: "This file is not UTF-8, so it was read as Windows-1252.",
    fix: "Check its accents, or save it as UTF-8.",
  },
  json_not_strict: { says: "JSON does not allow {{what}}.", fix: "It is read here, but other tools will stop at it." },
  comment_cut: {
    says: 'YAML takes "{{rest}}" for a comment.',
    fix: "If it belongs to the text, put the whole value in quotes.",
  },
  anchor_cut: {
    says: 'YAML takes "&{{name}}" for an anchor, which nothing refers to.',
    fix: "If it belongs to the text, put the whole value in quotes.",
  },
  // Other formats
  no_such_field: { says: "This is left out, since a record has no field for it.{{suggestion}}" },
  not_carried: { says: "This is left out: {{reason}}." },
  carried_as: { says: "This {{how}}." },
} satisfies Record<string, Wording>;

export type ProblemCode = keyof typeof WORDINGS;
export type Params = Record<string, string | number>;

/** The English of every problem, by its stable code. */
export const PROBLEM_MESSAGES = mapValues<Wording, string>(WORDINGS, ({ says, fix }) =>
  fix ? `${says} ${fix}` : says,
) as Record<ProblemCode, string>;

/** Something wrong with a value, before it is known which field holds it. */
export interface Fault {
  code: ProblemCode;
  params?: Params;
  /** The part of the value that is at fault, where it is not the whole. */
  part?: string;
  /** Whether some servers may take the value all the same. */
  warning?: boolean;
}

const LONGEST_PARAM = 400;

function fillIn(template: string, params: Params = {}): string {
  return template.replace(/{{(\w+)}}/g, (_, name: string) => {
    const text = String(params[name] ?? "");
    return text.length > LONGEST_PARAM ? `${text.slice(0, LONGEST_PARAM)}…` : text;
  });
}

export function wordFault({ code, params }: Fault): string {
  return fillIn(PROBLEM_MESSAGES[code], params).trimEnd();
}

/** The same problem with other advice, as for a file in another format. Its message still says what is wrong. */
export function withFix(problem: Problem, fix: string): Problem {
  const { code = "", params } = problem;
  const says = Object.hasOwn(WORDINGS, code) ? fillIn(WORDINGS[code as ProblemCode].says, params) : problem.message;
  return { ...problem, message: `${says} ${fix}`.trimEnd() };
}

/** Collects problems. */
export class Findings {
  readonly problems: Problem[] = [];

  error(field: string, code: ProblemCode, params: Params = {}, place?: Place): void {
    this.problems.push({ field, message: wordFault({ code, params }), severity: "error", ...place, code, params });
  }

  warn(field: string, code: ProblemCode, params: Params = {}, place?: Place): void {
    this.problems.push({ field, message: wordFault({ code, params }), severity: "warning", ...place, code, params });
  }

  fault(field: string, fault: Fault | undefined, place?: Place): void {
    if (fault) this[fault.warning ? "warn" : "error"](joinPath(field, fault.part), fault.code, fault.params, place);
  }
}
