name: Nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  layers:
    name: Every layer of every rule
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/set-up
        with:
          images: "true"
      - run: ./do nightly toolchains=docker
      - name: Show the summary
        if: ${{ !cancelled() }}
        run: cat build/nightly.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: nightly
          path: |
            build/nightly.*
            build/report.json

  differential:
    name: Random rules and fuzzing
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/set-up
        with:
          images: "true"
      - name: Try seeds that no earlier night has tried
        run: ./do differential --first "$((GITHUB_RUN_NUMBER * 100000))" --toolchains docker
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: faults
          path: build/.differential
          include-hidden-files: true

  strength:
    name: Vector strength
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/set-up
      - run: ./do bench strength | tee -a "$GITHUB_STEP_SUMMARY"

  sources:
    name: Cited documents
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/set-up
      - run: rulec source outdated rules
