import type { Problem } from "../errors.js";
import type { Place } from "./types.js";

/** The English of every problem, by its stable code. `{{name}}` stands for one of the problem's `params`. */
export const PROBLEM_MESSAGES = {
  // The record as a whole
  title_required: "The record has no title. Add `title:`.",
  type_required: "The record has no resource type. Add `type:`, such as dataset or software.",
  creators_required: 'The record has no creators. Add `creators:` with at least one "Family, Given".',
  date_required: "The record has no publication date. Add `date:`.",
  publisher_required: "A DOI needs a publisher. Add `publisher:`.",
  publisher_advised: "A DOI needs a publisher. Add `publisher:`, unless your server's profile supplies one.",
  required: "This entry has no {{name}}. Add `{{name}}:`.",
  too_short: '"{{value}}" is too short. Write at least {{least}} characters.',
  too_long: "This has {{length}} characters. Shorten it to {{most}}.",
  repeated: '"{{value}}" is in this list twice. Remove one.',
  html_stripped: "The server removes <{{tag}}>. If it is meant as text, write &lt; for the <.",
  metadata_only_refused: "This server takes no record without files. Remove `metadata_only`.",
  preview_without_files: "A record without files has nothing to preview. Remove `default_preview`.",
  // People
  family_name_required: 'A person needs a family name. Write `name: "Family, Given"`.',
  name_required: "An organisation needs a name. Add `organization:`.",
  role_required: "A contributor needs a role. Add `role:`, such as datacollector or other.",
  scheme_repeated: "There is more than one {{scheme}} identifier here. Keep one.",
  name_ambiguous:
    'It is not clear which part of "{{value}}" is the family name. Write it as "Family, Given", or use `organization:`.',
  name_split:
    '"{{first}}" and "{{second}}" are read as two people. If they are one, write "{{first}}, {{second}}" in quotes.',
  person_and_organization: "This names both a person and an organisation. Use `affiliation:` for a person's employer.",
  grid_dropped: "GRID ids are no longer taken, so {{value}} is left out. Give `ror:` instead.",
  // Dates
  date_invalid: '"{{value}}" is not a date. Write YYYY-MM-DD, YYYY-MM or YYYY, or a range DATE/DATE.',
  date_ambiguous: '"{{value}}" could be {{first}} or {{second}}. Write the one you mean.',
  date_impossible: '"{{value}}" is not in the calendar. Check the month and the day.',
  range_reversed: '"{{value}}" ends before it starts. Put the earlier date first.',
  day_required: '"{{value}}" is not one day. Write YYYY-MM-DD.',
  embargo_inactive: "This embargo is switched off but ends in the future. Remove `active: false`, or the embargo.",
  // Identifiers
  identifier_invalid: '"{{value}}" is not a valid {{scheme}}. One looks like {{example}}.',
  check_digit: 'The check digit of the {{scheme}} "{{value}}" does not fit. Look for a typing mistake.',
  scheme_required: 'It is not plain what kind of identifier "{{value}}" is. Add `scheme:`, such as doi, url or other.',
  scheme_unknown: 'A stock server has no scheme "{{value}}" here. It has: {{choices}}.',
  url_invalid: '"{{value}}" is not a web address. Write it in full, starting with https://.',
  own_doi_refused: "This server takes no DOI from elsewhere. Remove `doi`, or list it under `identifiers:`.",
  // Licences, funding and places
  licence_title_required: "A custom licence needs a title. Add `title:`, or give a standard licence's id.",
  licence_mixed: "A licence is either a standard id or your own title, description and link. Keep one of the two.",
  one_language: "The server takes this text in one language only. Keep one.",
  funder_required: "Funding needs a funder. Add `funder:` with its name or ROR id.",
  award_incomplete: "An award needs a number or a title. Add one.",
  award_extra: "The server fails on the {{key}} of an award that is not in its list. Put it into the title.",
  location_empty: "A location needs a place, a description, an identifier or coordinates. Add one.",
  coordinates_invalid: "Give `lat` from -90 to 90 and `lon` from -180 to 180, both as numbers.",
  // Vocabularies
  unknown_term: '"{{value}}" is not a {{kind}} that a stock server knows.{{suggestion}}',
  type_refused: 'The server has the type "{{value}}", but does not allow it here. Choose another, such as other.',
  term_refused: 'The server has no {{kind}} "{{value}}".{{suggestion}} {{fix}}',
  // Reading a file
  syntax: "{{reason}}",
  unknown_key: 'There is no key "{{key}}" here.{{suggestion}}',
  stray_text: '"{{key}}" is read as a key. If it belongs to the text before the comma, put that whole text in quotes.',
  duplicate_key: '"{{key}}" is given twice{{where}}. Keep one.',
  same_field: '"{{key}}" and "{{other}}" set the same thing. Keep one.',
  wrong_shape: "This should be {{expected}}, but is {{found}}.{{fix}}",
  not_a_choice: '"{{value}}" is not one of: {{choices}}.{{suggestion}}',
  expiry_invalid: '"{{value}}" is not an expiry. Write YYYY-MM-DD, or days such as 30d.',
  file_unreadable: "{{reason}}",
  encoding_guessed: "This file is not UTF-8, so it was read as Windows-1252. Check its accents, or save it as UTF-8.",
  json_not_strict: "JSON does not allow {{what}}. It is read here, but other tools will stop at it.",
  comment_cut: 'YAML takes "{{rest}}" for a comment. If it belongs to the text, put the whole value in quotes.',
  // Other formats
  no_such_field: "This is left out, since a record has no field for it.{{suggestion}}",
  not_carried: "This is left out: {{reason}}.",
  carried_as: "This {{how}}.",
} as const;

export type ProblemCode = keyof typeof PROBLEM_MESSAGES;
export type Params = Record<string, string | number>;

/** Something wrong with a value, before it is known which field holds it. */
export interface Fault {
  code: ProblemCode;
  params?: Params;
}

const LONGEST_PARAM = 400;

export function wordFault({ code, params = {} }: Fault): string {
  return PROBLEM_MESSAGES[code].replace(/{{(\w+)}}/g, (_, name: string) => {
    const text = String(params[name] ?? "");
    return text.length > LONGEST_PARAM ? `${text.slice(0, LONGEST_PARAM)}…` : text;
  });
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
    if (fault) this.error(field, fault.code, fault.params, place);
  }
}
