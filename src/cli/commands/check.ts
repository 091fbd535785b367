import { stat } from "node:fs/promises";
import { Option } from "commander";
import { type CheckResult, checkRecord, count, InputError, NetworkError, profileFor } from "../../sdk/index.js";
import type { Context } from "../context.js";
import { type MetaFlags, metaFlags, requiredMeta } from "../flags/meta.js";
import { problemJson } from "../output/problems.js";
import { type Define, examples } from "../program.js";

interface Flags extends MetaFlags {
  online?: boolean;
  offline?: boolean;
  strict?: boolean;
}

async function check(context: Context, paths: string[], flags: Flags): Promise<CheckResult> {
  const dirs: string[] = [];
  const files: string[] = [];
  for (const path of paths) ((await stat(path).catch(() => undefined))?.isDirectory() ? dirs : files).push(path);
  const { meta, set } = await requiredMeta(context, { ...flags, meta: [...files, ...(flags.meta ?? [])] }, dirs);
  // A server that is only the default, or only lends its profile, is not contacted.
  const online = flags.online || (!flags.offline && Boolean(context.options.url || context.options.practice));
  const session = online ? (await context.client()).session : undefined;
  const server = await context.server();
  try {
    return await checkRecord(meta, {
      set,
      session,
      profile: server && profileFor(server.url, server.profile),
      signal: context.signal,
    });
  } catch (error) {
    if (error instanceof NetworkError && !flags.online) {
      context.out.warn(`${error.message} The ids are checked against a stock server's instead.`);
      return check(context, [], { meta, set, offline: true });
    }
    // A file that cannot be parsed is a finding like any other.
    if (!(error instanceof InputError && error.problems)) throw error;
    return { valid: false, record: { metadata: {} }, problems: error.problems };
  }
}

export const define: Define = (command, context) => {
  metaFlags(command)
    .argument("[path...]", "metadata files, or a folder to look in (default: this one)")
    .option("--online", "also ask the server about every vocabulary id (default with --url and --practice)")
    .addOption(new Option("--offline", "make no request").conflicts("online"))
    .option("--strict", "fail on warnings too")
    .action(async (paths: string[], flags: Flags) => {
      const { record, problems, ...result } = await check(context, paths, flags);
      const valid = flags.strict ? problems.length === 0 : result.valid;
      const errors = problems.filter(({ severity }) => severity === "error").length;
      const warnings = problems.length - errors;
      const found = [errors > 0 && count(errors, "error"), warnings > 0 && count(warnings, "warning")].filter(Boolean);
      // Annotations are wanted beside the JSON too.
      if (!context.options.json || context.io.env.GITHUB_ACTIONS === "true") context.out.problems(problems);
      context.out.result(
        { valid, record, problems: problems.map(problemJson) },
        `The metadata is ${valid ? "valid" : "not valid"}${found.length > 0 ? `: ${found.join(" and ")}` : ""}.`,
      );
      if (!valid) context.exitCode = 2;
    });
  examples(
    command,
    "repo check",
    "repo check CITATION.cff --set version=2.1 --profile zenodo",
    "repo check --meta record.yaml --practice",
  );
};
