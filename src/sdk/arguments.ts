// The checks on the arguments of calls that write. A JavaScript program has no compiler, and a misspelt `dryRun` must
// not let a call go ahead. Each call's options are a schema, from which their type derives.
import * as z from "zod";
import { InputError } from "./errors.js";
import { didYouMean, nearest } from "./metadata/values/nearest.js";

/** A kind of value, with the words by which an error names it. */
export function kind<T>(name: string, accepts: (value: unknown) => boolean): z.ZodType<T> {
  return z.custom<T>(accepts, name);
}

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;

/** An object of named values, as opposed to a list, bytes, a stream or a promise that was not awaited. */
export function isPlainData(value: unknown): value is Record<string, unknown> {
  if (!isObject(value) || Symbol.iterator in value || Symbol.asyncIterator in value) return false;
  return ![Promise, ArrayBuffer, Blob, URL, Date, AbortSignal].some((type) => value instanceof type);
}

export const flag = z.boolean("true or false");
export const number = z.number("a number");
export const text = z.string("a string");
export const texts = z.array(text, "a list of strings").readonly();

/** One of a few words. Which ones a server takes is checked later, with advice. */
export const choice = <T extends string>() => kind<T>("a string", (value) => typeof value === "string");
export const callback = <T>() => kind<T>("a function", (value) => typeof value === "function");
export const object = <T>() => kind<T>("an object", isPlainData);

/** Something on the server, such as a record or a community. */
export const reference = kind(
  "an id or an address, or an object that a call returned",
  (value) => typeof value === "string" || (isObject(value) && typeof value.id === "string"),
);

export function oneOrMore<T>(one: z.ZodType<T>, name: string): z.ZodType<T | readonly T[]> {
  return kind(`${name}, or a list of those`, (value) => [value].flat().every((each) => one.safeParse(each).success));
}

export const names = oneOrMore(text, "a string");
export const people = oneOrMore(object(), "`{ person }`, `{ group }` or one that a call returned");

/** What a value is, in words that give none of its content away. */
function describe(value: unknown): string {
  if (value === undefined || value === null) return String(value);
  if (Array.isArray(value)) return "a list with something else in it";
  if (value instanceof Promise) return "a promise that was not awaited";
  return typeof value === "object" ? "another kind of object" : `a ${typeof value}`;
}

export function checkValue(what: string, schema: z.ZodType, value: unknown): void {
  const expected = schema.safeParse(value).error?.issues[0]?.message;
  if (expected) throw new InputError("bad_argument", `${what} must be ${expected}, but it is ${describe(value)}.`);
}

/** Refuses an option of the wrong kind, such as `publish: "false"`. One that is `null` counts as left out. */
export function checkKinds(call: string, { shape }: z.ZodObject, options: unknown): void {
  checkValue(`The options of \`${call}\``, object(), options);
  for (const [name, value] of Object.entries(options as object)) {
    const isGiven = value !== undefined && value !== null && Object.hasOwn(shape, name);
    if (isGiven) checkValue(`The option \`${name}\` of \`${call}\``, shape[name], value);
  }
}

const POSITIONS = ["first", "second", "third"];

/** Checks a call's arguments, each given with its schema. The last are its options, where an unknown name is refused. */
export function checkCall(call: string, ...given: [...[z.ZodType, unknown][], [z.ZodObject, unknown]]): void {
  const [schema, options] = given.pop() as [z.ZodObject, object];
  for (const [position, [each, value]] of given.entries()) {
    checkValue(`The ${POSITIONS[position]} argument of \`${call}\``, each, value);
  }
  checkKinds(call, schema, options);
  const known = Object.keys(schema.shape);
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown === undefined) return;
  throw new InputError(
    "bad_argument",
    `\`${call}\` has no option \`${unknown}\`.${didYouMean(nearest(unknown, known))}`,
    {
      hint: `Its options are ${known.toSorted().join(", ")}.`,
    },
  );
}
