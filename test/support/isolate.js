// Runs before every test file: no test sees the real home folder, a real server or a proxy.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterAll, beforeEach } from "vitest";

const root = mkdtempSync(path.join(tmpdir(), "rdm-repo-test-"));
process.env.TEST_ROOT = root;
for (const name of Object.keys(process.env)) {
  if (/^(INVENIO_(URL|TOKEN|PROFILE)|GITHUB_ACTIONS|NO_COLOR|REPO_CACHE_DIR|(HTTPS?|NO)_PROXY)$/i.test(name))
    delete process.env[name];
}

// Plain http to another host is refused before any connection, so no test can reach the real resolver or ORCID.
process.env.INVENIO_DOI_RESOLVER = "http://resolver.invalid";
process.env.INVENIO_ORCID_API = "http://orcid.invalid";

/** Each test starts on a machine with no config and no resume state. */
function freshHome() {
  const home = mkdtempSync(path.join(root, "home-"));
  process.env.XDG_CONFIG_HOME = path.join(home, "config");
  process.env.XDG_CACHE_HOME = path.join(home, "cache");
  process.env.XDG_STATE_HOME = path.join(home, "state");
}

freshHome();
beforeEach(freshHome);
afterAll(() => rmSync(root, { recursive: true, force: true }));
