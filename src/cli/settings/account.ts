import type { Me } from "../../sdk/endpoints/me.js";
import { InputError } from "../../sdk/errors.js";
import { serverUrl } from "../../sdk/http/address.js";
import { connect } from "../connect.js";
import type { Context } from "../context.js";
import { assertProfileName, Config } from "./config.js";

export interface Login {
  /** The profile that now holds the token. */
  name: string;
  url: string;
  user: Me;
  isDefault: boolean;
}

/** The page on which a server's users make their tokens. */
export function tokenPage(url: string): string {
  return `${url}/account/settings/applications/`;
}

export function describeUser({ id, email }: Me): string {
  return email ? `${email} (user ${id})` : `user ${id}`;
}

/** The profile that a login to `url` goes into: the one asked for, else the server's own, else a new one. */
export function loginProfile(config: Config, url: string, asked?: string): string {
  if (asked !== undefined) {
    const existing = config.profiles[asked];
    if (!existing) assertProfileName(asked);
    else if (existing.url !== url) {
      throw new InputError("profile_exists", `The profile "${asked}" is for ${existing.url}, not for ${url}.`, {
        hint: "Give another name with --profile.",
      });
    }
    return asked;
  }
  const host = new URL(url).host.replace(/[^\w.]+/g, "-").replace(/^[-_.]+/, "");
  let name = host;
  for (let n = 2; config.profiles[name]; n++) name = `${host}-${n}`;
  return config.profileAt(url)?.name ?? name;
}

/** Checks a token with its server, then stores it. Prints nothing, and throws an `AuthError` for a wrong token. */
export async function saveLogin(
  context: Context,
  login: { url: string; token: string; name?: string },
): Promise<Login> {
  const url = serverUrl(login.url);
  const token = login.token.trim();
  const config = await Config.open(context.io.env);
  let name = loginProfile(config, url, login.name);
  const client = connect(context, { url, token }, { onNotice: undefined, retryDelaysMs: [0] });
  const user = await client.me({ signal: context.signal });
  await config.update((data) => {
    name = loginProfile(config, url, login.name);
    data.profiles[name] = { ...data.profiles[name], url, token };
    data.default ??= name;
  });
  return { name, url, user, isDefault: config.defaultProfile === name };
}
