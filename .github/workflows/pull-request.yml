name: Pull request

on:
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  changes:
    name: Calls that change their answer
    runs-on: ubuntu-24.04
    steps:
      # This checks out a merge, whose first parent is the base.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
      - uses: ./.github/actions/set-up
      # A changed answer is news and not a failure. GitHub drops a summary of over 1 MiB whole.
      - run: |
          status=0
          rulec diff rules@HEAD^ rules --format markdown | tee "$RUNNER_TEMP/changes.md" || status=$?
          LC_ALL=C awk '(size += length + 1) > 1000000 { print "\nThe log has the rest."; exit } 1' \
            "$RUNNER_TEMP/changes.md" >> "$GITHUB_STEP_SUMMARY"
          ((status <= 1))

  tests:
    name: Tests and the corpus
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/set-up
        with:
          images: "true"
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
