/** `{{VERSION}}`, and the `${{ github.ref_name }}` of a workflow. */
const BRACES = /\$?\{\{ ?[A-Za-z_.][\w. -]{0,60}\}\}/;
/** The marks of shells and build tools. Inside a longer text they are more likely to be meant as they are. */
const WHOLE_VALUE = /^v?(?:\$\{[\w.-]+\}|\$\(\w+\)|\$[A-Z][A-Z_]+|@[A-Z][A-Z_]+@|%[A-Z][A-Z_]+%|\$Format:[^$]*\$)$/;

/** The first placeholder of a template that was left in a text. One in a Markdown code sample does not count. */
export function placeholderIn(text: string): string | undefined {
  if (WHOLE_VALUE.test(text)) return text;
  return text.includes("{{") ? BRACES.exec(text.replace(/`[^`]*`/g, ""))?.[0] : undefined;
}
