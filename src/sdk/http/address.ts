import { InputError } from "../errors.js";

function isLoopback({ hostname }: URL): boolean {
  return hostname === "localhost" || hostname === "[::1]" || /^127(\.\d+){3}$/.test(hostname);
}

export function assertSecure(url: URL): void {
  if (url.protocol === "https:" || (url.protocol === "http:" && isLoopback(url))) return;
  throw new InputError("insecure_url", `${url.protocol}//${url.host} is not an https address.`, {
    hint: "Use https. Plain http is allowed on loopback only, since it would expose the token and the data.",
  });
}

/** A server's address as people type it (`zenodo.org`, `https://host/api/`), in the one form used everywhere. */
export function serverUrl(typed: string): string {
  const text = String(typed ?? "").trim();
  const url = URL.parse(text.includes("://") ? text : `https://${text}`);
  if (!url || url.username || url.password) {
    throw new InputError("bad_url", "The server's address is not a plain URL.", {
      hint: "Write it like https://zenodo.org, with no user name or password.",
    });
  }
  assertSecure(url);
  return url.origin + url.pathname.replace(/\/+$/, "").replace(/\/api$/, "");
}

/** Whether the query carries a signature, as the addresses that S3 hands out do. */
export function isSigned(url: URL): boolean {
  return [...url.searchParams.keys()].some((name) => /signature$/i.test(name));
}

const SECRET_PARAMETER = /([?&](?:amp;)?[\w-]*(?:token|signature|credential|accesskeyid)=)[^&\s"'<]+/gi;

/** Hides secret links, signatures and the given secrets in text bound for a log or an error. */
export function redact(text: string, secrets: readonly (string | undefined)[] = []): string {
  let hidden = text.replace(SECRET_PARAMETER, "$1***");
  for (const secret of secrets) if (secret) hidden = hidden.replaceAll(secret, "***");
  return hidden;
}
