// Renders docs/errors.md from the registry of error codes. `npm run docs` writes the page, and a test holds it to this.

const HEADINGS = {
  InputError: "bad usage or input",
  AuthError: "the token or a permission",
  NotFoundError: "not found",
  StateError: "the record's state, or this server, forbids it",
  NetworkError: "the network or the server; run it again to continue",
  ChecksumError: "the server holds something other than what was sent",
  AbortedError: "interrupted",
  RepoError: "unexpected",
};

const INTRODUCTION = `<!-- Generated from src/sdk/codes by \`npm run docs\`. -->
# Error codes

When something fails, \`repo\` says what went wrong and what to do next. A script should go by the exit code or by the error's
\`code\`, because those stay the same between releases and the wording may not.

\`\`\`console
$ repo ls --json
{
  "error": {
    "code": "no_server",
    "message": "No server is named.",
    "hint": "Give --url, --profile zenodo or --practice, or run \`repo login\` once."
  }
}
\`\`\`

In the SDK, \`error.code\` has the type \`ErrorCode\`, and each section below is one class of error. A word in capitals stands
for a value that the message fills in.`;

function section(className, exitCode, codes) {
  const rows = Object.entries(codes)
    .sort(([first], [second]) => (first < second ? -1 : 1))
    .map(
      ([code, meaning]) => `| \`${code}\` | ${meaning.replace(/\{\{(\w+)\}\}/g, (_, name) => name.toUpperCase())} |`,
    );
  const table = ["| Code | Meaning |", "| --- | --- |", ...rows].join("\n");
  return `## Exit code ${exitCode}: ${HEADINGS[className]}\n\nThe SDK's class is \`${className}\`.\n\n${table}`;
}

/** `exitCodeOf` gives the exit code for the name of an error class. */
export function errorsPage(registry, exitCodeOf) {
  const classes = Object.keys(registry).sort((first, second) => exitCodeOf(first) - exitCodeOf(second));
  const sections = classes.map((name) => section(name, exitCodeOf(name), registry[name]));
  return `${[INTRODUCTION, ...sections].join("\n\n")}\n`;
}
