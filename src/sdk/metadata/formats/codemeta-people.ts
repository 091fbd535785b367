import type { Branch, Leaf, Tree } from "../read/tree.js";
import { inferScheme, organisationId } from "../values/identifiers.js";
import { splitName } from "../values/names.js";
import { listIfAny } from "./conversion.js";
import { bareTerm } from "./linked-data.js";
import type { MapReader } from "./map-reader.js";

// People and organisations in CodeMeta. References to those that the file describes have been resolved already.

/** An address, an ORCID, an e-mail address or an id such as `_:author_1` or `#ada`. None of them is a name. */
const REFERENCE = /^(?:[a-z][a-z\d+.-]*:\S+|_:\S+|#\S+|[^\s@]+@\S+|(?:www\.)?orcid\.org\/\S+|[\d-]{18}[\dX])$/i;

export function typeOf(node: MapReader): string | undefined {
  const [type] = node.texts("type");
  return type && bareTerm(type.text).toLowerCase();
}

/** A node's id, unless it is one such as `_:author_1`, which only has a meaning within the file. */
export function publicId(node: MapReader): Leaf | undefined {
  const id = node.text("id");
  return id && !/^(_:|#)/.test(id.text) ? id : undefined;
}

/** An `identifier`, which is a text or a `PropertyValue`. */
export function identifierValue(node: MapReader): Leaf | undefined {
  node.skip("type", "propertyID", "name");
  return [node.text("value"), node.text("id"), node.text("url")].find(Boolean);
}

/** A bare text is read as a `name`, but can just as well be a reference. */
function nameAndId(node: MapReader): { name?: Leaf; id?: Leaf } {
  const [name, id] = [node.text("name", "legalName"), node.text("id")];
  if (name && REFERENCE.test(name.text)) return { id: id ?? name };
  return { name: name?.with(name.text.replace(/ ?<[^\s<>]+>$/, "")), id };
}

/** An affiliation or a funder. */
export function organisation(node: MapReader): Branch | undefined {
  node.skip("type");
  const { name, id } = nameAndId(node);
  const ids = [id, ...node.each("identifier", identifierValue, "value"), name];
  const ror = ids.find((one) => one && organisationId(one.text));
  if (ror) return { ror, name: name === ror ? undefined : name };
  if (!name) node.leaveOut("warning", "", id, 'it has neither a name nor a ROR id. Give it a `"name"`');
  else if (id && !id.text.startsWith("_:")) {
    node.leaveOut("note", "@id", id, "the record knows an organisation by its name or its ROR id");
  }
  return name && { name };
}

function personalNames(node: MapReader, name: Leaf | undefined, family?: Leaf, given?: Leaf): Branch {
  if (family) return { family_name: family, given_name: given };
  if (!name) return { family_name: given };
  if (splitName(name.text)) return { name };
  const how = `is taken whole as a family name. Give "${name.text}" a \`"givenName"\` and a \`"familyName"\``;
  node.carriedAs("warning", "name", name, how);
  return { family_name: name };
}

/** One identifier for each scheme that can identify a creator. */
function personIdentifiers(node: MapReader, id: Leaf | undefined): Tree {
  const ids = [id, ...node.each("identifier", identifierValue, "value")].filter((one) => one !== undefined);
  const byScheme = new Map(ids.map((one) => [inferScheme(one.text, "party"), one]));
  const other = byScheme.get(undefined);
  if (other && !/^(_:|#)/.test(other.text)) {
    node.leaveOut("note", "@id", other, "only an ORCID, ISNI, GND or ROR id identifies a creator");
  }
  byScheme.delete(undefined);
  return listIfAny([...byScheme.values()]);
}

interface Agent {
  party: Branch;
  /** The same for every mention of one person. */
  identity: string;
  /** Whether the file mentions the person here only to give them a role. */
  viaRole?: boolean;
}

interface AgentOptions {
  /** Whether a node without a type is an organisation. */
  assumeOrganisation?: boolean;
  /** Whether leaving this agent out would make the record wrong. */
  isCreator?: boolean;
}

/** A role either points at a person who is listed as well, or holds the only mention of one. */
function agentInRole(role: MapReader, options: AgentOptions): Agent | undefined {
  const [inner] = role.each(["author", "contributor"], (node) => agent(node, options), "name");
  role.leaveOut("note", "roleName", role.take("roleName"), "the server's roles are a fixed list, and have no dates");
  role.skipRest();
  return inner && { ...inner, viaRole: true };
}

function reportNameless(node: MapReader, id: Leaf | undefined, { isCreator }: AgentOptions): void {
  const cause = id ? `the file does not say who ${id.text} is` : "it has no name";
  const fix = 'Write the person out here, with `"givenName"` and `"familyName"`';
  if (isCreator) node.refuse("", id, "creator_unnamed", `This author cannot be listed, since ${cause}. ${fix}.`);
  else node.leaveOut("warning", "", id, `${cause}. ${fix}`);
  node.skipRest();
}

function agent(node: MapReader, options: AgentOptions): Agent | undefined {
  const type = typeOf(node);
  if (type === "role") return agentInRole(node, options);
  const [family, given] = [node.text("familyName"), node.text("givenName")];
  const { name, id } = nameAndId(node);
  if (!family && !given && !name) {
    reportNameless(node, id, options);
    return undefined;
  }
  const isPerson = type ? type === "person" : Boolean(family ?? given) || !options.assumeOrganisation;
  const party = {
    ...(isPerson ? personalNames(node, name, family, given) : { organization: name ?? family ?? given }),
    identifiers: personIdentifiers(node, id),
    affiliation: listIfAny(node.each("affiliation", organisation, "name")),
  };
  return { party, identity: family || given ? `${given?.text} ${family?.text}` : `${name?.text}` };
}

/** The people and organisations under the first of `keys` that the file has. */
export function agents(meta: MapReader, keys: string[], options: AgentOptions): Branch[] {
  const all = meta.each(keys, (node) => agent(node, options), "name");
  const listed = new Set(all.filter(({ viaRole }) => !viaRole).map(({ identity }) => identity));
  return all.flatMap(({ party, identity, viaRole }) => {
    if (viaRole && listed.has(identity)) return [];
    listed.add(identity);
    return [party];
  });
}
