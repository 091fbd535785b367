// A release's date and notes come from its tag. A version that is published already keeps those that it has, so that
// running an old tag again changes nothing.
import type { Intent } from "../deposit/inspect/intent.js";
import { readRecord } from "../metadata/read.js";
import type { Profile } from "../profile.js";
import type { Metadata } from "../wire/metadata.js";

/** The heading tells a release's notes from the other descriptions, which a new version inherits. */
const HEADING = "Release notes";

type Description = NonNullable<Metadata["additional_descriptions"]>[number];

const isReleaseNotes = ({ description }: Description) => description?.startsWith(`<p><strong>${HEADING}</strong></p>`);

export async function tagFields(
  tag: { date?: string; notes?: string; keepsGivenDate: boolean },
  profile: Profile,
): Promise<Intent["completeInput"]> {
  const entry = tag.notes && { description: `**${HEADING}**\n\n${tag.notes}`, type: "other" };
  const { patch } = await readRecord([{ additional_descriptions: entry ? [entry] : [] }], { profile });
  const newNotes = patch.metadata?.additional_descriptions ?? [];
  return (input, { published, current }) => {
    const { publication_date: givenDate, ...metadata } = input.patch.metadata ?? {};
    const tagDate = published ? undefined : (tag.date ?? givenDate);
    const date = tag.keepsGivenDate ? givenDate : tagDate;
    const held = (published ?? current)?.metadata.additional_descriptions ?? [];
    const named = metadata.additional_descriptions;
    const others = (named === undefined ? held : (named ?? [])).filter((each) => !isReleaseNotes(each));
    const descriptions = [...others, ...(published ? held.filter(isReleaseNotes) : newNotes)];
    const isAboutNotes = (named !== undefined || !published) && [...held, ...descriptions].some(isReleaseNotes);
    const fields = {
      ...metadata,
      ...(date !== undefined && { publication_date: date }),
      ...(isAboutNotes && { additional_descriptions: descriptions.length > 0 ? descriptions : null }),
    };
    const problems = input.problems.filter(({ code }) => code !== "earlier_versions_date" || tag.date === undefined);
    return { ...input, patch: { ...input.patch, metadata: fields }, problems };
  };
}
