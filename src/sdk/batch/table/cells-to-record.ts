import { InputError } from "../../errors.js";
import { groupBy } from "../../group-by.js";
import { Findings } from "../../metadata/messages.js";
import { parseYaml } from "../../metadata/read/parse-yaml.js";
import { type Branch, isBranch, Leaf, placed, put, type Tree } from "../../metadata/read/tree.js";
import type { Place } from "../../metadata/types.js";
import type { Step } from "./header.js";

/** A cell that is not empty, with the steps of its heading that are still to be followed. */
export interface FilledCell {
  steps: readonly Step[];
  leaf: Leaf;
  /** Its lines, if it has several. */
  lines?: string[];
}

export type Complain = (place: Place, message: string) => void;

/** The parts that several entries may well have in common, so that one value can stand for all of them. */
const SHARED_PARTS = /^(affiliations?|role|relation|relation_type|type|resource_type|scheme|funder|lang|permission)$/;

/** The entries of a list in one cell. An entry that is left empty keeps its place. */
export function splitEntries(text: string): string[] {
  return text
    .replace(/[;；\s]+$/, "")
    .split(/[;；]\s*|\n\s*/)
    .map((entry) => entry.trim());
}

/** Turns a row's cells into what a record file with those keys would hold. Every value keeps its row and column. */
export function recordOf(cells: readonly FilledCell[], complain: Complain): Branch {
  const record: Branch = {};
  for (const [key, group] of groupBy(cells, ({ steps }) => steps[0]?.key ?? "")) {
    const isList = group.some(({ steps: [step] }) => step?.isList || step?.entry !== undefined);
    put(record, key, isList ? new ListBuilder(key, complain).build(group) : singleValue(key, group, complain));
  }
  return placed(record, cells[0]?.leaf.place);
}

const isWhole = ({ steps }: FilledCell) => steps.length === 1;
const stepIn = ({ steps, leaf }: FilledCell): FilledCell => ({ steps: steps.slice(1), leaf });

/** The value of a key that is not a list: one cell, or a map of the cells with longer headings. */
function singleValue(key: string, cells: readonly FilledCell[], complain: Complain): Tree {
  const whole = cells.find(isWhole);
  const parts = cells.filter((cell) => !isWhole(cell));
  if (!whole) return recordOf(parts.map(stepIn), complain);
  if (parts.length === 0 && whole.leaf.value === null) return whole.leaf;
  if (parts.length === 0) return key.includes(":") ? customValue(whole.leaf) : whole.leaf;
  const mainPart = whole.steps[0]?.mainPart;
  if (mainPart) return { [mainPart]: whole.leaf, ...recordOf(parts.map(stepIn), complain) };
  complain(whole.leaf.place, `This row has both "${key}" and columns for its parts. Use one or the other.`);
  return undefined;
}

/** A custom field that the profile does not describe is text, unless it is written in brackets. */
function customValue(leaf: Leaf): Tree {
  return inlineYaml(leaf) ?? leaf;
}

