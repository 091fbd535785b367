import { type Command, InvalidArgumentError, Option } from "commander";
import { InputError } from "../../sdk/errors.js";
import { serverUrl } from "../../sdk/http/address.js";
import { type Profile, profileFor } from "../../sdk/profile.js";
import type { Context } from "../context.js";
import { table } from "../output/table.js";
import { type Define, examples } from "../program.js";
import { assertProfileName, Config, isBuiltIn } from "../settings/config.js";
import { PROFILE_SETTINGS, type Setting } from "../settings/profile-settings.js";
import { noServer } from "../settings/server.js";

type SettingFlags = Partial<Profile> & { unset?: (keyof Profile)[] };

export const define: Define = (command, context) => {
  const withConfig =
    <Args extends unknown[]>(action: (context: Context, config: Config, ...args: Args) => void | Promise<void>) =>
    async (...args: Args) =>
      action(context, await Config.open(context.io.env), ...args);
  const sub = (usage: string, description: string, ...lines: string[]) =>
    examples(command.command(usage).description(description), ...lines);

  examples(command, "repo profile ls", "repo profile set zenodo --max-storage 200GB");
  sub("ls", "list the profiles", "repo profile ls").alias("list").action(withConfig(list));
  sub("show [name]", "show a profile's server and limits", "repo profile show zenodo").action(withConfig(show));
  settingFlags(
    sub(
      "add <name> [url]",
      "add a server, with no token yet",
      'repo profile add archive https://data.example.org --publisher "Example University"',
    ),
  ).action(withConfig(add));
  settingFlags(
    sub(
      "set <name>",
      "change a profile's limits, or with --url its server (which drops its token)",
      "repo profile set work --max-files 500 --max-storage 200GB",
      "repo profile set work --no-multipart --unset max-files",
    ),
  )
    .option("--unset <setting>", "go back to the built-in value of a setting (repeatable)", settingKeys)
    .action(withConfig(set));
  sub("use <name>", "make a profile the default", "repo profile use work").action(withConfig(use));
  sub("rm <name>", "remove a profile and its token; a built-in one is reset", "repo profile rm work --yes")
    .alias("remove")
    .action(withConfig(remove));
  sub(
    "locale [locale]",
    "show or set the language of the terminal UI and of vocabularies, for all profiles",
    "repo profile locale de",
    "repo profile locale --unset",
  )
    .option("--unset", "follow the system's language again")
    .action(withConfig(locale));
};

function settingFlags(command: Command): Command {
  for (const setting of PROFILE_SETTINGS) {
    const { name, help, value } = setting;
    if (value) command.option(`--${name} <${value.name}>`, help, (typed) => readSetting(setting, typed));
    else command.option(`--${name}`, `${help} (or --no-${name})`).addOption(new Option(`--no-${name}`).hideHelp());
  }
  return command;
}

function readSetting({ schema, value }: Setting, typed: string): unknown {
  try {
    return schema.parse(value?.read(typed));
  } catch {
    throw new InvalidArgumentError(`Give ${value?.takes}.`);
  }
}

function settingKeys(typed: string, earlier: string[] = []): string[] {
  const setting = PROFILE_SETTINGS.find(({ name }) => name === typed);
  if (!setting)
    throw new InvalidArgumentError(`The settings are: ${PROFILE_SETTINGS.map(({ name }) => name).join(", ")}.`);
  return [...earlier, setting.key];
}

/** All that may be printed of a profile. */
function summary(config: Config, name: string) {
  const { url, token } = config.profile(name);
  return { name, url, default: name === config.defaultProfile, built_in: isBuiltIn(name), has_token: Boolean(token) };
}

function list({ out }: Context, config: Config): void {
  const profiles = Object.keys(config.profiles).map((name) => summary(config, name));
  const rows = profiles.map((each) => [each.default ? "*" : "", each.name, each.has_token ? "stored" : "-", each.url]);
  out.result(profiles, table([["", "NAME", "TOKEN", "SERVER"], ...rows]));
}

