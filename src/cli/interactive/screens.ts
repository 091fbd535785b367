import { InputError } from "../../sdk/errors.js";
import { userFolders } from "../../sdk/folders.js";
import { profileFor } from "../../sdk/profile.js";
import { plainLine } from "../../sdk/text.js";
import type { Ui } from "../../tui/frame/ui.js";
import type { Accounts, EditorTarget, Host, OpenServer } from "../../tui/host.js";
import { chooseLocale, isKnownLocale, serverLocale } from "../../tui/i18n.js";
import { type FirstScreen, launch } from "../../tui/launch.js";
import { screens } from "../../tui/screens.js";
import { connect as connectClient, lookUpOptions } from "../connect.js";
import { Context } from "../context.js";
import { saveLogin, tokenPage } from "../settings/account.js";
import { Config } from "../settings/config.js";
import { chooseServer, noServer, practiceServer, type Server } from "../settings/server.js";
import { openInBrowser } from "./browser.js";

/** What the first screen is made from. */
interface Setting {
  ui: Ui;
  host: Host;
  stateDir: string;
  connect(server: Server): OpenServer;
}

/** Whether the user has asked for lines of questions, or has a terminal or a screen reader that needs them. */
function wantsPlain({ io: { env }, command }: Context): boolean {
  return command?.opts().plain === true || env.TERM === "dumb" || env.INK_SCREEN_READER === "true";
}

/** Runs the terminal UI. `instead` names the commands that do the same with no terminal. */
async function open<P>(context: Context, instead: string, first: (setting: Setting) => ReturnType<FirstScreen<P>>) {
  const { stdin, stdout, env, signal } = context.io;
  if (context.options.json) throw new InputError("usage", "A screen prints no JSON.", { hint: instead });
  if (!(stdin.isTTY && stdout.isTTY) && !context.command?.opts().plain) {
    throw new InputError("no_terminal", "This opens a screen, and there is no terminal to draw it in.", {
      hint: instead,
    });
  }
  const plain = wantsPlain(context);
  const askedLocale = context.options.locale || (await Config.open(env)).locale;
  const locale = chooseLocale([askedLocale], env);
  const isUnknown = askedLocale && !(await isKnownLocale(askedLocale));
  const localeWarning = isUnknown ? `There is no translation for "${askedLocale}", so the screens are in English.` : "";
  const host = {
    browse: (url: string) => openInBrowser(url, env),
    lookUp: { ...lookUpOptions(context), onNotice: undefined },
  };
  // What is printed meanwhile, as by --verbose, would tear the screen. It waits, unless stderr goes elsewhere.
  const held: string[] = [];
  if (context.io.stderr.isTTY && !plain) context.out.interject = (text) => held.push(text);
  try {
    const linesAfterExit = await launch({ stdin, stdout, env, signal, locale, plain }, (ui) => {
      if (localeWarning) ui.flash(localeWarning, "warning");
      const connect = (server: Server) => ({
        client: connectClient(context, server, { locale: serverLocale(locale), onNotice: ui.notice }),
        practice: Boolean(server.practice),
      });
      return first({ ui, host, stateDir: userFolders(env).state, connect });
    });
    context.out.result(undefined, linesAfterExit);
  } finally {
    context.out.interject = undefined;
    context.io.stderr.write(held.join(""));
    if (localeWarning) context.io.stderr.write(`${plainLine(localeWarning)}\n`);
  }
}

function accountsOf(context: Context, connect: Setting["connect"]): Accounts {
  const { env } = context.io;
  const use = async (profile: string) => {
    // The profile's own address and token, whatever the environment names.
    const server = await chooseServer({ profile }, { ...env, INVENIO_URL: undefined, INVENIO_TOKEN: undefined });
    if (!server) throw noServer();
    return connect(server);
  };
  return {
    use,
    tokenPage,
    practice: async () => connect(await practiceServer(env)),
    async servers() {
      const profiles = Object.entries((await Config.open(env)).profiles);
      const servers = profiles.map(([name, { url, token }]) => ({ name, url, loggedIn: Boolean(token) }));
      return servers.sort((a, b) => Number(b.loggedIn) - Number(a.loggedIn));
    },
    async login(url, token, signal) {
      const stoppable = new Context({ ...context.io, signal }, { ...context.options, verbose: false });
      return use((await saveLogin(stoppable, { url, token })).name);
    },
  };
}

export function openHome(context: Context): Promise<void> {
  const instead = "`repo ls` lists your records, and `repo deposit` makes one.";
  if (wantsPlain(context)) {
    throw new InputError("no_terminal", "The home screen has no plain form.", {
      hint: `${instead} \`repo edit RECORD\`, \`repo edit --new\` and \`repo share RECORD\` ask in plain lines.`,
    });
  }
  return open(context, instead, async ({ connect, host, stateDir }) => {
    const server = await context.server();
    const connection = server?.token ? connect(server) : undefined;
    const accounts = accountsOf(context, connect);
    return { Screen: await screens.home(), props: { connection, url: server?.url, accounts, host, stateDir } };
  });
}

export function openShare(context: Context, record: string): Promise<void> {
  const instead = "Use `repo share ls`, `repo share add` or `repo link create`.";
  return open(context, instead, async ({ ui, connect }) => {
    const server = await context.server(record);
    if (!server) throw noServer();
    const connection = connect(server);
    // A wrong id or token fails as in any other command, with its exit code.
    const [Screen, { id }] = await Promise.all([
      screens.share(),
      connection.client.records.current(record, { signal: context.signal }),
    ]);
    const ask = async () => (await import("../../tui/plain/sharing.js")).askAboutSharing(ui, connection.client, id);
    return { Screen, props: { connection, record: id }, ask };
  });
}

export function openEditor(context: Context, target: EditorTarget): Promise<void> {
  const instead = "Use `repo deposit` or `repo draft update`, or write the record file and run `repo check`.";
  return open(context, instead, async ({ ui, connect, host, stateDir }) => {
    const server = await context.server("record" in target ? target.record : undefined);
    if (!server && !("file" in target)) throw noServer();
    const connection = server && connect(server);
    const profile = connection?.client.profile ?? profileFor(undefined);
    const props = { connection, profile, target, host, stateDir };
    const ask = async () => (await import("../../tui/plain/editing.js")).askAboutRecord(ui, props);
    return { Screen: await screens.editor(), props, ask };
  });
}
