import { expect, test } from "vitest";
import { ownQuery } from "../../src/sdk/endpoints/own-query.js";
import { parseQuery } from "../../src/sdk/endpoints/query-syntax.js";

test.each([
  ["metadata.title:(tides AND", "missing at its end|not closed"],
  ["metadata.title:(tides", "not closed"],
  ["a) OR (b", "not opened"],
  ['metadata.title:"tides', "incomplete"],
  ["metadata.publication_date:[2020 TO", "incomplete"],
  ["metadata.publication_date:[2020 2030]", "incomplete"],
  ["a AND OR b", "missing before OR"],
  ["a AND ()", "missing before \\)"],
  ["metadata.title:", "missing at its end"],
])("the query %s is refused", (query, reason) => {
  expect(() => parseQuery(query)).toThrow(new RegExp(reason));
});

test.each([
  ['a "b (c" d*', ["a", '"b (c"', "d*"]],
  ["metadata.title:(a AND (b OR -c)) AND NOT d~2", ["d~2"]],
  ["metadata.title: a && !b", ["b"]],
  ['created:[2020-01-01T10:00:00 TO *} AND x:>="2020" ORCID ANDES', ["ORCID", "ANDES"]],
  ["metadata.title:/ti[dm]e(s)?/ x\\:y \\(", ["x\\:y", "\\("]],
])("the terms with no field in %s are %j", (query, terms) => {
  const parts = parseQuery(query);
  expect(parts.map(({ text }) => text).join("")).toBe(query);
  expect(parts.filter(({ lacksField }) => lacksField).map(({ text }) => text)).toEqual(terms);
});

test("a query and words count together towards the three terms that need a field", () => {
  expect(ownQuery("a AND b")).toBe("a AND b");
  expect(parseQuery(ownQuery("a AND b", "c")).some(({ lacksField }) => lacksField)).toBe(false);
});

test("too many terms for an address are a title if they are words, and refused if they are a query", () => {
  const many = Array.from({ length: 20 }, (_, index) => `term${index}`);
  expect(ownQuery(undefined, many.join(" "))).toMatch(/^metadata\.title:\("term0" AND /);
  expect(() => ownQuery(many.join(" AND "))).toThrow("leave out drafts");
});
