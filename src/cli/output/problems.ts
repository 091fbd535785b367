import type { Problem } from "../../sdk/errors.js";
import { forCommandLine } from "../advice.js";

/** A problem as `--json` promises it. A note is a warning that also has `note: true`. */
export function problemJson(problem: Problem) {
  const { field, severity, note, file, line, column } = problem;
  return { field, message: forCommandLine(problem.message), severity, note, file, line, column };
}

/** A problem as compilers print them, so that editors and terminals link to the place. */
export function problemLine(problem: Problem): string {
  const { field, severity, note, file, line, column } = problem;
  const place = file === undefined ? "" : `${[file, line, column].filter((part) => part !== undefined).join(":")}: `;
  return `${place}${note ? "note" : severity}: ${field ? `${field}: ` : ""}${forCommandLine(problem.message)}`;
}

/** A problem as a GitHub Actions workflow command. */
export function problemAnnotation(problem: Problem): string {
  const { field, severity, note, file, line, column } = problem;
  const escaped = (text: string) => text.replace(/[%\r\n]/g, encodeURIComponent);
  const properties = Object.entries({ file, line, col: column, title: field || undefined })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${escaped(String(value)).replace(/[:,]/g, encodeURIComponent)}`);
  return `::${note ? "notice" : severity} ${properties.join(",")}::${escaped(forCommandLine(problem.message))}`;
}

/** A listener that prints what a community's rules have found. */
export function findingsTo(listener: { note(text: string): void }): (problems: Problem[]) => void {
  return (problems) => {
    for (const problem of problems) listener.note(problemLine(problem));
  };
}
