import { readTextFile } from "../read/text-file.js";
import type { RecordData } from "../record-data.js";
import { htmlToText } from "../values/html.js";
import { markdownToHtml } from "../values/markdown.js";
import { filesNamed } from "./files-named.js";
import { GitRepository } from "./git.js";
import { folderLicence } from "./licence.js";
import { readManifests } from "./manifests.js";
import { creatorOf } from "./neighbours.js";

/** A README's first heading, and its first paragraph of prose. */
async function fromReadme(file: string): Promise<RecordData> {
  const { text } = await readTextFile(file);
  const { lexer } = await import("marked");
  const badges = /\[?!\[[^\]]*\](?:\([^)]*\)|\[[^\]]*\])(?:\](?:\([^)]*\)|\[[^\]]*\]))?|<img[^>]*>|\|[\w -]+\|/g;
  const tokens = lexer(
    text
      .slice(0, 20_000)
      .replace(/^---\r?\n.*?\n---\r?\n/s, "")
      .replace(/^[=#*]{3,}\r?\n(?=.+\n[=#*]{3,})/, ""),
  );
  const texts = (type: string) =>
    tokens.flatMap((token) =>
      token.type === type && "text" in token ? String(token.text).replace(badges, "").trim() || [] : [],
    );
  const [heading] = texts("heading");
  const title = heading && htmlToText(await markdownToHtml(heading));
  const description = texts("paragraph").find((paragraph) => !paragraph.startsWith(".. "));
  return { title: title && !/^readme$/i.test(title) ? title : undefined, description };
}

/** What the git repository around a folder says. */
async function fromGit(dir: string, signal: AbortSignal | undefined): Promise<RecordData> {
  const git = new GitRepository(dir, signal);
  if (!(await git.exists())) return {};
  const [name, tag, address] = await Promise.all([git.userName(), git.newestTag(), git.webAddress()]);
  return {
    version: tag?.replace(/^v(?=\d)/, ""),
    creators: name === undefined ? undefined : [creatorOf({ name })],
    related: address === undefined ? undefined : { relation: "issupplementto", id: address },
  };
}

/** What a folder's README, licence files and git repository say. */
export async function guessFromFolder(dir: string, signal: AbortSignal | undefined) {
  const [[readme], licence, git] = await Promise.all([
    filesNamed(dir, ["README.md", "README.markdown", "README.rst", "README.txt", "README"]),
    readManifests(dir).then((manifests) => folderLicence(dir, manifests)),
    fromGit(dir, signal),
  ]);
  const hasLicence = licence !== undefined && licence.ids.length > 0;
  const data: RecordData = {
    ...(readme && (await fromReadme(readme))),
    license: hasLicence ? licence.ids : undefined,
    ...git,
  };
  const notes =
    licence && !hasLicence
      ? [`The licence in ${licence.files.join(" and ")} is not one that is recognised. Add \`license:\` yourself.`]
      : [];
  const sources = [readme ?? [], hasLicence ? licence.files : [], Object.values(git).some(Boolean) ? "git" : []];
  return { data, notes, sources: sources.flat() };
}
