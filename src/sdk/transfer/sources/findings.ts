// Every byte of a file can arrive, and the file can still be the wrong thing to publish.

import path from "node:path";
import { option } from "../../advice.js";
import { InputError, type Problem } from "../../errors.js";
import type { Session } from "../../session.js";
import { count, listSome } from "../../text.js";
import { findSecret, ownTokens } from "./secrets.js";

/** Larger files are not read, so that the check costs next to nothing beside the upload. */
export const MAX_INSPECTED_BYTES = 10_000_000;

/** Of one kind, so many findings are listed. */
const MAX_LISTED = 20;

/** Something that the user has to decide about before any file is sent. */
export interface Finding {
  kind: keyof typeof WORDINGS;
  /** The file's path, as the user would name it. */
  file: string;
  line?: number;
  /** What was found. It is never the secret itself. */
  detail?: string;
  /** The tag or commit whose archive holds the file, if it is not one on disk. */
  revision?: string;
}

const allow = ({ file }: Finding) => `add the line !${path.basename(file)} to .repoignore`;
const leaveOut = ({ revision }: Finding) =>
  revision ? "leave it out of a new tag with export-ignore in .gitattributes" : "leave it out in .repoignore";
const onTag = ({ revision = "HEAD" }: Finding) => (revision === "HEAD" ? "" : `check out ${revision} and `);

const WORDINGS = {
  secret: (finding: Finding) =>
    `This holds ${finding.detail}. Remove that, or ${leaveOut(finding)}. If it is meant to be public, ${allow(finding)}.`,
  secret_name: (finding: Finding) =>
    `A file of this name often holds secrets. Either ${leaveOut(finding)}, or ${allow(finding)} if it is meant to be public.`,
  lfs_pointer: (finding: Finding) => {
    const command = finding.revision ? `git lfs fetch origin ${finding.revision}` : "git lfs pull";
    return `This is a Git LFS pointer, and not the data. Fetch the data with \`${command}\` in its repository. If the pointer is meant, ${allow(finding)}.`;
  },
  annex_pointer: (finding: Finding) =>
    `This is a git-annex pointer, and not the data. Deposit the folder after \`git annex get\`, or ${leaveOut(finding)}.`,
  hidden_rows: (finding: Finding) =>
    `This workbook has hidden rows, which anyone can show again: ${finding.detail}. Delete or show them. If they are meant to be public, ${allow(finding)}.`,
  empty_submodule: (finding: Finding) =>
    `The files of this git submodule are not here. To fetch them, ${onTag(finding)}run \`git submodule update --init --recursive\`. Or ${leaveOut(finding)}.`,
  broken_link: (finding: Finding) =>
    finding.revision
      ? `This link leads to nothing in the archive. Mend it, or ${leaveOut(finding)}. If it is meant, ${allow(finding)}.`
      : `This link leads nowhere. Mend it, or ${leaveOut(finding)}.`,
  outside_link: (finding: Finding) =>
    `This link leads out of the folder. Put a copy in its place, or ${leaveOut(finding)}.`,
  git_ignored: (finding: Finding) =>
    `Git ignores this, so it may be data that belongs here or something private. Either ${leaveOut(finding)}, or ${allow(finding)} to take it.`,
  not_mirrored: ({ file }: Finding) =>
    `The mirrored record does not have this file, so it may have been withdrawn. Remove it, or allow it with the pattern !${path.basename(file)}.`,
  missing_from_mirror: () => "The mirrored record has this file, but the mirror lacks it. Run the mirror again.",
  git_failed: ({ detail }: Finding) => `Git cannot tell which files it ignores here: ${detail}`,
};

const LFS_POINTER =
  /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\r?\nsize (\d+)\s*$/;
const ANNEX_POINTER = /^\/annex\/objects\/\S+\s*$/;

/** Returns a function that looks at one file's content. */
export function contentInspector(session: Session) {
  const tokens = ownTokens(session);
  return async (file: string, content: Buffer): Promise<Finding | undefined> => {
    if (/\.xls[xm]$/i.test(file)) {
      const rows = (await import("./hidden-rows.js")).hiddenRowsOfWorkbook(content);
      if (rows.length > 0) return { kind: "hidden_rows", file, detail: listSome(rows.map(String)) };
    }
    // PowerShell writes UTF-16. In every other usual encoding, the characters of a secret are single bytes.
    const text = content.toString(content[0] === 0xff && content[1] === 0xfe ? "utf16le" : "latin1");
    if (LFS_POINTER.test(text)) return { kind: "lfs_pointer", file };
    if (ANNEX_POINTER.test(text)) return { kind: "annex_pointer", file };
    const secret = findSecret(text, tokens);
    return secret && { kind: "secret", file, line: secret.line, detail: secret.name };
  };
}

/** Throws one error that names all findings, each with the way on. */
export function assertNoFindings(findings: readonly Finding[]): void {
  if (findings.length === 0) return;
  const listed = new Map<Finding["kind"], number>();
  const problems = findings.flatMap((finding): Problem[] => {
    const { kind, file, line } = finding;
    const earlier = listed.get(kind) ?? 0;
    listed.set(kind, earlier + 1);
    const message = WORDINGS[kind](finding);
    return earlier < MAX_LISTED ? [{ field: "", message, severity: "error", code: kind, file, line }] : [];
  });
  const names = listSome(findings.map(({ file }) => file));
  const choices = [
    listed.has("outside_link") && `${option("followLinks")} takes what the links lead to.`,
    (listed.has("git_ignored") || listed.has("git_failed")) &&
      `${option("gitIgnored", "include")} or ${option("gitIgnored", "exclude")} answers for all that git ignores.`,
  ];
  const message = `${count(findings.length, "file needs", "files need")} a decision, so nothing was sent: ${names}.`;
  throw new InputError("unfit_files", message, {
    problems,
    hint: [`${option("exclude")} takes the same lines as .repoignore.`, ...choices.filter(Boolean)].join(" "),
  });
}