async function show(context: Context, config: Config, typed?: string): Promise<void> {
  const name = typed ?? context.options.profile ?? (await context.server())?.name;
  if (name === undefined) throw Object.assign(noServer(), { hint: "Name a profile. `repo profile ls` lists them." });
  const about = summary(config, name);
  const { settings = {} } = config.profile(name);
  const inForce = profileFor(about.url, settings);
  const rows = PROFILE_SETTINGS.map(({ key, name, show = String }) => [
    name,
    `${inForce[key] === undefined ? "not known" : show(inForce[key])}${key in settings ? " (set by you)" : ""}`,
  ]);
  context.out.result(
    { ...about, settings: inForce },
    table([
      ["name", about.default ? `${name} (default)` : name],
      ["server", about.url],
      ["token", about.has_token ? "stored" : "none"],
      ...rows,
    ]),
  );
}

async function add(context: Context, config: Config, name: string, typed: string | undefined, settings: SettingFlags) {
  assertProfileName(name);
  const address = typed ?? context.options.url;
  if (address === undefined) {
    throw new InputError("usage", "The server's address is missing.", {
      hint: `Run \`repo profile add ${name} URL\`.`,
    });
  }
  const url = serverUrl(address);
  await config.update((data) => {
    if (config.profiles[name]) {
      throw new InputError("profile_exists", `There is a profile "${name}" already.`, {
        hint: `Choose another name, or change it with \`repo profile set ${name}\`.`,
      });
    }
    data.profiles[name] = { url, settings };
    data.default ??= name;
  });
  await show(context, config, name);
  context.out.note(`\`repo login --profile ${name}\` stores a token for it.`);
}

async function set(context: Context, config: Config, name: string, { unset = [], ...given }: SettingFlags) {
  const url = context.options.url === undefined ? undefined : serverUrl(context.options.url);
  if (url === undefined && unset.length + Object.keys(given).length === 0) {
    throw new InputError("usage", "Nothing to set.", { hint: "`repo profile set --help` lists the settings." });
  }
  let dropped = false;
  await config.update((data) => {
    const profile = config.profile(name);
    if (url !== undefined && url !== profile.url) {
      if (isBuiltIn(name)) {
        throw new InputError("built_in_profile", `The server of the built-in profile "${name}" cannot change.`, {
          hint: "Make another with `repo profile add NAME URL`.",
        });
      }
      dropped = Boolean(profile.token);
      Object.assign(profile, { url, token: undefined });
    }
    for (const key of unset) delete profile.settings?.[key];
    data.profiles[name] = { ...profile, settings: { ...profile.settings, ...given } };
  });
  await show(context, config, name);
  if (dropped) context.out.note(`Its token was the old server's, and is gone. Run \`repo login --profile ${name}\`.`);
}

async function use({ out, io }: Context, config: Config, name: string): Promise<void> {
  await config.update((data) => {
    config.profile(name);
    data.default = name;
  });
  out.result(summary(config, name), `The default is now "${name}" (${config.profile(name).url}).`);
  for (const variable of ["INVENIO_URL", "INVENIO_PROFILE"]) {
    if (io.env[variable]) out.warn(`${variable} is set, and comes before the default.`);
  }
}

async function remove(context: Context, config: Config, name: string): Promise<void> {
  const { url, token } = config.profile(name);
  // A server shows a token once, so the stored one may be the only copy.
  if (token) await context.confirm(`Remove the profile "${name}" and its token?`, { needsYes: true });
  const wasDefault = config.defaultProfile === name;
  await config.update((data) => {
    delete data.profiles[name];
    if (data.default === name) delete data.default;
  });
  context.out.result({ name, url, removed: true }, `${isBuiltIn(name) ? "Reset" : "Removed"} the profile "${name}".`);
  if (wasDefault) context.out.note("There is no default now. `repo profile use NAME` picks one.");
}

async function locale({ out }: Context, config: Config, typed: string | undefined, { unset }: { unset?: boolean }) {
  if (typed !== undefined && (unset || !/^[a-z]{2,3}([-_][a-z0-9]{2,8})*$/i.test(typed))) {
    throw new InputError("usage", "Give either a language code, such as de or pt-BR, or --unset.");
  }
  if (typed !== undefined || unset) {
    await config.update((data) => {
      data.locale = typed;
    });
  }
  out.result({ locale: config.locale ?? null }, config.locale ?? "No language is set, so the system's applies.");
}
