# Add to .gitlab-ci.yml, and set these under Settings > CI/CD > Variables:
#   RDM_REPO_PACKAGE  where npm gets rdm-repo: a git URL, or the address of a tarball
#   INVENIO_URL       the server
#   INVENIO_TOKEN     masked and protected
#   INVENIO_RECORD    unset for the first release, which prints the value
# The metadata comes from the repository's record.yaml, .zenodo.json, CITATION.cff or codemeta.json.
archive:
  stage: deploy
  image: node:22
  rules:
    - if: $CI_COMMIT_TAG
  # A record has one draft at a time, so releases must take turns.
  resource_group: archive
  interruptible: false
  variables:
    # With the whole history, a .zenodo.json that names no creators gets the authors of the commits.
    GIT_DEPTH: "0"
    GIT_SUBMODULE_STRATEGY: recursive
  script:
    - work=$(mktemp -d)
    # npm 12 installs from a git URL or a tarball's address only where that is allowed.
    - npm install --prefix "$work" --allow-git=root --allow-remote=root --no-audit --no-fund "${RDM_REPO_PACKAGE:?}"
    - |
      "$work/node_modules/.bin/repo" release --checked-out ${INVENIO_RECORD:+"--record=$INVENIO_RECORD"} \
        --publish --json | tee "$work/result.json"
    - |
      node -e '
        const result = JSON.parse(fs.readFileSync(0, "utf8"));
        if (result.error) process.exit(1);
        for (const key of ["id", "doi", "concept_doi", "url"])
          console.log(`ARCHIVE_${key.toUpperCase()}=${(result[key] ?? "").replace(/\s/g, "")}`);
        if (!process.env.INVENIO_RECORD) console.error(`Set INVENIO_RECORD to ${result.id} for later releases.`);
      ' < "$work/result.json" > archive.env
  artifacts:
    reports:
      dotenv: archive.env

announce:
  stage: .post
  needs: [archive]
  rules:
    - if: $CI_COMMIT_TAG
  script:
    - echo "Archived as $ARCHIVE_DOI at $ARCHIVE_URL"
