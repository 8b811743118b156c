name: package-audit

on:
  pull_request:
    types: [opened, edited, reopened, synchronize]
  # With --require-approval, a review changes the verdict.
  pull_request_review:
    types: [submitted, dismissed]

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: package-audit-${{ github.event.pull_request.number }}

jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - name: Save the description
        env:
          TITLE: ${{ github.event.pull_request.title }}
          BODY: ${{ github.event.pull_request.body }}
        run: printf '%s\n\n%s\n' "$TITLE" "$BODY" >"$RUNNER_TEMP/description.md"
      - uses: OWNER/package-audit@REV
        with:
          arguments: >-
            --changed --base origin/${{ github.event.pull_request.base.ref }}
            --description ${{ runner.temp }}/description.md
          comment: true
