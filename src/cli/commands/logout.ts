import { type Define, examples } from "../program.js";
import { tokenPage } from "../settings/account.js";
import { Config } from "../settings/config.js";
import { chooseServer, noServer } from "../settings/server.js";

export const define: Define = (command, context) => {
  command.option("--all", "forget the tokens of all profiles").action(async ({ all }: { all?: boolean }) => {
    const { out, io } = context;
    // Nothing is sent, and whoever names a profile means its token, wherever INVENIO_URL points.
    const env = context.options.profile ? { ...io.env, INVENIO_URL: undefined } : io.env;
    const server = all ? undefined : await chooseServer(context.options, env);
    if (!all && !server) throw noServer();
    const config = await Config.open(io.env);
    const held = Object.entries(config.profiles)
      .filter(([name, { token }]) => token && (all || name === server?.name))
      .map(([name, { url }]) => ({ profile: name, url }));
    if (held.length > 0) {
      await config.update((data) => {
        for (const { profile } of held) delete data.profiles[profile]?.token;
      });
    }
    const lines = held.map(
      ({ profile, url }) => `Forgot the token of "${profile}". It works until you revoke it at ${tokenPage(url)}`,
    );
    out.result(
      { forgotten: held },
      held.length > 0 ? lines : `No token is stored${server ? ` for ${server.url}` : ""}.`,
    );
    if (io.env.INVENIO_TOKEN?.trim()) out.warn("INVENIO_TOKEN is still set.");
  });
  examples(command, "repo logout", "repo logout --profile zenodo", "repo logout --all");
};
