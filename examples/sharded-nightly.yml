name: package-audit nightly

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - id: audit
        uses: OWNER/package-audit@REV
        with:
          arguments: --all --remote --since-release --shard ${{ matrix.shard }}/${{ strategy.job-total }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ steps.audit.outputs.reports }}/report.json
          overwrite: true

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
      - id: shards
        run: echo "files=$(find . -name report.json -printf '%p ')" >>"$GITHUB_OUTPUT"
      - id: merge
        uses: OWNER/package-audit@REV
        with:
          arguments: merge ${{ steps.shards.outputs.files }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: package-audit
          path: ${{ steps.merge.outputs.reports }}
          overwrite: true
