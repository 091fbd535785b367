/** A single value. `text` also takes what YAML or JSON would read as a number, as it is spelt. */
export type Scalar =
  | { type: "text" | "number" | "boolean" }
  | { type: "string"; examples?: readonly string[] }
  | { type: "choice"; choices: readonly string[] };

/** What may stand at one place in a record file: any of a single value, a list and a map. */
export interface Shape {
  scalar?: Scalar;
  /** The shape of a list's entries. */
  list?: Shape;
  /** The keys of a map, and the shape of each. */
  keys?: Readonly<Record<string, Shape>>;
  /** The shape of the values of a map whose keys are the user's own. */
  anyKey?: Shape;
  /** The key that is meant where one text stands for the whole map. */
  mainKey?: string;
  /** Whether `null` may stand here, to clear the field. */
  clearable?: boolean;
  /** Whether this is something that the server adds to a record. It is accepted and then dropped. */
  ignored?: boolean;
  /** The name under which the JSON Schema defines the shape, where it is used in several places. */
  id?: string;
  help?: string;
}

export const TEXT: Shape = { scalar: { type: "text" } };
export const STRING: Shape = { scalar: { type: "string" } };
export const NUMBER: Shape = { scalar: { type: "number" } };
export const BOOLEAN: Shape = { scalar: { type: "boolean" } };
export const ANYTHING: Shape = {};
export const IGNORED: Shape = { ignored: true };
export const TRANSLATED: Shape = { ...TEXT, anyKey: TEXT };

export function choice(choices: readonly string[]): Shape {
  return { scalar: { type: "choice", choices } };
}

/** Any text. Editors offer the examples. */
export function offering(examples: readonly string[]): Shape {
  return { scalar: { type: "string", examples } };
}

/** A list, or one entry in its place. */
export function oneOrMany(entry: Shape): Shape {
  return { ...entry, id: undefined, help: undefined, list: entry };
}

export function takesMap({ keys, anyKey }: Shape): boolean {
  return keys !== undefined || anyKey !== undefined;
}

/** Whether a value here is passed through unchecked. */
export function takesAnything(shape: Shape): boolean {
  return !shape.scalar && !shape.list && !takesMap(shape);
}
