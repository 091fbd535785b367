name: Archive a release
description: Archives a release on Zenodo or another InvenioRDM repository, as a new version of one record.
branding:
  icon: archive
  color: blue

inputs:
  url:
    description: The server, such as https://zenodo.org or https://sandbox.zenodo.org.
    required: true
  token:
    description: A personal access token, from a secret.
    required: true
  record:
    description: The id or DOI of any version of the record. Leave it empty for the first release.
    default: ""
  paths:
    description: Files, folders or patterns, one a line. If empty, a zip of the commit that is checked out.
    default: ""
  assets:
    description: Files, folders, patterns or addresses to deposit beside that zip, one a line.
    default: ""
  meta:
    description: >-
      Metadata files, one a line, layered in order. If empty, the repository's record.yaml, .zenodo.json, CITATION.cff or
      codemeta.json.
    default: ""
  version:
    description: The version's name.
    default: ${{ github.ref_name }}
  set:
    description: Fields to override, one KEY=VALUE a line.
    default: ""
  publish:
    description: true publishes, which cannot be undone. false leaves a draft.
    default: "false"
  flags:
    description: More flags of `repo release`, one a line, such as --zip or --exclude=*.tmp.
    default: ""

outputs:
  doi:
    description: This version's DOI. A draft has none, unless one was reserved.
    value: ${{ steps.deposit.outputs.doi }}
  concept-doi:
    description: The DOI that stands for all versions.
    value: ${{ steps.deposit.outputs.concept_doi }}
  url:
    description: The address of this version's page.
    value: ${{ steps.deposit.outputs.url }}
  id:
    description: This version's id.
    value: ${{ steps.deposit.outputs.id }}
  concept-id:
    description: The id that stands for all versions.
    value: ${{ steps.deposit.outputs.concept_id }}
  status:
    description: published, or the status of the draft.
    value: ${{ steps.deposit.outputs.status }}
  outcome:
    description: created, updated, new-version or unchanged.
    value: ${{ steps.deposit.outputs.outcome }}

runs:
  using: composite
  steps:
    - id: install
      shell: bash
      run: cd "$GITHUB_ACTION_PATH" && npm ci --include=dev --ignore-scripts --no-audit --no-fund && npm run build

    # Inputs come in as variables, never as `run` text, so that no tag or file name can become a command.
    - id: deposit
      shell: bash
      env:
        INVENIO_URL: ${{ inputs.url }}
        INVENIO_TOKEN: ${{ inputs.token }}
        RECORD: ${{ inputs.record }}
        PATHS: ${{ inputs.paths }}
        ASSETS: ${{ inputs.assets }}
        META: ${{ inputs.meta }}
        VERSION: ${{ inputs.version }}
        SET: ${{ inputs.set }}
        PUBLISH: ${{ inputs.publish }}
        FLAGS: ${{ inputs.flags }}
      run: node "$GITHUB_ACTION_PATH/scripts/action.js"
