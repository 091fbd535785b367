import type { Findings } from "../messages.js";
import type { SettingsData } from "../record-data.js";
import { dateFault } from "../values/dates.js";
import { normalIdentifier } from "../values/identifiers.js";
import { squash } from "../values/nearest.js";
import type { Shaped } from "./shape.js";
import { type Branch, isBranch, isNull, Leaf, listOf, placed, placeOf, type Tree } from "./tree.js";
import { readDate } from "./values.js";

// Reads what a record file says about access, files, the DOI and sharing.

export type Settings = Shaped<SettingsData>;

/** Sets a field that both the short form and the server's can name. Naming it in both is an error. */
export function setOnce(section: Branch, field: string, value: Tree, findings: Findings): void {
  const key = field.slice(field.indexOf(".") + 1);
  if (value === undefined) return;
  if (section[key] !== undefined) findings.error(field, "same_field", { key, other: field }, placeOf(value));
  section[key] = value;
}

export function unlessEmpty(section: Branch): Branch | undefined {
  return Object.values(section).some((value) => value !== undefined) ? section : undefined;
}

function readEmbargo(given: Settings["embargo"]): Tree {
  if (given === undefined || isNull(given)) return given;
  if (given instanceof Leaf) return { active: true, until: readDate(given) };
  const { active, until, reason } = given;
  // This is how the server says that a record has no embargo.
  if (active?.value === false && !until?.text) return active.with(null);
  return placed({ active: active && !isNull(active) ? active : true, until: readDate(until), reason }, placeOf(given));
}

export function readAccess(file: Settings, findings: Findings): Branch | undefined {
  const given =
    file.access instanceof Leaf ? { record: file.access, files: file.access, embargo: undefined } : file.access;
  const access: Branch = { record: given?.record, files: given?.files, embargo: readEmbargo(given?.embargo) };
  setOnce(access, "access.embargo", readEmbargo(file.embargo), findings);
  return unlessEmpty(placed(access, placeOf(file.access)));
}

export function readFiles({ files, metadata_only, default_preview }: Settings, findings: Findings): Branch | undefined {
  const section: Branch = { ...files, order: files?.order?.length ? files.order : undefined };
  setOnce(section, "files.enabled", metadata_only?.with(!metadata_only.value), findings);
  setOnce(section, "files.default_preview", default_preview, findings);
  return unlessEmpty(section);
}

/** The choice that a word such as `managed` or `none` stands for. */
function doiChoice(typed: Leaf): Leaf | undefined {
  const word = squash(typed.text);
  if (/^(notneeded|none|no|false)$/.test(word)) return typed.with("not-needed");
  return /^(managed|reserve|yes|true)$/.test(word) ? typed.with("managed") : undefined;
}

/** A DOI of one's own goes into `pids`. The choice to reserve one, or to do without, goes into `doi`. */
export function readDoi(file: Settings, findings: Findings): { pids?: Branch; doi?: Tree } {
  const pid = file.pids?.doi;
  if (pid && file.doi) findings.error("pids.doi", "same_field", { key: "doi", other: "pids.doi" }, file.doi.place);
  const provider = isBranch(pid) ? pid.provider : undefined;
  // A DOI that a server minted belongs to the record that the file was copied from, so it is not taken over.
  if (!file.doi && provider && provider.text !== "external") return { doi: doiChoice(provider) };
  const typed = file.doi ?? (pid instanceof Leaf ? pid : pid?.identifier);
  if (!typed) return {};
  if (isNull(typed)) return { pids: { doi: typed } };
  const choice = doiChoice(typed);
  if (choice) return { doi: choice };
  const identifier = typed.with(normalIdentifier("doi", typed.text));
  return { pids: { doi: { provider: "external", identifier } }, doi: null };
}

function readExpiry(typed: Leaf | undefined, field: string, findings: Findings): Leaf | undefined {
  if (!typed || /^never$/i.test(typed.text)) return undefined;
  const [, days] = /^([1-9]\d{0,3}) ?d(?:ays?)?$/i.exec(typed.text) ?? [];
  if (days) return typed.with(`${days}d`);
  const day = readDate(typed);
  const fault = dateFault(day?.text ?? "", { day: true });
  findings.fault(field, fault?.code === "day_required" ? { ...fault, code: "expiry_invalid" } : fault, typed.place);
  return day;
}

export function readShare({ share }: Settings, findings: Findings): Tree {
  if (!share) return undefined;
  const unreadable = new Set(findings.problems.map(({ field }) => field));
  const names = new Set<string>();
  const links = listOf(share.links).map((link, i) => {
    const field = `share.links.${i}`;
    for (const name of ["name", "permission"] as const) {
      const isMissing = !link[name] && !unreadable.has(`${field}.${name}`);
      if (isMissing) findings.error(`${field}.${name}`, "required", { name }, placeOf(link));
    }
    const { name } = link;
    if (name && names.has(name.text)) findings.error(`${field}.name`, "repeated", { value: name.text }, name.place);
    if (name) names.add(name.text);
    return { ...link, expires: readExpiry(link.expires, `${field}.expires`, findings) };
  });
  return placed({ ...share, links: share.links && links }, placeOf(share));
}
