import { notServed, Refused } from "./http.js";
import { isObject } from "./model.js";

/** The part of the search syntax that clients use: words, `word*`, "phrases", `field:`, groups, AND, OR and NOT. */

type Test = (document: unknown) => boolean;

const TOKEN = /\s*([()]|\[\S+ TO [^\s\]]+\]|[-+](?=\S)|"(?:\\.|[^"\\])*"|(?:\\.|[^\s()":\\])+:?)/suy;
/** Fields that match as a whole. All others match by their words. */
const KEYWORD = /(^|\.)(id|uuid|ids|identifier|slug|status|type|user_id|username|version|files|record|provider)$/;
const FLAGS = new Set(["true", "false"]);

export class QuerySyntaxError extends Refused {
  constructor() {
    super(400, "Invalid query string syntax.");
  }
}

const unescaped = (text: string) => text.replace(/\\(.)/gs, "$1");

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];
}

/** Every plain value at or under a dotted path. */
export function valuesAt(value: unknown, path: readonly string[]): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => valuesAt(item, path));
  const [name, ...rest] = path;
  if (!isObject(value)) return name === undefined && value !== undefined && value !== null ? [String(value)] : [];
  if (name === undefined) return valuesAt(Object.values(value), []);
  return Object.hasOwn(value, name) ? valuesAt(value[name], rest) : [];
}

/** `[FROM TO UNTIL]` on a timestamp, where `*` leaves an end open. */
function timeRangeTest(token: string, field: string): Test {
  const [from = "*", until = "*"] = token.slice(1, -1).replaceAll('"', "").split(" TO ");
  const isInside = (time: number) => !(time < Date.parse(from)) && !(time > Date.parse(until));
  return (document) => valuesAt(document, [field]).some((value) => isInside(Date.parse(value)));
}

/** The same for a date of any precision or a range of two, which matches if it shares a day with the period. */
function periodTest(token: string): Test {
  const [from = "*", until = "*"] = token.slice(1, -1).split(" TO ");
  return (document) =>
    valuesAt(document, ["metadata", "publication_date"]).some((date) => {
      const [start = "", end = start] = date.split("/");
      return (until === "*" || start <= until) && (from === "*" || end >= from.slice(0, end.length));
    });
}

function wholeValueTest(text: string, isPrefix: boolean): (value: string) => boolean {
  return (value) => (isPrefix ? value.startsWith(text) : value === text);
}

/** Matches a value that has these words in this order. A text with no word in it matches nothing. */
function wordsTest(text: string, isPrefix: boolean): (value: string) => boolean {
  const words = wordsOf(text);
  if (words.length === 0 && !isPrefix) return () => false;
  const wanted = ` ${words.join(" ")}${isPrefix ? "" : " "}`;
  return (value) => ` ${wordsOf(value).join(" ")} `.includes(wanted);
}

function termTest(token: string, field: string | undefined, defaults: readonly string[]): Test {
  if (token.startsWith("[") && (field === "created" || field === "updated")) return timeRangeTest(token, field);
  if (token.startsWith("[") && field === "metadata.publication_date_range") return periodTest(token);
  const quoted = token.startsWith('"');
  if (!quoted && /(^|[^\\])\//.test(token)) throw new QuerySyntaxError();
  if (!quoted && /^[[{<>]|[^\\][~^]/.test(token)) throw notServed("A search by range, nearness or weight");
  const prefix = !quoted && /(^|[^\\])\*$/.test(token);
  const text = unescaped(quoted ? token.slice(1, -1) : prefix ? token.slice(0, -1) : token);
  if (field === "_exists_") return (document) => valuesAt(document, text.split(".")).length > 0;
  const matchesWhole = field !== undefined && (KEYWORD.test(field) || FLAGS.has(text));
  const matches = matchesWhole ? wholeValueTest(text, prefix) : wordsTest(text, prefix);
  const paths = (field ? [field] : defaults).map((name) => name.split("."));
  return (document) => paths.some((path) => valuesAt(document, path).some(matches));
}

function tokensOf(query: string): string[] {
  const tokens: string[] = [];
  TOKEN.lastIndex = 0;
  while (TOKEN.lastIndex < query.length) {
    const token = TOKEN.exec(query)?.[1];
    if (token === undefined) throw new QuerySyntaxError();
    tokens.push(token);
  }
  return tokens;
}

/** Turns `q` into a test of one document. A term with no field is looked for under `defaults`, and reported. */
export function compileQuery(query: string | undefined, defaults: readonly string[], onBareTerm?: () => void): Test {
  const tokens = tokensOf(query?.trim() ?? "");
  if (tokens.length === 0) return () => true;
  if (tokens.length > 2000) throw new QuerySyntaxError();

  function one(field: string | undefined): Test {
    const token = tokens.shift();
    if (token === undefined || [")", "AND", "OR"].includes(token)) throw new QuerySyntaxError();
    if (token === "+") return one(field);
    if (token === "NOT" || token === "-") {
      const test = one(field);
      return (document) => !test(document);
    }
    if (token === "(") {
      const test = any(field);
      if (tokens.shift() !== ")") throw new QuerySyntaxError();
      return test;
    }
    if (/[^\\]:$/.test(token)) return one(unescaped(token.slice(0, -1)));
    if (field === undefined) onBareTerm?.();
    return termTest(token, field, defaults);
  }

  function all(field: string | undefined): Test {
    const tests = [one(field)];
    while (["AND", "NOT", "-", "+"].includes(tokens[0] ?? "")) {
      if (tokens[0] === "AND") tokens.shift();
      tests.push(one(field));
    }
    return (document) => tests.every((test) => test(document));
  }

  function any(field: string | undefined): Test {
    const tests = [all(field)];
    while (tokens.length > 0 && tokens[0] !== ")") {
      if (tokens[0] === "OR") tokens.shift();
      tests.push(all(field));
    }
    return (document) => tests.some((test) => test(document));
  }

  const test = any(undefined);
  if (tokens.length > 0) throw new QuerySyntaxError();
  return test;
}

/** Typeahead: every typed word starts a word under `fields`. */
export function compileWords(text: string | undefined, fields: readonly string[]): Test {
  const typed = wordsOf(text ?? "");
  return (document) => {
    const words = fields.flatMap((field) => valuesAt(document, field.split("."))).flatMap(wordsOf);
    return typed.every((start) => words.some((word) => word.startsWith(start)));
  };
}
