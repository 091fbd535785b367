import path from "node:path";
import { readTextFile } from "../read/text-file.js";
import { listOf } from "../read/tree.js";
import { isObject } from "../values/objects.js";
import { stockTermId } from "../values/terms.js";
import { filesNamed } from "./files-named.js";
import type { Manifest, ManifestAuthor } from "./manifest.js";
import { readRDescription } from "./r-description.js";

type Table = Record<string, unknown>;

const textOf = (value: unknown) => (typeof value === "string" && value.trim()) || undefined;
const tableOf = (value: unknown): Table => (isObject(value) ? value : {});

/** Authors are tables with a `name`, or texts such as `Ada Example <ada@example.org> (https://example.org)`. */
function authorsOf(value: unknown): ManifestAuthor[] {
  return listOf(value).flatMap((author) => {
    const name = textOf(textOf(tableOf(author).name ?? author)?.split(/[<(]/)[0]);
    return name ? [{ name }] : [];
  });
}

/** The ids in an SPDX expression such as `MIT OR Apache-2.0`. A pointer to a licence file declares nothing. */
function licencesOf(value: unknown): string[] | undefined {
  const expressions = listOf(value).flatMap((item) => textOf(tableOf(item).text ?? tableOf(item).type ?? item) ?? []);
  if (expressions.length === 0) return undefined;
  const names = expressions.flatMap((expression) =>
    expression.replace(/[()]/g, "").split(/ (?:OR|AND) |(?<!:\/?)\/(?=[A-Z])/),
  );
  const ids = names.map((name) => stockTermId("licenses", name.trim().replace(/ licen[sc]e$/i, "")));
  return ids.every((id) => id !== undefined) ? ids : [];
}

/** Most manifests use the same few keys. */
function fromTable(table: Table): Omit<Manifest, "file"> {
  const version = textOf(table.version);
  // A version of 0.0.0 stands in for one that a release tool fills in.
  const isRealVersion = /^v?\d/.test(version ?? "") && !version?.startsWith("0.0.0");
  return {
    title: textOf(table.name),
    version: isRealVersion ? version : undefined,
    description: textOf(table.description),
    authors: authorsOf(table.authors ?? table.author),
    keywords: listOf(table.keywords).flatMap((keyword) => textOf(keyword) ?? []),
    licences: licencesOf(table.license),
  };
}

async function parseToml(text: string): Promise<Table> {
  return (await import("smol-toml")).parse(text);
}

/** The `[metadata]` section of Python's `setup.cfg`, without the values that it takes from other files. */
function setupMetadata(text: string): Table {
  const section = text.split(/^\[/m).find((part) => part.startsWith("metadata]")) ?? "";
  const pairs = [...section.matchAll(/^(name|version|description|author|license) *= *(?!file:|attr:)(\S.*)$/gm)];
  const table = Object.fromEntries(pairs.map(([, key, value]) => [key, value]));
  return { ...table, author: table.author?.split(/, | and /) };
}

const READERS: Record<string, (text: string) => Promise<Omit<Manifest, "file">>> = {
  DESCRIPTION: async (text) => readRDescription(text),
  "pyproject.toml": async (text) => {
    const { project, tool } = await parseToml(text);
    return fromTable({ ...tableOf(tableOf(tool).poetry), ...tableOf(project) });
  },
  "setup.cfg": async (text) => fromTable(setupMetadata(text)),
  "Project.toml": async (text) => fromTable(await parseToml(text)),
  "Cargo.toml": async (text) => fromTable(tableOf((await parseToml(text)).package)),
  "package.json": async (text) => fromTable(tableOf(JSON.parse(text))),
  "composer.json": async (text) => fromTable(tableOf(JSON.parse(text))),
};

/**
 * The manifests of R, Python, Julia, Rust, JavaScript and PHP packages in `dir`, in that order. One that cannot be
 * read is passed over, since it only serves to fill gaps.
 */
export async function readManifests(dir: string): Promise<Manifest[]> {
  const manifests: Manifest[] = [];
  for (const file of await filesNamed(dir, Object.keys(READERS))) {
    const read = READERS[path.basename(file)];
    const content = await readTextFile(file)
      .then(({ text }) => read?.(text.replace(/\r\n?/g, "\n")))
      .catch(() => undefined);
    if (content) manifests.push({ file, ...content });
  }
  return manifests;
}
