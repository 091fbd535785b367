// The rows about downloading from S3.
import { CAPPED, cellsOf, GiB, leadOver, MiB, race, size, times } from "../race.js";
import { curlDownload, nrpCmdDownload, repo, repoDownload } from "../tools.js";

async function capped(lab, bytes) {
  const files = await lab.files(1, lab.scaled(bytes));
  const line = await lab.line(CAPPED, lab.s3);
  const { used: results } = await lab.trial(files, lab.directTo(lab.s3), repo(), async (id) => {
    await lab.serverHasHashed(lab.s3, id);
    const trial = (tool) => () => lab.downloadTrial(id, files, line, tool);
    return race(lab, { repo: trial(repoDownload), "nrp-cmd": trial(nrpCmdDownload) }, { curl: trial(curlDownload) });
  });
  const [overNrp, overCurl] = [leadOver(results, "nrp-cmd"), leadOver(results, "curl")];
  return {
    work: `Download ${size(files[0].size)} from S3, 20 MiB/s a connection`,
    cells: cellsOf(results),
    target: "ahead of nrp-cmd; 4× curl",
    met: overNrp > 1 && overCurl >= 4,
    found: `${times(overNrp)} nrp-cmd, ${times(overCurl)} curl`,
  };
}

export const rows = {
  "download-256": (lab) => capped(lab, 256 * MiB),
  "download-1024": (lab) => capped(lab, GiB),
};
