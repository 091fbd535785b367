// A release is an input for the engine, made from a git tag.
import { existsSync } from "node:fs";
import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { depositInspected } from "../deposit/attempt.js";
import { type Intent, inspect } from "../deposit/inspect/intent.js";
import type { DepositOptions } from "../deposit/types.js";
import { InputError, type Problem, RepoError } from "../errors.js";
import { mayBeInRepository } from "../git.js";
import { tagDisagreement } from "../metadata/folder/git.js";
import { findRecordFiles, readRecord } from "../metadata/read.js";
import type { RecordSource } from "../metadata/types.js";
import type { Session, WritingSession } from "../session.js";
import { isInside } from "../transfer/download/paths.js";
import { assertNoFindings } from "../transfer/sources/findings.js";
import { parseRules } from "../transfer/sources/ignore-rules.js";
import { rulesIn } from "../transfer/sources/walk.js";
import { inspectArchive } from "./inspect-archive.js";
import { Snapshot } from "./snapshot.js";
import { tagFields } from "./tag-fields.js";
import { findTag, projectName, readTags, type Tag, topOfRepository } from "./tags.js";
import type { TagOptions } from "./types.js";

/** A DOI needs a publisher. Where the metadata names none, it is the server, as in the server's own form. */
export function assignmentsFor({ http }: Session, version: string, { set = [] }: DepositOptions): string[] {
  return [`version=${version}`, `publisher?=${new URL(http.url).hostname}`, ...set];
}

/** Local state knows all releases of a repository by that repository, since each has other files in another place. */
export function placeInRepository(intent: Intent, top: string): void {
  intent.places = { data: [path.join(top, ".git")], meta: [] };
}

