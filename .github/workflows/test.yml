name: test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    name: PostgreSQL ${{ matrix.version }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        version: [14, 15, 16, 17, 18]
    defaults:
      run:
        shell: bash -el {0}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the upgrade suite builds release 1.0
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: server
          create-args: postgresql=${{ matrix.version }} croaring
      - run: PG_CONFIG="$CONDA_PREFIX/bin/pg_config" scripts/test
