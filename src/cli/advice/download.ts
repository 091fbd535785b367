import type { AdviceTable } from "./table.js";

/** Advice about finding local files and downloading. Where other errors share a code, its params tell them apart. */
export const DOWNLOAD_ADVICE: AdviceTable = {
  unreadable: ({ path }) => (path ? "Check its permissions, or leave it out with --exclude." : undefined),
  left_out_secret: "To take one, put !NAME in .repoignore or in --exclude.",
  unfit_files: "--exclude takes the same lines as .repoignore.",
  no_files: ({ names }) =>
    names ? "It is empty, or all of it is left out: see .repoignore, --exclude and --skip-empty." : undefined,
  bad_key: ({ count }) =>
    count ? "Rename it, leave it out with --exclude, or pack its folder with --zip." : undefined,
  empty_files: "Leave them out with --skip-empty, or pack their folder with --zip.",
  too_many_pieces: "Give --split a larger size, such as 1GB.",
  key_needed: "Give it one: `repo files add RECORD URL --key NAME`.",
  other_server: ({ server }) => (server ? `Add --url ${server}.` : undefined),
  not_found: ({ missingRecord }) => {
    if (!missingRecord) return undefined;
    const start =
      missingRecord === "published record" ? "A draft has to be published first. Otherwise, check" : "Check";
    return `${start} the id and the server. \`repo ls\` lists your own records.`;
  },
  no_such_file: ({ id }) => (id ? `\`repo files ls ${id}\` lists what it has.` : undefined),
  several_files: ({ id }) => `Name one: \`repo cat ${id} KEY\`.`,
  no_such_member: "Add --members, in place of --member, to see what it has.",
  zip_member_address: "Print it with `repo cat ADDRESS > FILE`.",
  file_exists: ({ destination }) =>
    destination ? "Add --overwrite to replace it, or choose another folder." : undefined,
  unsafe_key: "Fetch that file with `repo cat RECORD KEY > NAME`, and leave it out here with --exclude.",
  unknown_doi:
    "Check its spelling. A DOI that is only reserved is known to its own server alone: add --url or --profile.",
  foreign_doi: "If a repository also holds a record with this DOI, name that server with --url or --profile.",
  same_server:
    "To start a second record from it there, use `repo mirror DIR --record ID` and `repo deposit DIR/ID --new`.",
  files_added: "Run it again to include what is new, or leave that out with --exclude.",
};
