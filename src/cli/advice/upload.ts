import type { AdviceTable } from "./table.js";

type Params = Record<string, string | number>;

/** A size of two digits, as `--split` takes it: `1.5GB`. */
function sizeFlag(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(bytes) / 3), 4);
  return `${bytes / 1000 ** power}${["B", "kB", "MB", "GB", "TB"][power]}`;
}

function splitIt({ split, pieces, maxFiles }: Params): string | undefined {
  if (split === undefined) return undefined;
  const crowding = pieces ? ` That makes ${pieces} files and a record holds ${maxFiles}, so use several records.` : "";
  return `Add --split ${sizeFlag(Number(split))} to store it as pieces.${crowding}`;
}

function afterBreaks(params: Params): string | undefined {
  return params.split === undefined ? undefined : `One stream cannot resume. ${splitIt(params)}`;
}

function inProfile({ assumed }: Params, flag: string): string {
  const caveat = assumed ? "That limit is assumed, since servers do not report theirs. " : "";
  return `${caveat}If yours allows more, say so: \`repo profile set NAME ${flag}\`.`;
}

function overQuota(params: Params): string | undefined {
  const { id, gigabytes } = params;
  if (gigabytes === undefined) return undefined;
  const raise = `\`repo files quota ${id ?? "RECORD"} ${gigabytes}GB\``;
  const first = id ? "" : " Make the draft first, with a deposit of no files.";
  const ways = `Leave files out with --exclude, or raise the draft's quota where the server allows it, as Zenodo does: ${raise}.`;
  return `${ways}${first} ${inProfile(params, "--max-storage SIZE")}`;
}

/** Advice about uploading and verifying files. */
export const UPLOAD_ADVICE: AdviceTable = {
  cannot_resume: "With --split SIZE, a failure costs one piece.",
  connection_lost: afterBreaks,
  draft_gone: "`repo ls` shows what became of it. A deposit starts a new draft when it is run again.",
  file_exists: ({ keys }) => (keys ? "Add --replace to overwrite, or rename yours." : undefined),
  files_locked: ({ id = "RECORD" }) =>
    `Make a new version with \`repo version new ${id}\`. On Zenodo, \`repo files unlock ${id}\` works for 30 days after publishing.`,
  files_missing: ({ id }) =>
    `Upload what is missing again. To publish without it, accept that with \`repo files rm ${id} KEY\`.`,
  files_pending: ({ id }) =>
    id ? `Run the upload again to finish it, or remove it with \`repo files rm ${id} KEY\`.` : undefined,
  files_unverified: ({ id }) => (id ? `Run the upload again, or check it with \`repo verify ${id} PATH\`.` : undefined),
  garbled: afterBreaks,
  no_multipart: "Leave out `--transfer multipart`. --split SIZE stores a large file as pieces.",
  no_such_file: ({ id }) => (id ? `\`repo files ls ${id}\` lists what it has.` : undefined),
  over_quota: overQuota,
  quota_lower: "Give the new total, not the amount to add. --allow-lower sets it all the same.",
  rejected: ({ overQuota: id }) =>
    id ? `Its quota is lower than the one checked for. Try \`repo files quota ${id} SIZE\`, or send less.` : undefined,
  server_error: afterBreaks,
  stalled: afterBreaks,
  too_large: (params) => {
    const orInParts = params.transfer ? " Or leave out `--transfer single`, so that it goes in parts." : "";
    return params.split === undefined ? undefined : `${splitIt(params)}${orInParts}`;
  },
  too_many_files: (params) => `--zip packs a folder into one file. ${inProfile(params, "--max-files N")}`,
};
