import { stubServer } from "./stub.js";

/** A made-up ORCID with a correct check digit. */
export function orcidNumber(n) {
  const digits = `00000002${String(1_000_000 + n)}`;
  const total = [...digits].reduce((sum, digit) => (sum + Number(digit)) * 2, 0);
  return `${digits}${"0123456789X"[(12 - (total % 11)) % 11]}`.replace(/(.{4})(?=.)/g, "$1-");
}

const AFFILIATIONS = ["Brown University", "CERN, Geneva, Switzerland", "Lake Institute"];
const FAMILY_NAMES = "Example Sample Muster Test Reed Marsh Brook Fenn Weir Tarn Mere Beck Firth Loch".split(" ");

/** A made-up paper, in the shape in which Crossref answers a request for CSL JSON. */
export const PAPER = {
  DOI: "10.1234/ponds.2026.14",
  type: "journal-article",
  title: "Warming of <i>small</i> ponds &amp; pools",
  subtitle: [],
  "container-title": "Journal of Ponds",
  ISSN: ["2049-3630", "0378-5955"],
  volume: "12",
  issue: "3",
  page: "45-67",
  publisher: "Pond Press",
  issued: { "date-parts": [[2026, 3, 4]] },
  abstract:
    "<jats:title>Abstract</jats:title><jats:p>CO<jats:sub>2</jats:sub> &lt; 3 in <jats:italic>ponds</jats:italic>.</jats:p>",
  license: [
    { URL: "https://ponds.example.org/text-mining", "content-version": "tdm" },
    { URL: "http://creativecommons.org/licenses/by-nc/4.0/", "content-version": "vor" },
  ],
  funder: [{ name: "European Commission", DOI: "10.13039/501100000780", award: ["101000001"] }],
  author: FAMILY_NAMES.map((family, i) => ({
    family,
    given: "Ada",
    sequence: i === 0 ? "first" : "additional",
    ORCID: `https://orcid.org/${orcidNumber(i)}`,
    affiliation: [{ name: AFFILIATIONS[i % 3] }],
  })),
  reference: [{ key: "1", unstructured: "Another work" }],
};

const employment = (name, more) => ({
  summaries: [{ "employment-summary": { "end-date": null, organization: { name }, ...more } }],
});

/** The record of `orcidNumber(99)`, in the shape of ORCID's API 3.0. */
const PERSON = {
  person: { name: { "given-names": { value: "Mary Ann" }, "family-name": { value: "Lee" } } },
  "activities-summary": {
    employments: {
      "affiliation-group": [
        employment("Lake Institute"),
        employment("Old School", { "end-date": { year: { value: "2020" } } }),
      ],
    },
  },
};

/** Stand-ins for the DOI resolver, which redirects to an agency as the real one does, and for ORCID. */
export async function outsideServices({ works = [PAPER], answer } = {}) {
  const server = await stubServer({
    answer(request, response) {
      if (answer?.(request, response)) return true;
      const json = (type, body) => response.writeHead(200, { "content-type": type }).end(JSON.stringify(body));
      const { accept } = request.headers;
      const path = decodeURIComponent(request.url);
      const work = works.find(({ DOI }) => path.endsWith(`/${DOI}`));
      if (path === `/v3.0/${orcidNumber(99)}/record` && accept === "application/json") return json(accept, PERSON);
      if (!work) return response.writeHead(404, { "content-type": "text/html" }).end("<html>Not found</html>");
      if (!path.startsWith("/agency/")) return response.writeHead(302, { location: `/agency${request.url}` }).end();
      return accept === "application/vnd.citationstyles.csl+json" ? json(accept, work) : response.writeHead(406).end();
    },
  });
  return { ...server, env: { INVENIO_DOI_RESOLVER: server.url, INVENIO_ORCID_API: server.url } };
}
