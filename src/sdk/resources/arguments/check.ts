import { type Kind, object, optional } from "./kinds.js";
import { checkOptions, wrongKind } from "./options.js";

/** The last argument of a call: an object whose values are checked by their names. */
export const options: Kind = optional(object);
export const requiredOptions: Kind = { ...object };

/** The options of a call that writes. `takes` is never called: it lets the compiler compare the names with the type's. */
interface StrictOptions<Name> extends Kind {
  names?: readonly string[];
  takes?: (name: Name) => Name;
}

/** Options among which an unknown name is refused, because a misspelt `dryRun` must not let the call go ahead. */
export function only<const Name extends string = never>(
  base: Kind,
  ...names: Name[]
): StrictOptions<NoInfer<Name> | "signal"> {
  return { ...base, names: [...names, "signal"] };
}

type ServerCall = (...given: never[]) => Promise<unknown> | AsyncIterable<unknown>;

/** The kinds of each method's arguments. The compiler asks for a row for every method. */
export type Signatures<Resource> = {
  [Name in keyof Resource as Resource[Name] extends ServerCall ? Name : never]: readonly [
    ...Kind[],
    StrictOptions<OptionNames<Resource[Name]>>,
  ];
};

type OptionNames<Call> = Call extends (...given: infer Given) => unknown
  ? Required<Given> extends [...unknown[], infer Options]
    ? keyof Options
    : never
  : never;

const POSITIONS = ["first", "second", "third", "fourth"];

export function checkArguments(
  call: string,
  kinds: readonly (Kind & { names?: readonly string[] })[],
  given: readonly unknown[],
): void {
  for (const [position, kind] of kinds.entries()) {
    const value = given[position];
    if (!kind.accepts(value)) throw wrongKind(`The ${POSITIONS[position]} argument of \`${call}\``, kind, value);
    const isOptions = kind === options || kind === requiredOptions || kind.names !== undefined;
    if (isOptions && value) checkOptions(call, value, kind.names);
  }
}

/** What a call with wrong arguments returns. It throws whether it is awaited or looped over with `for await`. */
function failedCall(error: unknown) {
  const failure = Promise.reject(error);
  const next = () => failure;
  return Object.assign(failure, { next, [Symbol.asyncIterator]: () => ({ next }) });
}

/**
 * Makes each method of `resource` check its arguments first. A JavaScript program has no compiler to do that, and a
 * wrong value would otherwise fail somewhere deep inside, perhaps after a write.
 */
export function checkCalls<Resource extends object>(
  prefix: string,
  resource: Resource,
  signatures: Signatures<Resource>,
): void {
  for (const [name, kinds] of Object.entries<readonly Kind[]>(signatures)) {
    const prototype: Record<string, (...given: unknown[]) => unknown> = Object.getPrototypeOf(resource);
    const checked = (...given: unknown[]) => {
      try {
        checkArguments(prefix + name, kinds, given);
      } catch (error) {
        return failedCall(error);
      }
      return prototype[name]?.apply(resource, given);
    };
    Object.defineProperty(resource, name, { value: checked, writable: true, configurable: true });
  }
}