/** A cell such as `[tides, sea level]` or `{funder: …, award: …}`, as scripts and data frames write them. */
function inlineYaml({ text, place }: Leaf): Tree {
  if (!/^(\[.*\]|\{.*\})$/s.test(text)) return undefined;
  const atCell = (tree: Tree): Tree => {
    if (tree instanceof Leaf) return new Leaf(tree.value, place, tree.text);
    if (Array.isArray(tree)) return tree.map(atCell);
    return isBranch(tree) ? Object.fromEntries(Object.entries(tree).map(([key, item]) => [key, atCell(item)])) : tree;
  };
  try {
    return atCell(parseYaml(text, place.file ?? "", new Findings()));
  } catch (error) {
    // A reference such as `[1] Tides [online]` is text.
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** How many entries some columns with no number describe. Prose, and a part that is a list, have semicolons of their own. */
function entryCount(cells: readonly FilledCell[]): number {
  const hasOwnSemicolons = ({ steps }: FilledCell) =>
    steps[1]?.isList || /^(description|title)$/.test(steps.at(-1)?.key ?? "");
  const counted = cells.some(isWhole) ? cells.filter(isWhole) : cells.filter((cell) => !hasOwnSemicolons(cell));
  const lengths = counted.map(({ leaf }) => splitEntries(leaf.text).length);
  // Where each column leaves some entry out, as with given names and organisations, only the lines tell.
  const [first, second] = cells.some(isWhole) ? [] : counted;
  const linesAgree = second && counted.every(({ lines }) => lines && lines.length === first?.lines?.length);
  const lastFilledLine = linesAgree ? counted.map(({ lines = [] }) => lines.findLastIndex(Boolean) + 1) : [];
  return Math.max(1, ...lengths, ...lastFilledLine);
}

interface Entry {
  /** The entry as one text. */
  whole?: Leaf;
  parts: FilledCell[];
}

/** Gathers one list from its columns: `creators`, `creators.orcid`, `creators.2` and `creators.2.orcid`. */
class ListBuilder {
  readonly #entries = new Map<number, Entry>();

  constructor(
    private readonly key: string,
    private readonly complain: Complain,
  ) {}

  build(cells: readonly FilledCell[]): Tree {
    const [first] = cells;
    const asItIs = first && cells.length === 1 && this.#readAlone(first);
    if (asItIs) return asItIs;

    const numberOf = ({ steps }: FilledCell) => steps[0]?.entry;
    const firstNumber = cells.some((cell) => numberOf(cell) === 0) ? 0 : 1;
    const unnumbered = cells.filter((cell) => numberOf(cell) === undefined);
    this.#addSideBySide(unnumbered, firstNumber);
    for (const cell of cells) {
      const number = numberOf(cell);
      if (number !== undefined) this.#add(number, cell);
    }
    const inOrder = [...this.#entries].sort(([a], [b]) => a - b);
    const list = inOrder.map(([, entry]) => this.#finish(entry, first?.steps[0]?.mainPart));
    return placed(list, first?.leaf.place);
  }

  /** A list's only cell, where the record file's own reader knows best what it means. */
  #readAlone(cell: FilledCell): Tree {
    const { leaf, steps } = cell;
    if (!isWhole(cell) || steps[0]?.entry !== undefined) return undefined;
    if (leaf.value === null) return leaf;
    const mayHoldCommaList =
      /^(keywords|subjects|languages|license|rights)$/.test(this.key) && !/[;；\n]/.test(leaf.text);
    return inlineYaml(leaf) ?? (mayHoldCommaList ? leaf : undefined);
  }

  /** Columns with no number each list their values in the same order: the second ORCID is the second person's. */
  #addSideBySide(cells: readonly FilledCell[], firstNumber: number): void {
    const length = entryCount(cells);
    for (const cell of cells) {
      for (const [index, value] of this.#valuesOf(cell, length).entries()) {
        if (value) this.#add(firstNumber + index, { ...cell, leaf: cell.leaf.with(value) });
      }
    }
  }

  /** What one column gives for each entry of a list of this length. */
  #valuesOf(cell: FilledCell, length: number): string[] {
    const { text, place } = cell.leaf;
    if (length === 1 && !isWhole(cell)) return [text];
    // An empty line holds the place of an entry that has no such value.
    if (cell.lines?.length === length && !/[;；]/.test(text)) return cell.lines;
    const values = splitEntries(text);
    const leavesRestEmpty = /[;；]$/.test(text) && values.length < length;
    if (values.length === length || leavesRestEmpty) return values;
    if (values.length === 1 && SHARED_PARTS.test(cell.steps[1]?.key ?? "")) return Array(length).fill(text);
    const advice = 'Give one value for each entry, and keep the place of a missing one, as in "a; ; c".';
    this.complain(place, `This cell has ${values.length} for the ${length} entries of ${this.key}. ${advice}`);
    return [];
  }

  #add(number: number, cell: FilledCell): void {
    const entry = this.#entries.get(number) ?? { parts: [] };
    this.#entries.set(number, entry);
    const rest = JSON.stringify(cell.steps.slice(1));
    const isTaken = isWhole(cell) ? entry.whole : entry.parts.some(({ steps }) => JSON.stringify(steps) === rest);
    if (isTaken) this.#givenTwice(cell.leaf.place);
    else if (isWhole(cell)) entry.whole = cell.leaf;
    else entry.parts.push(stepIn(cell));
  }

  #finish({ whole, parts }: Entry, mainPart: string | undefined): Tree {
    const fromParts = recordOf(parts, this.complain);
    if (!whole) return fromParts;
    if (parts.length === 0) return whole;
    if (mainPart && !Object.hasOwn(fromParts, mainPart))
      return placed({ [mainPart]: whole, ...fromParts }, whole.place);
    this.#givenTwice(whole.place);
    return whole;
  }

  #givenTwice(place: Place): void {
    this.complain(place, `Another column of this row already gives this for the same entry of ${this.key}. Keep one.`);
  }
}
