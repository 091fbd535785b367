// Makes a record's metadata, communities and shares fit another server, and says what that costs.
import { option } from "../advice.js";
import type { Details } from "../batch/mirror/details.js";
import { portableBody } from "../batch/mirror/portable.js";
import { checkVocabularies } from "../endpoints/check-vocabularies.js";
import { getCommunity } from "../endpoints/communities.js";
import { resolveGrantee } from "../endpoints/grants.js";
import { isAboutInput } from "../in-parallel.js";
import type { RecordData } from "../metadata/record-data.js";
import { termUses } from "../metadata/term-uses.js";
import { isObject, valueAt } from "../metadata/values/objects.js";
import { communityRefusal } from "../rules/community.js";
import { communityOf } from "../rules/record-details.js";
import { communitiesOf } from "../rules/record-values.js";
import { statusOf } from "../rules/status.js";
import type { Session } from "../session.js";
import type { RecordBody } from "../wire/metadata.js";
import type { RepoRecord } from "../wire/record.js";
import type { Original } from "./originals.js";
import type { CopyOptions } from "./types.js";

type Term = Record<string, unknown>;

const only = (term: Term, ...keys: string[]): Term =>
  Object.fromEntries(keys.filter((key) => term[key]).map((key) => [key, term[key]]));
const inEnglish = (texts: unknown) => (isObject(texts) ? { en: texts.en ?? Object.values(texts)[0] } : undefined);
const asOther = () => ({ id: "other" });

/** For each vocabulary that has a way round a missing term, what takes its place. It is made of what the first server showed. */
const STAND_INS: Record<string, (shown: Term) => Term> = {
  licenses: ({ id, title, props }) =>
    only({ title: inEnglish(title) ?? { en: id }, link: valueAt(props, "url") }, "title", "link"),
  awards: (shown) => only({ ...shown, title: inEnglish(shown.title) }, "number", "title", "identifiers"),
  funders: (shown) => only(shown, "name"),
  affiliations: (shown) => only(shown, "name"),
  subjects: (shown) => only(shown, "subject"),
  descriptiontypes: asOther,
  datetypes: asOther,
  titletypes: asOther,
  contributorsroles: asOther,
  creatorsroles: asOther,
};

/** What a copy names as the same work. It is also how a machine with no memory finds that copy. */
export function pointerTo({ record, server }: Original): { scheme: string; identifier: string } | undefined {
  const { doi } = record.pids;
  if (!record.is_published) return undefined;
  if (doi?.identifier && doi.provider !== "external") return { scheme: "doi", identifier: doi.identifier };
  return { scheme: "url", identifier: `${server}/records/${record.id}` };
}

export const SAME_WORK = "isidenticalto";

/** Zenodo's own subjects become keywords, as those of a `.zenodo.json` do. Its other legacy fields have no place elsewhere. */
function convertLegacyFields({ metadata, custom_fields: fields = {} }: RecordBody, notCarried: string[]): void {
  for (const name of Object.keys(fields).filter((each) => each.startsWith("legacy:"))) {
    const terms =
      name === "legacy:subjects" ? [fields[name]].flat().flatMap((entry) => valueAt(entry, "term") ?? []) : [];
    if (terms.length > 0)
      metadata.subjects = [...(metadata.subjects ?? []), ...terms.map((term) => ({ subject: String(term) }))];
    notCarried.push(terms.length > 0 ? `The field ${name} became keywords.` : `The field ${name} is Zenodo's own.`);
    delete fields[name];
  }
}

export async function bodyFor(
  target: Session,
  original: Original,
  options: CopyOptions,
  notCarried: string[],
): Promise<RecordBody> {
  const body = structuredClone(portableBody(original.record));
  const refused = new Set(
    (await checkVocabularies(target, body, { signal: options.signal })).map(({ field }) => field),
  );
  for (const { vocabulary, id, field, term } of termUses(body, target.profile).filter((use) =>
    refused.has(use.field),
  )) {
    const shown = valueAt(original.record, field);
    const standIn = STAND_INS[vocabulary]?.(isObject(shown) ? shown : term) ?? {};
    if (Object.keys(standIn).length === 0) continue;
    for (const key of Object.keys(term)) delete term[key];
    Object.assign(term, standIn);
    notCarried.push(
      `The target lacks the term "${id}" of ${field}, so that became ${standIn.id ? `"${standIn.id}"` : "free text"}.`,
    );
  }
  if (!target.profile.legacyTerms) convertLegacyFields(body, notCarried);
  const pointer = pointerTo(original);
  const related = body.metadata.related_identifiers ?? [];
  if (pointer) body.metadata.related_identifiers = [...related, { ...pointer, relation_type: { id: SAME_WORK } }];
  return body;
}

/** The reason why the target cannot give what `ask` asks for, if there is one. */
function obstacleTo(ask: () => Promise<string | undefined>): Promise<string | undefined> {
  return ask().catch((error) => (isAboutInput(error) ? error.message : Promise.reject(error)));
}

/** The slugs of the communities that the copy goes to. A draft that was declined goes to none. */
export async function communitiesFor(target: Session, record: RepoRecord, options: CopyOptions, notCarried: string[]) {
  const isWaiting = ["draft_with_review", "in_review"].includes(statusOf(record));
  const chosen = isWaiting ? communityOf(record) : undefined;
  const slugs = chosen ? [chosen.slug ?? chosen.id] : communitiesOf(record).map(({ slug }) => slug);
  const found: string[] = [];
  for (const slug of slugs) {
    const refusal = async () =>
      communityRefusal(await getCommunity(target, slug, options), { access: record.access })?.reason;
    const obstacle = options.communities ? await obstacleTo(refusal) : `Add ${option("communities")} to carry it.`;
    if (obstacle) notCarried.push(`The community ${slug} is left out. ${obstacle}`);
    else found.push(slug);
  }
  return found;
}

export async function sharesFor(
  target: Session,
  { share, links }: Details,
  options: CopyOptions & { user: string },
  notCarried: string[],
) {
  const carried: Required<Omit<NonNullable<RecordData["share"]>, "links">> = { people: {}, groups: {} };
  for (const kind of ["people", "groups"] as const) {
    for (const [name, level] of Object.entries(share[kind])) {
      const find = async () => {
        // An id stands for someone else on every server.
        if (/^\d+$/.test(name)) return "Their user name is not known.";
        const { type, id } = await resolveGrantee(
          target,
          kind === "people" ? { person: name } : { group: name },
          [],
          options,
        );
        return type === "person" && id === options.user ? "They own the copy." : undefined;
      };
      const obstacle = options.shares ? await obstacleTo(find) : `Add ${option("shares")} to carry it.`;
      if (obstacle) notCarried.push(`The share with ${name} is left out. ${obstacle}`);
      else carried[kind][name] = level;
    }
  }
  if (links > 0) notCarried.push("Secret links cannot be carried.");
  return Object.keys({ ...carried.people, ...carried.groups }).length > 0 ? carried : undefined;
}
