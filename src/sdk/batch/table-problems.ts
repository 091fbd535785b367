import { hasErrors, InputError, type Problem, type RepoError } from "../errors.js";
import { groupBy } from "../group-by.js";
import { count, listSome } from "../text.js";
import { columnLetter } from "./table/header.js";
import type { Table, TableRow } from "./table/types.js";

/** A mistake that more rows than this have in the same column is reported once. */
const MAX_REPEATS = 5;

/** The key that an error is about, and where the row gives it. */
export type Cause = Pick<Problem, "field" | "file" | "line" | "column">;

/** Gathers what is wrong in all rows, so that one run reports it all, by row and column. */
export class TableProblems {
  readonly #found: { row: TableRow; problem: Problem }[] = [];

  constructor(private readonly table: Table) {
    for (const row of table.rows) this.add(row, row.problems);
  }

  get hasErrors(): boolean {
    return hasErrors([...this.table.warnings, ...this.#found.map(({ problem }) => problem)]);
  }

  add(row: TableRow, problems: readonly Problem[]): void {
    for (const problem of problems) {
      // The reader places a missing field at the very start of the last file, which may be the one that all rows share.
      const isMissing =
        problem.file === undefined || (problem.line === 1 && problem.column === 1 && isRequired(problem));
      this.#found.push({ row, problem: isMissing ? { ...problem, ...this.#emptyCell(row, problem) } : problem });
    }
  }

  addMessage(row: TableRow, message: string): void {
    this.add(row, [{ field: "", message, severity: "error" }]);
  }

  /** Takes the error that a deposit of this row alone would have ended with. `cause` places one that lists no problems. */
  addError(row: TableRow, { code, message, hint, params, problems }: RepoError, cause: Cause): void {
    if (problems && hasErrors(problems)) {
      // A cell that could not be read is left out of the record, where it would be reported again as missing.
      const isUnread = ({ column }: Pick<Problem, "column">) => row.problems.some((own) => own.column === column);
      this.add(
        row,
        problems.filter((problem) => !(isRequired(problem) && isUnread(this.#emptyCell(row, problem)))),
      );
      return;
    }
    const text = hint ? `${message} ${hint}` : message;
    const details = { code, params };
    this.add(row, [{ message: text, severity: "error", ...details, ...cause }]);
  }

  /** Every problem, in the order of the table. */
  list(): Problem[] {
    const inOrder = this.#found.toSorted((a, b) => a.row.number - b.row.number);
    const groups = groupBy(inOrder, ({ row, problem: { file, line, column, message } }) =>
      JSON.stringify(file === row.place.file ? [column, message] : [file, line, column, message]),
    );
    const listed = [...groups.values()].flatMap((group) => {
      const [first] = group;
      if (!first) return [];
      const isShared = first.problem.file !== first.row.place.file;
      const together = isShared || group.length > MAX_REPEATS ? [group] : group.map((each) => [each]);
      return together.map((some) => ({ ...(some[0] ?? first), numbers: some.map(({ row }) => row.number) }));
    });
    const named = listed
      .sort((a, b) => a.row.number - b.row.number)
      .map(({ row, problem, numbers }) => this.#withRowAndColumn(row, problem, numbers));
    return [...this.table.warnings, ...named];
  }

  throwIfAny(): void {
    if (!this.hasErrors) return;
    const wrong = new Set(this.#found.flatMap(({ row, problem }) => (problem.severity === "error" ? row : [])));
    const extent = wrong.size > 0 ? `${wrong.size} of ${count(this.table.rows.length, "row")}` : "The table";
    throw new InputError("bad_rows", `${extent} cannot be deposited, so nothing was written.`, {
      problems: this.list(),
      hint: "Correct the table, and run it again.",
    });
  }

  /** Where a row lacks a value: in the column that is meant for it, if the table has one. */
  #emptyCell(row: TableRow, { field }: Problem): Pick<Problem, "file" | "line" | "column"> {
    const name = field.replace(/^metadata\./, "").split(".")[0] ?? "";
    const index = this.table.columnKeys?.findIndex((key) => key !== "" && (name === key || name.endsWith(`_${key}`)));
    return {
      column: undefined,
      line: undefined,
      ...row.place,
      ...(index !== undefined && index >= 0 && { column: index + 1 }),
    };
  }

  #withRowAndColumn(row: TableRow, problem: Problem, numbers: number[]): Problem {
    const distinct = [...new Set(numbers)].map(String);
    const isOwn = problem.file === row.place.file;
    if (!isOwn && distinct.length === this.table.rows.length) return problem;
    const rows = `${distinct.length === 1 ? "Row" : "Rows"} ${listSome(distinct)}`;
    const { headings } = this.table;
    const { column } = problem;
    const heading =
      isOwn && headings && column ? `, column ${JSON.stringify(headings[column - 1] || columnLetter(column))}` : "";
    const where = `${rows}${heading}: `;
    return { ...problem, message: where + problem.message, params: { ...problem.params, where } };
  }
}

function isRequired({ code }: Problem): boolean {
  return code?.endsWith("required") ?? false;
}
