import type { Problem } from "../../../sdk/errors.js";
import type { Store } from "../../frame/store.js";
import type { EditorContext } from "../context.js";
import { isWithin, joinPath, listAt, type Path } from "../model/paths.js";

/** A list that is being edited: one of the record's, or one inside an item's form. */
export interface EditedList {
  items: Pick<Store<readonly unknown[]>, "get" | "subscribe">;
  change(items: readonly unknown[]): void;
  /** What is wrong with one item, by paths from that item. */
  check(item: unknown): Problem[];
  /** The field of the record that would change, and to what, if the list held these items and its forms were saved. */
  asKept(items: readonly unknown[]): { path: Path; value: unknown };
}

/** The problems at or below `path`, with their fields counted from there. */
export function problemsBelow(problems: readonly Problem[], path: Path): Problem[] {
  const below = problems.filter(({ field }) => isWithin(field, path));
  return below.map((problem) => ({ ...problem, field: problem.field.slice(path.length + 1) }));
}

/** What the SDK's rules say of a record that has this value at `path`, and nothing else. */
export function checkAlone({ editor }: EditorContext, path: Path, value: unknown): Problem[] {
  const nested = path.split(".").reduceRight((inner, key) => ({ [key]: inner }), value);
  return problemsBelow(editor.validate({ metadata: {}, ...Object(nested) }), path);
}

/** React takes a new array for a change, so an empty list must always be the same one. */
const EMPTY: readonly unknown[] = [];

export function recordList(context: EditorContext, path: Path): EditedList {
  const { editor } = context;
  const get = () => (listAt(editor.work, path).length > 0 ? listAt(editor.work, path) : EMPTY);
  return {
    items: { get, subscribe: editor.store.subscribe },
    change: (items) => editor.set(path, items),
    check: (item) => problemsBelow(checkAlone(context, path, [item]), joinPath(0)),
    asKept: (value) => ({ path, value }),
  };
}
