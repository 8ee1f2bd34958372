name: test

on: [push, pull_request]

permissions:
  contents: read

defaults:
  run:
    shell: bash -el {0}

jobs:
  test:
    name: PostgreSQL ${{ matrix.version }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        version: [14, 15, 16, 17, 18]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the upgrade suite builds the earlier releases
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: server
          create-args: postgresql=${{ matrix.version }} croaring
      - run: |
          PG_CONFIG="$CONDA_PREFIX/bin/pg_config" \
            scripts/test regress isolation pgtap server scan module unit scripts upgrade

  # Debian 12 has the versions of the linters that the source is kept clean for, and
  # the scripts get PostgreSQL's source from Debian.
  debian:
    name: ${{ matrix.name }}
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    env:
      COPT: -Werror
    container:
      image: debian:12
      options: --init --shm-size=2g
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: linters
            command: scripts/lint
          - name: assertions
            command: scripts/test --cassert
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD"
      - uses: mamba-org/setup-micromamba@v2 # for actionlint and CRoaring
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - name: ${{ matrix.command }}
        run: |
          set -o pipefail
          ${{ matrix.command }} | tee "$RUNNER_TEMP/log"
          # With no source to build, every test is skipped, and that is no pass.
          if grep '^0 passed' "$RUNNER_TEMP/log"; then exit 1; fi
