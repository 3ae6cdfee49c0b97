name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: checks-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ubuntu-24.04
    # .ci/run wants Debian, root, Rust, Node.js and micromamba.
    container: rust:bookworm
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          # The checks install from this repository's git URL, which a shallow clone cannot serve.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: git config --global --add safe.directory '*'
      - run: rustup component add clippy rustfmt
      - run: .ci/run