export async function releaseTag(session: WritingSession, options: TagOptions) {
  const dir = await realpath(options.dir ?? ".");
  const needsGit = !options.checkedOut || options.archive !== false || mayBeInRepository(dir);
  const top = needsGit ? await topOfRepository(dir, options) : undefined;
  const scratch = await realpath(await mkdtemp(path.join(tmpdir(), "repo-release-")));
  try {
    return await new Release(session, options, { dir, top, scratch }).deposit();
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

class Release {
  /** The folder that has the tag's own files, unless those on disk are used. */
  #tagFiles: string | undefined;

  constructor(
    private readonly session: WritingSession,
    private readonly options: TagOptions,
    private readonly folders: { dir: string; top?: string; scratch: string },
  ) {}

  async deposit() {
    const { session, options } = this;
    const onPlan: TagOptions["onPlan"] = (plan) => options.onPlan?.({ ...plan, warnings: this.#placed(plan.warnings) });
    try {
      const intent = await this.#inspect();
      const result = await depositInspected(session, intent, { ...options, onPlan });
      return "problems" in result ? { ...result, problems: this.#placed(result.problems ?? []) } : result;
    } catch (error) {
      if (error instanceof RepoError) {
        error.message = this.#asInRepository(error.message);
        error.problems &&= this.#placed(error.problems);
      }
      throw error;
    }
  }

  async #inspect(): Promise<Intent> {
    const { session, options } = this;
    const { top } = this.folders;
    const { name: version, tag } = await this.#findTag();
    const archive = top === undefined ? undefined : await this.#takeSnapshot(top, version, tag);
    const paths = [archive?.file ?? [], options.paths ?? []].flat();
    if (paths.length === 0) throw new InputError("usage", "Without the archive, a release needs other files.");
    const meta = await this.#metaSources(version);
    const set = assignmentsFor(session, version, options);
    const intent = await inspect(session, { ...options, paths, meta, set, prune: options.prune ?? !options.keep });
    if (archive) intent.sources.archives.push({ key: path.basename(archive.file), members: archive.members });
    if (top !== undefined) placeInRepository(intent, top);
    if (top !== undefined && this.#tagFiles) intent.origin = intent.origin.replace(this.#tagFiles, () => top);

    const { profile } = session;
    intent.input.problems.push(...tagDisagreement(await readRecord(meta, { profile }), [version]));
    const ownMessage = tag?.message === version ? undefined : tag?.message;
    const keepsGivenDate =
      (await readRecord([], { set: options.set, profile })).patch.metadata?.publication_date !== undefined;
    const fromTag = { date: tag?.date, notes: options.notes?.trim() || ownMessage, keepsGivenDate };
    return { ...intent, completeInput: await tagFields(fromTag, profile) };
  }

  async #findTag(): Promise<{ name: string; tag?: Tag }> {
    const { tag: name, checkedOut, signal } = this.options;
    const { top, dir } = this.folders;
    if (!checkedOut || name === undefined) {
      const tag = await findTag(top ?? dir, name, { signal });
      return { name: tag.name, tag };
    }
    const tags = top === undefined ? [] : await readTags(top, { checkedOut, signal });
    return { name, tag: tags.find((tag) => tag.name === name) ?? (tags.length === 1 ? tags[0] : undefined) };
  }

  /** Lays out the tag's files and, unless it is not wanted, makes and inspects the archive. */
  async #takeSnapshot(top: string, version: string, tag: Tag | undefined) {
    const {
      checkedOut,
      archive = true,
      project = await projectName(top, this.options),
      exclude = [],
      signal,
    } = this.options;
    if (checkedOut && !archive) return undefined;
    const safe = (name: string) => name.replace(/[^\w.+-]+/g, "-").replace(/^\.*$/, "-");
    const snapshot = new Snapshot(top, path.join(this.folders.scratch, "files", safe(project)), { signal });
    await snapshot.open(checkedOut || !tag ? "HEAD" : tag.commit, { withFiles: !checkedOut });
    if (!checkedOut) this.#tagFiles = snapshot.dir;
    if (!archive) return undefined;

    const name = safe(this.options.archiveName ?? `${project}-${version}`);
    const file = path.join(this.folders.scratch, `${name}.zip`);
    await snapshot.archive(file, name);
    // A tag cannot be given a `.repoignore` afterwards, so the one on disk counts too.
    const rules = [parseRules("", exclude), ...rulesIn(top), ...rulesIn(snapshot.dir)];
    const revision = checkedOut ? "HEAD" : version;
    const { missingSubmodules } = snapshot;
    const { members, findings } = await inspectArchive(this.session, file, {
      revision,
      missingSubmodules,
      rules,
      signal,
    });
    assertNoFindings(findings);
    return { file, members };
  }

  /** Each file as the tag has it. One that the tag lacks, as early tags often do, is taken from the disk. */
  async #metaSources(version: string): Promise<RecordSource[]> {
    const { dir, top = dir } = this.folders;
    const inTag = (file: string) => {
      const real = path.resolve(file);
      const tagged = this.#tagFiles && isInside(top, real) && path.join(this.#tagFiles, path.relative(top, real));
      return tagged && existsSync(tagged) ? [tagged] : [];
    };
    const named = [this.options.meta ?? []].flat();
    if (named.length > 0)
      return named.map((source) => (typeof source === "string" ? (inTag(source)[0] ?? source) : source));

    const assets = [this.options.paths ?? []].flat().filter((each) => typeof each === "string");
    const onDisk = [
      ...(this.options.archive === false ? assets : []),
      ...[dir, top].map((each) => path.relative(".", each) || "."),
    ];
    const [file] = await findRecordFiles([...[dir, top].flatMap(inTag), ...onDisk]);
    if (file === undefined) return [];
    const whose =
      this.#tagFiles && (isInside(this.#tagFiles, file) ? ` in ${version}` : ` on disk, since ${version} has none`);
    const message = `Taking the metadata from ${this.#asInRepository(file)}${whose ?? ""}.`;
    this.session.notify({ code: "metadata_found", message });
    return [file];
  }

  /** The user knows a file by its place in the repository, and not by that of our copy. */
  #asInRepository(text: string): string {
    const { top = "." } = this.folders;
    const shown = path.relative(".", top);
    return this.#tagFiles ? text.replaceAll(this.#tagFiles + path.sep, () => shown && shown + path.sep) : text;
  }

  #placed(problems: readonly Problem[]): Problem[] {
    return problems.map(({ file, message, ...rest }) => ({
      ...rest,
      message: this.#asInRepository(message),
      ...(file !== undefined && { file: this.#asInRepository(file) }),
    }));
  }
}
