# A nightly run on GitHub Actions. Copy it to .github/workflows/, and list the hosts of the config's
# `pool` under `host`: each is a self-hosted runner labelled with its name, and needs only the driver.
name: nightly

on:
  schedule:
    - cron: "0 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

# Each night continues the database of the one before.
concurrency: nightly

env:
  CONFIG: configs/nightly.yaml
  RUN: github-${{ github.run_id }}-${{ github.run_attempt }}

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: ci/install-toolkits 12.4 12.9 13.2 && ci/build
      - uses: actions/cache@v4
        with:
          path: ~/.cache/warpcheck
          key: builds-${{ env.RUN }}
          restore-keys: builds-
      # A case that does not build (exit 1) is in the bundle, and fails on each GPU.
      - run: build/warpcheck build --config "$CONFIG" --db build/builds.db --bundle bundle || test $? = 1
      # Artifacts lose their permissions; a tar file keeps them.
      - run: tar -cf bundle.tar bundle build/warpcheck configs
      - uses: actions/upload-artifact@v4
        with:
          name: bundle
          path: bundle.tar

  run:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        host: [gpu-node-1, gpu-node-2]
    runs-on: [self-hosted, "${{ matrix.host }}"]
    steps:
      - run: rm -rf bundle records
      - uses: actions/download-artifact@v4
        with:
          name: bundle
      - run: tar -xf bundle.tar && mkdir records
      # The verdict is the last job's to give, from every host's record.
      - continue-on-error: true
        run: >
          build/warpcheck run --bundle bundle --config "$CONFIG" --db records/scratch.db
          --run-id "$RUN" --label nightly --revision "$GITHUB_SHA" --record "records/${{ matrix.host }}.jsonl"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: record-${{ matrix.host }}
          path: records/*.jsonl

  judge:
    needs: [build, run]
    if: ${{ !cancelled() && needs.build.result == 'success' }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: tar -xf bundle.tar && mkdir -p nightly
      - uses: actions/cache/restore@v4
        with:
          path: nightly/warpcheck.db
          key: history-${{ env.RUN }}
          restore-keys: history-
      - run: build/warpcheck import --config "$CONFIG" ./*.jsonl
      - run: build/warpcheck report --config "$CONFIG" -o report
      - run: build/warpcheck prune --config "$CONFIG"
      - uses: actions/cache/save@v4
        with:
          path: nightly/warpcheck.db
          key: history-${{ env.RUN }}
      - run: build/warpcheck gate "$RUN" --config "$CONFIG" --fail-on new --junit report/junit.xml
      # The database is published too, since GitHub drops a cache that goes unused for a week.
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: |
            report
            nightly/warpcheck.db
