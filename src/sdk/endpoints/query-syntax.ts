// The server does not refuse a query that it cannot parse. It searches for the query's words instead, and answers 200.
import { InputError } from "../errors.js";

const PARTS = {
  space: /\s+/,
  opening: /\(/,
  closing: /\)(?:\^[\d.]+)?/,
  joiner: /(?:AND|OR)(?=[\s()"]|$)|&&|\|\|/,
  prefix: /NOT(?=[\s()"]|$)|[-+!]/,
  field: /(?:\\.|[^\s()[\]{}":\\])+:/,
  range: /[[{]\s*(?:"[^"]*"|[^\s\]}]+)\s+TO\s+(?:"[^"]*"|[^\s\]}]+)\s*[\]}](?:\^[\d.]+)?/,
  pattern: /\/(?:\\.|[^/\\])*\/(?=[\s)]|$)/,
  phrase: /[<>]?=?"(?:\\.|[^"\\])*"(?:[~^][\d.]*)*/,
  word: /(?:\\.|[^\s()[\]{}":\\])+/,
};

const NEXT_PART = Object.entries(PARTS).map(([kind, { source }]) => `(?<${kind}>${source})`);

export interface QueryPart {
  text: string;
  /** True for a term that no field applies to, so that the server looks for it in many. */
  lacksField: boolean;
}

function unreadable(query: string, reason: string): InputError {
  return new InputError("bad_query", `The query ${JSON.stringify(query)} cannot be read: ${reason}.`, {
    hint: "Correct it. To look for a bracket, a colon or a quotation mark, put a backslash before it.",
  });
}

/** Splits a query in the server's syntax into its parts, and throws if it is incomplete. */
export function parseQuery(query: string): QueryPart[] {
  const parts: QueryPart[] = [];
  /** For each open bracket, whether a field applies to all that is inside it. */
  const groups: boolean[] = [];
  let [followsField, awaitsTerm, end] = [false, true, 0];
  for (const { 0: text, groups: kinds = {} } of query.matchAll(new RegExp(NEXT_PART.join("|"), "gsy"))) {
    const isTerm = Boolean(kinds.range ?? kinds.pattern ?? kinds.phrase ?? kinds.word);
    const hasField = followsField || Boolean(groups.at(-1));
    if ((kinds.joiner || kinds.closing) && awaitsTerm) throw unreadable(query, `a term is missing before ${text}`);
    if (kinds.closing && groups.pop() === undefined) throw unreadable(query, "a bracket is closed that was not opened");
    if (kinds.opening) groups.push(hasField);
    if (!kinds.space) awaitsTerm = !isTerm && !kinds.closing;
    if (!kinds.space && !kinds.prefix) followsField = Boolean(kinds.field);
    parts.push({ text, lacksField: isTerm && !hasField });
    end += text.length;
  }
  if (end < query.length) throw unreadable(query, `${query.slice(end)} is incomplete or out of place`);
  if (groups.length > 0) throw unreadable(query, "a bracket is not closed");
  if (awaitsTerm) throw unreadable(query, "a term is missing at its end");
  return parts;
}
