import { identityOf } from "../../endpoints/own-records.js";
import type { Session } from "../../session.js";
import type { RepoRecord } from "../../wire/record.js";
import { leadFromBookmarks } from "../bookmarks.js";
import { namedBody } from "../inspect/intent.js";
import { followLeads, judgeLeads } from "./by-memory.js";
import { findByTitle, findLeftBehind } from "./by-title.js";
import { isOpen, Resolver } from "./resolver.js";
import type { Input, Inquiry, ResolveOptions } from "./types.js";

/** Each input with its record or its error, in the same order, and the hits of the search if there was one. */
export interface Resolution<Given extends Input> {
  inputs: (Given & Inquiry)[];
  hits: RepoRecord[];
}

/** The resolve step says which record each input means, and why. A deposit is a list of one. */
export async function resolve<Given extends Input>(
  session: Session,
  given: readonly Given[],
  options: ResolveOptions,
): Promise<Resolution<Given>> {
  const inputs = given.map((input): Given & Inquiry => {
    const identity = identityOf(namedBody(input.intent));
    return { ...input, leads: [...(input.leads ?? [])], identity, withSamePaths: [], withSameContent: [] };
  });
  const sought = inputs.filter(({ found, intent }) => !found && !intent.new && !intent.inPlace);
  const named = sought.filter(({ intent }) => intent.record !== undefined);
  const unnamed = sought.filter(({ intent }) => intent.record === undefined);
  const resolver = new Resolver(session, sought, options);

  await resolver.each(unnamed, async ({ intent, leads, wantsOwnRecord }) => {
    const lead = options.user && !wantsOwnRecord && (await leadFromBookmarks(session, options.user, intent));
    if (lead) leads.push(lead);
  });
  // For several inputs, one search costs less than a request for each. A single input may need no search at all.
  if (sought.length > 1) await resolver.search();
  await resolver.each(named, async (inquiry) => {
    resolver.claim(inquiry, await resolver.read(inquiry.intent.record ?? ""), "name");
    resolver.decide(inquiry, { foundBy: "name" }, []);
  });
  const namedConcepts = resolver.claimedConcepts();
  await resolver.each(unnamed, (inquiry) => followLeads(resolver, inquiry, namedConcepts));
  await judgeLeads(resolver, unnamed);
  if (unnamed.some(isOpen)) await resolver.search();
  await findByTitle(resolver, unnamed);
  await findLeftBehind(
    resolver,
    unnamed.filter((inquiry) => isOpen(inquiry) && !inquiry.wantsOwnRecord),
  );
  return { inputs, hits: resolver.hits ?? [] };
}
