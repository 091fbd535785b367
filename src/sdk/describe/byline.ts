// Takes a byline apart as it is pasted from a manuscript: first the names with their marks, then a note for each mark.

import {
  FOOTNOTE_SIGNS,
  INITIALS,
  looksLikeOrganization,
  mayBeTwoPeople,
  namesIn,
  SUFFIX,
} from "../metadata/values/names.js";
import { plainText } from "../text.js";

/** One author, whose name is still as it was written. A list of ORCIDs gives no names. */
export interface BylineEntry {
  name: string;
  orcid?: string;
  affiliations: string[];
  /** The numbers and letters that no note explains. */
  unknownMarks: string[];
  /** Whether the byline could also be cut in another way here. */
  isGuess?: boolean;
}

/** What stands between two commas. */
interface Piece {
  name: string;
  marks: string[];
  orcid?: string;
  isGuess?: boolean;
}

const ORCID =
  /[([<]?(?:orcid(?: ?id)?:? ?)?(?:(?:https?:\/\/)?(?:www\.)?orcid\.org\/)?((?:\d{4}\p{Pd}){3}\d{3}[\dX])[)\]>]?/iu;
const EMAIL = /[(<]?[^\s,;(<@]{1,64}@[\w.-]+[)>]?/g;
const SIGN = `[${FOOTNOTE_SIGNS}]`;
const NOTE = new RegExp(String.raw`^[([]?(\d{1,3}(?!\d)|${SIGN}+|[a-z](?=[.)\] ]|\p{Lu}))[.)\]:]? ?(.*)$`, "u");
const MARKS = String.raw`(?:[\d${FOOTNOTE_SIGNS}]|[ ([\]).–-])`;
const LEADING_MARKS = new RegExp(String.raw`^(?:${MARKS}|[a-z](?![\p{L}'’.]))*`, "u");
const TRAILING_MARKS = new RegExp(
  String.raw`(?: [a-z](?!\p{L})|[ ([]?(?:\d|${SIGN}))(?:${MARKS}|(?<= )[a-z](?!\p{L}))*$`,
  "u",
);
const HEADING = /^(?:authors?|(?:author )?affiliations?)(?::\s*|$)/i;
const DEGREE = /^(?:Ph\.?D|M\.?Sc|B\.?Sc|MPH|MBBS|DPhil|MD)\.?$/;
const TITLE = /^(?:(?:Prof|Dr)\.? )+/;
const NO_AFFILIATION = /correspond|contributed equally|equal contribution|e-?mail|present address|deceased/i;

/** The numbers and letters in a run of marks. `1–3` is three marks, and a raised digit is the same as a plain one. */
function marksIn(text: string): string[] {
  const plain = text.replace(/(?<=\d)(?=[^\d–-])/g, " ").normalize("NFKC");
  return (plain.match(/\d{1,3}[–-]\d{1,3}|\d+|[a-z]/g) ?? []).flatMap((mark) => {
    const [from = 0, to] = mark.split(/[–-]/).map(Number);
    return to === undefined ? mark : Array.from({ length: to - from + 1 }, (_, i) => String(from + i));
  });
}

/** The affiliation for each mark. A note can wrap, and several can share a line. */
function affiliationsIn(lines: string[]): Map<string, string> {
  const notes = new Map<string, string>();
  let mark = "";
  for (const line of lines.flatMap((one) =>
    one.split(/(?<=[.;]) ?(?=\d{1,2} ?\p{Lu}\p{L})|(?<![⁰¹²³⁴-⁹])(?=[¹²³⁴-⁹])/u),
  )) {
    const [, label, text = line] = NOTE.exec(line) ?? [];
    if (label !== undefined) mark = label.normalize("NFKC");
    else if (NO_AFFILIATION.test(line)) mark = "";
    notes.set(mark, `${notes.get(mark) ?? ""} ${text}`);
  }
  const clean = (text: string) =>
    text
      .replace(EMAIL, "")
      .replace(/[\s.,;]{1,9}$/, "")
      .trim();
  return new Map([...notes].map(([label, text]) => [label, NO_AFFILIATION.test(text) ? "" : clean(text)]));
}

/** Cuts at each "and" that is not inside the name of an organisation. */
function splitAtAnd(text: string): string[] {
  const groups: string[] = [];
  const [first = "", ...rest] = text.split(/(,? (?:and|und|&) |^(?:and|&) )/);
  groups.push(first);
  for (let i = 0; i < rest.length; i += 2) {
    const [word = "", next = ""] = rest.slice(i, i + 2);
    const before = groups.at(-1)?.split(",").at(-1) ?? "";
    const continuesName = !word.startsWith(",") && / (?:of|for) /.test(before) && looksLikeOrganization(before);
    if (continuesName) groups[groups.length - 1] += word + next;
    else groups.push(next);
  }
  return groups;
}

/** The pieces of a text. Marks, an ORCID or a suffix that stand after a comma belong to the name before it. */
function piecesOf(text: string, earlier: Piece | undefined): Piece[] {
  const pieces: Piece[] = [];
  for (const part of text.split(",")) {
    const [, orcid] = ORCID.exec(part) ?? [];
    const rest = part.replace(ORCID, " ").replace(/ +/g, " ").trim();
    const [leading = ""] = LEADING_MARKS.exec(rest) ?? [];
    const [trailing = ""] = TRAILING_MARKS.exec(rest.slice(leading.length)) ?? [];
    const name = rest
      .slice(leading.length, rest.length - trailing.length)
      .replace(TITLE, "")
      .trim();
    const last = pieces.at(-1);
    (last ?? earlier)?.marks.push(...marksIn(leading));
    const continuesLast = last && (name === "" ? !(orcid && last.orcid) : DEGREE.test(name) || SUFFIX.test(name));
    if (continuesLast) {
      if (SUFFIX.test(name)) last.name += ` ${name}`;
      last.marks.push(...marksIn(trailing));
      last.orcid ??= orcid;
    } else if (name || orcid) pieces.push({ name, orcid, marks: marksIn(trailing) });
  }
  return pieces;
}

const isOneWord = ({ name }: Piece) => /^(?:\p{Ll}+ )*\S+$/u.test(name);
const isInitials = ({ name }: Piece) => name.split(" ").every((word) => INITIALS.test(word) || SUFFIX.test(word));

/** Joins the pieces that are the two halves of a "Family, Given". */
function joinHalves(pieces: Piece[], isOneOfSeveral: boolean): Piece[] {
  const whole: Piece[] = [];
  let half: Piece | undefined;
  for (const piece of pieces) {
    const name = `${half?.name}, ${piece.name}`;
    const isPair =
      half !== undefined && piece.name !== "" && ![half, piece].some((one) => looksLikeOrganization(one.name));
    const standsAlone = pieces.length === 2 && namesIn(name).length === 1 && (isOneOfSeveral || !mayBeTwoPeople(name));
    if (half && isPair && (isInitials(piece) || standsAlone || (isOneWord(half) && pieces.length % 2 === 0))) {
      const isGuess = !isInitials(piece) && (pieces.length > 2 || mayBeTwoPeople(name));
      whole[whole.length - 1] = { ...piece, name, isGuess };
      half = undefined;
    } else {
      whole.push(piece);
      half = piece.name && !piece.orcid && piece.marks.length === 0 ? piece : undefined;
    }
  }
  return whole;
}

function authorsIn(text: string, isOneOfSeveral: boolean): Piece[] {
  const authors: Piece[] = [];
  const groups = text.split(/[;·•|]/).filter((group) => group.trim());
  for (const group of groups.flatMap((one) => splitAtAnd(one.trim()))) {
    authors.push(...joinHalves(piecesOf(group, authors.at(-1)), isOneOfSeveral || groups.length > 1));
  }
  return authors;
}

/** A list has one author on each line. In a byline, a line ends wherever the page did. */
function authorsOnLines(lines: string[]): Piece[] {
  const byLine = lines.map((line) => authorsIn(line, lines.length > 1));
  if (byLine.every((authors) => authors.length < 2)) return byLine.flat();
  const endsInMark = new RegExp(String.raw`(?:\d|${SIGN})$`, "u");
  return authorsIn(lines.map((line) => (endsInMark.test(line) ? `${line},` : line)).join(" "), false);
}

/** Pasting turns a raised letter into a plain one, so that `Ada Exampleᵃ` arrives as `Ada Examplea`. */
function detachLetters(authors: Piece[], notes: Map<string, string>): void {
  const people = authors.filter(({ name }) => !looksLikeOrganization(name));
  if (!people.every(({ name }) => /\p{L}[a-z]$/u.test(name) && notes.has(name.slice(-1)))) return;
  if (people.every(({ marks }) => marks.length > 0)) return;
  for (const person of people) {
    person.marks.unshift(person.name.slice(-1));
    Object.assign(person, { name: person.name.slice(0, -1), isGuess: true });
  }
}

export function parseByline(text: string): BylineEntry[] {
  const all = plainText(text.replace(/\r/g, "\n"))
    .normalize("NFC")
    .split(/[\r\n]+/)
    .map((line) =>
      line
        .replace(/\s+/g, " ")
        .trim()
        .replace(HEADING, "")
        .replace(/^[-•] /, ""),
    )
    .filter(Boolean);
  const isNumberedList = /^(?:1[.)]|\*) /.test(all[0] ?? "");
  const lines = isNumberedList ? all.map((line) => line.replace(/^(?:\d+[.)]|\*) /, "")) : all;
  const firstNote = lines.findIndex((line, i) => i > 0 && (NOTE.test(line) || NO_AFFILIATION.test(line)));
  const nameLines = firstNote < 0 ? lines : lines.slice(0, firstNote);
  const notes = affiliationsIn(lines.slice(nameLines.length));
  const authors = authorsOnLines(nameLines.map((line) => line.replace(EMAIL, "").trim()));
  detachLetters(authors, notes);
  return authors.map(({ marks, ...author }) => ({
    ...author,
    affiliations: [...new Set(marks.flatMap((mark) => notes.get(mark) || []))],
    unknownMarks: marks.filter((mark) => !notes.has(mark)),
  }));
}
