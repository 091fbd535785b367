import { existsSync, statSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import path from "node:path";
import { useState } from "react";
import { useKeys, useScreenSize } from "../../frame/hooks.js";
import type { Ui } from "../../frame/ui.js";
import { showSize, t } from "../../i18n.js";
import { List } from "../../parts/list.js";
import { matching } from "../../parts/matching.js";
import { clipMiddle } from "../../parts/measure.js";
import { Dialog } from "../../parts/page.js";
import { Banner, Line } from "../../parts/text.js";
import { SearchBox } from "../../parts/typeahead.js";
import { useLoad, useWhenLoaded } from "../../parts/use-load.js";
import type { Questions } from "../../plain/questions.js";
import { errorText } from "../../wording.js";
import { expandHome, typedPaths } from "../model/typed-paths.js";

export interface Chosen {
  paths: string[];
  zip?: boolean;
}

interface Entry {
  label: string;
  /** A folder to go into, or a file to take. */
  path?: string;
  folder?: boolean;
  size?: number;
  /** What Enter gives, for a row that is no file. */
  chosen?: Chosen;
}

/** Sizes are looked up for this many entries, so that a huge folder on a slow disk opens at once. */
const MAX_SIZES = 300;

async function entriesOf(dir: string, filter: string): Promise<Entry[]> {
  const all = (await readdir(dir, { withFileTypes: true })).filter(
    ({ name }) => !name.startsWith(".") || filter.startsWith("."),
  );
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  all.sort((a, b) => Number(b.isDirectory()) - Number(a.isDirectory()) || compare(a.name, b.name));
  return Promise.all(
    matching(all, filter, ({ name }) => [name]).map(async (entry, at) => {
      const full = path.join(dir, entry.name);
      const stats = at < MAX_SIZES || entry.isSymbolicLink() ? await stat(full).catch(() => undefined) : undefined;
      const folder = (stats ?? entry).isDirectory();
      return {
        label: folder ? entry.name + path.sep : entry.name,
        path: full,
        folder,
        size: folder ? undefined : stats?.size,
      };
    }),
  );
}

/** What the typed text leads to, from `home`: several dropped paths, or a folder's entries that match its last part. */
async function listing(home: string, text: string): Promise<{ dir: string; entries: Entry[] }> {
  const resolve = (typed: string) => path.resolve(home, typed);
  const dropped = typedPaths(text, (typed) => existsSync(resolve(typed)));
  const found = dropped.length > 0 && dropped.every((typed) => existsSync(resolve(typed)));
  if (found && dropped.length > 1) {
    const paths = dropped.map(resolve);
    return { dir: home, entries: [{ label: t("editor:browser.these", { count: paths.length }), chosen: { paths } }] };
  }
  const typed = (found && dropped[0]) || expandHome(text);
  const endsInSeparator = typed.endsWith("/") || typed.endsWith(path.sep);
  // A bare name only filters, since it may be the start of a longer one.
  const isPath = typed !== path.basename(typed) || typed === "..";
  const namesFolder = endsInSeparator || (found && isPath && statSync(resolve(typed)).isDirectory());
  if (typed !== "" && !namesFolder) {
    const parent = resolve(path.dirname(typed));
    return { dir: parent, entries: await entriesOf(parent, path.basename(typed)) };
  }
  const dir = resolve(typed);
  const entries = await entriesOf(dir, "");
  // The first row only moves, so that a stray Enter never uploads a whole folder.
  const first =
    typed === ""
      ? { label: `..${path.sep}`, path: path.dirname(dir), folder: true }
      : { label: t("editor:browser.openFolder"), path: dir, folder: true };
  const all = [
    { label: t("editor:browser.folder"), chosen: { paths: [dir] } },
    { label: t("editor:browser.zip"), chosen: { paths: [dir], zip: true } },
  ];
  return { dir, entries: [first, ...all, ...entries] };
}

function Browser({ initial, close }: { initial: string; close(chosen?: Chosen): void }) {
  const width = Math.min(useScreenSize().width - 6, 96);
  const [home, setHome] = useState(process.cwd());
  const [text, setText] = useState(initial);
  const [index, setIndex] = useState(0);
  const [ticked, setTicked] = useState<string[]>([]);
  const found = useLoad(() => listing(home, text), [home, text]);
  const entries = found.value?.entries ?? [];
  const entry = entries[Math.min(index, entries.length - 1)];
  const type = (typed: string) => {
    setText(typed);
    setIndex(0);
  };
  const choose = useWhenLoaded(found.loading, () => {
    if (entry?.path && entry.folder) {
      setHome(entry.path);
      type("");
    } else if (entry) close(entry.chosen ?? { paths: [...new Set([...ticked, entry.path ?? ""])] });
  });
  const tick = useWhenLoaded(found.loading, () => {
    const file = entry?.path;
    if (!file || entry.folder) return;
    setTicked(ticked.includes(file) ? ticked.filter((other) => other !== file) : [...ticked, file]);
    if (!ticked.includes(file)) setIndex(index + 1);
  });
  const sendTicked = () => close({ paths: ticked });
  const isFile = entry?.path !== undefined && !entry.folder;
  const uploadLabel =
    ticked.length > 0 && isFile ? t("editor:browser.these", { count: ticked.length }) : t("editor:browser.upload");
  useKeys([
    {
      key: "enter",
      label: entry?.folder ? t("editor:browser.open") : uploadLabel,
      run: ticked.length > 0 && isFile ? sendTicked : choose,
    },
    { key: "tab", label: isFile ? t("frame.toggle") : undefined, run: tick },
  ]);
  const tickBox = ({ path: file = "", folder, chosen }: Entry) => {
    if (chosen) return " +  ";
    if (folder) return "    ";
    return ticked.includes(file) ? "[x] " : "[ ] ";
  };
  return (
    <Dialog title={t("editor:action.changeFiles")} onClose={close} width={100} height={30}>
      <Line look="strong">{clipMiddle(found.value?.dir ?? home, width)}</Line>
      <SearchBox value={text} onChange={type} placeholder={t("editor:browser.placeholder")} />
      {found.error !== undefined && <Banner tone="error">{errorText(found.error)}</Banner>}
      <List
        items={entries}
        columns={[
          {
            cell: (one) => tickBox(one) + one.label,
            keepEnd: true,
            width: "grow",
            look: ({ folder, chosen }) => (chosen ? "success" : folder ? "info" : undefined),
          },
          { cell: ({ size }) => (size === undefined ? "" : showSize(size)), align: "right", look: () => "muted" },
        ]}
        index={index}
        onIndex={setIndex}
        empty={found.loading || found.error ? "" : t("frame.noMatch")}
      />
    </Dialog>
  );
}

async function askForPaths(questions: Questions): Promise<Chosen | undefined> {
  const paths = typedPaths(await questions.line(t("editor:plain.paths"))).map((one) => path.resolve(one));
  const [first, second] = paths;
  if (first === undefined) return undefined;
  if (second !== undefined || !statSync(first, { throwIfNoEntry: false })?.isDirectory()) return { paths };
  return questions.choose<Chosen>(first, [
    { label: t("editor:browser.folder"), value: { paths } },
    { label: t("editor:browser.zip"), value: { paths, zip: true } },
  ]);
}

export function browseFiles(ui: Ui, typed: string): Promise<Chosen | undefined> {
  if (ui.plain) return askForPaths(ui.plain);
  // The box holds one line, so paths that were dropped one to a line are quoted instead.
  const quoted = () =>
    typedPaths(typed)
      .map((one) => `"${one}"`)
      .join(" ");
  return ui.dialog<Chosen>((close) => (
    <Browser initial={typed.trim().includes("\n") ? quoted() : typed.trim()} close={close} />
  ));
}
