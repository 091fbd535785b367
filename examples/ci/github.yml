# Save as .github/workflows/archive.yml, and put the repository that holds action.yml in place of OWNER/rdm-repo.
# The metadata comes from the repository's record.yaml, .zenodo.json, CITATION.cff or codemeta.json.
name: Archive
on:
  push:
    tags: ["v*"]

permissions:
  contents: read

# A record has one draft at a time, so releases must take turns.
concurrency:
  group: archive
  cancel-in-progress: false

jobs:
  archive:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          # With the whole history, a .zenodo.json that names no creators gets the authors of the commits.
          fetch-depth: 0
          submodules: recursive
          lfs: true
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - id: archive
        uses: OWNER/rdm-repo@main
        with:
          url: ${{ vars.INVENIO_URL }}
          token: ${{ secrets.INVENIO_TOKEN }}
          # Unset for the first release, which prints the value.
          record: ${{ vars.INVENIO_RECORD }}
          publish: true
      - env:
          DOI: ${{ steps.archive.outputs.doi }}
          URL: ${{ steps.archive.outputs.url }}
        run: echo "Archived as $DOI at $URL" >> "$GITHUB_STEP_SUMMARY"
