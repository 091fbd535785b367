import { isObject } from "../../metadata/values/objects.js";

/** A kind of value that a call takes. */
export interface Kind {
  /** How an error names it, such as "a string". */
  name: string;
  accepts(value: unknown): boolean;
}

/** An object of named values, as opposed to a list, bytes, a stream, a URL or a promise that was not awaited. */
export function isPlainData(value: unknown): value is Record<string, unknown> {
  if (!isObject(value) || ArrayBuffer.isView(value)) return false;
  const isContainer = Symbol.iterator in value || Symbol.asyncIterator in value;
  const isBuiltIn = [ArrayBuffer, Blob, URL, Date, AbortSignal].some((type) => value instanceof type);
  return !isContainer && !isBuiltIn && typeof value.then !== "function";
}

function hasTextId(value: unknown): boolean {
  return isObject(value) && typeof value.id === "string";
}

export function either(...kinds: Kind[]): Kind {
  return {
    name: kinds.map(({ name }) => name).join(" or "),
    accepts: (value) => kinds.some((kind) => kind.accepts(value)),
  };
}

export function listOf(kind: Kind): Kind {
  return {
    name: `a list in which each item is ${kind.name}`,
    accepts: (value) => Array.isArray(value) && value.every(kind.accepts),
  };
}

export function oneOrMore(kind: Kind): Kind {
  return { name: `${kind.name}, or a list of those`, accepts: either(kind, listOf(kind)).accepts };
}

export function optional(kind: Kind): Kind {
  return { name: kind.name, accepts: (value) => value === undefined || kind.accepts(value) };
}

export const text: Kind = { name: "a string", accepts: (value) => typeof value === "string" };
export const flag: Kind = { name: "true or false", accepts: (value) => typeof value === "boolean" };
export const number: Kind = { name: "a number", accepts: (value) => typeof value === "number" && !Number.isNaN(value) };
export const callback: Kind = { name: "a function", accepts: (value) => typeof value === "function" };
export const object: Kind = { name: "an object", accepts: isPlainData };
export const bytes: Kind = { name: "a Uint8Array", accepts: (value) => value instanceof Uint8Array };
export const signal: Kind = {
  name: "an AbortSignal",
  accepts: (value) => isObject(value) && typeof value.aborted === "boolean",
};

export const record: Kind = {
  name: "a record that a call returned",
  accepts: (value) => hasTextId(value) && isObject(value) && isObject(value.links),
};

export const recordRef: Kind = {
  name: "a record's id, DOI or URL, or a record that a call returned",
  accepts: (value) => typeof value === "string" || hasTextId(value),
};

export const communityRef: Kind = {
  name: "a community's slug or id, or a community that a call returned",
  accepts: recordRef.accepts,
};

export const requestRef: Kind = {
  name: "a request's id or URL, or a request that a call returned",
  accepts: recordRef.accepts,
};

export const recordSource: Kind = {
  name: "the path of a record file, or a record as an object",
  accepts: either(text, object).accepts,
};

export const fileInput: Kind = {
  name: "a path, a URL, `{ key, data }` or `{ key, path }`",
  accepts: (value) => typeof value === "string" || value instanceof URL || isPlainData(value),
};

export const person: Kind = { name: "`{ person }`, `{ group }` or one that a call returned", accepts: isPlainData };

/** What a value is, in words that give none of its content away. */
export function kindOf(value: unknown): string {
  if (value === undefined || value === null) return String(value);
  if (Array.isArray(value)) return "a list with something else in it";
  if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer) return "binary data";
  if (value instanceof Promise) return "a promise that was not awaited";
  return typeof value === "object" ? "another kind of object" : `a ${typeof value}`;
}
