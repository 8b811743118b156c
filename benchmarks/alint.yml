# What alint can say of missing-file, suppression, baseline and misplaced-unreleased.
version: 1
rules:
  - id: missing-file
    level: error
    kind: for_each_file
    select: "**/{composer.json,pyproject.toml,package.json}"
    require:
      - { kind: file_exists, paths: "{dir}/README.md" }
      - { kind: file_exists, paths: "{dir}/CHANGELOG.md" }
  - id: suppression
    level: error
    kind: file_content_forbidden
    paths: "**/*.{php,py,js,ts,tsx}"
    pattern: '# noqa|type: ignore|@(psalm-suppress|phpstan-ignore|infection-ignore|ts-ignore|ts-expect-error)|eslint-disable'
  - id: baseline
    level: error
    kind: file_absent
    paths: "**/*baseline*.{json,neon,xml}"
  - id: misplaced-unreleased
    level: error
    kind: file_content_forbidden
    paths: "**/CHANGELOG.md"
    pattern: '(?ims)^## \[?unreleased.*^## \[?unreleased'
