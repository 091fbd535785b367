export interface ManifestAuthor {
  /** A whole name, where the manifest does not give its parts. */
  name?: string;
  family?: string;
  given?: string;
  orcid?: string;
}

/** What a package's manifest, such as `package.json`, says about the package. */
export interface Manifest {
  file: string;
  title?: string;
  version?: string;
  description?: string;
  authors: ManifestAuthor[];
  keywords: string[];
  /** SPDX ids. The list is empty where the manifest declares a licence that is not recognised. */
  licences?: string[];
}
