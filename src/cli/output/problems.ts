import type { Problem } from "../../sdk/index.js";

/** A problem as `--json` promises it. */
export function problemJson({ field, message, severity, file, line, column }: Problem) {
  return { field, message, severity, file, line, column };
}

/** A problem as compilers print them, so that editors and terminals link to the place. */
export function problemLine({ field, message, severity, file, line, column }: Problem): string {
  const place = file === undefined ? "" : `${[file, line, column].filter((part) => part !== undefined).join(":")}: `;
  return `${place}${severity}: ${field ? `${field}: ` : ""}${message}`;
}

/** A problem as a GitHub Actions workflow command. */
export function problemAnnotation({ field, message, severity, file, line, column }: Problem): string {
  const data = (text: string) => text.replace(/[%\r\n]/g, encodeURIComponent);
  const properties = Object.entries({ file, line, col: column, title: field || undefined })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${data(String(value)).replace(/[:,]/g, encodeURIComponent)}`);
  return `::${severity} ${properties.join(",")}::${data(message)}`;
}
