import type { AdviceTable } from "./table.js";

/** Advice about finding local files and downloading. Where other errors share a code, its params tell them apart. */
export const DOWNLOAD_ADVICE: AdviceTable = {
  unreadable: ({ path }) => (path ? "Check its permissions, or leave it out with --exclude." : undefined),
  left_out_secret: "To take one, put !NAME in .repoignore or in --exclude.",
  left_out_outside_link: "--follow-links takes them.",
  no_files: ({ names }) =>
    names ? "It is empty, or all of it is left out: see .repoignore, --exclude and --skip-empty." : undefined,
  bad_key: ({ count }) =>
    count ? "Rename it, leave it out with --exclude, or pack its folder with --zip." : undefined,
  empty_files: "Leave them out with --skip-empty, or pack their folder with --zip.",
  too_many_pieces: "Give --split a larger size, such as 1GB.",
  key_needed: "Give it one: `repo files add RECORD URL --key NAME`.",
  files_added: "Run it again to include what is new, or leave that out with --exclude.",
};
