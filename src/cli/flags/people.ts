import type { Command } from "commander";
import type { GranteeRef } from "../../sdk/endpoints/grants.js";
import { InputError } from "../../sdk/errors.js";
import { collect } from "./values.js";

export interface GroupFlags {
  group?: string[];
}

/** Adds the people as the last argument, and `--group`. */
export function peopleAndGroups(command: Command): Command {
  return command
    .argument("[people...]", "by user name, e-mail address or id")
    .option("-g, --group <name>", "a group; can be repeated", collect);
}

/** The people and groups that were named. At least one must be. */
export function namedPeopleAndGroups(people: string[], { group: groups = [] }: GroupFlags): GranteeRef[] {
  if (people.length + groups.length === 0) {
    throw new InputError("usage", "Nobody is named.", { hint: "Name people at the end, or a group with --group." });
  }
  return [...people.map((person) => ({ person })), ...groups.map((group) => ({ group }))];
}
