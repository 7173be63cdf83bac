# A nightly run on GitHub Actions. Copy it to .github/workflows/, and list the hosts of the config's `pool` under
# `host`: each is a self-hosted runner labelled with its name, and needs only the driver. One more runner, labelled
# `history`, keeps the database on its own disk and needs `gh`. Start the first night by hand, with `first_night`.
name: nightly

on:
  schedule:
    - cron: "0 2 * * *"
  workflow_dispatch:
    inputs:
      first_night:
        description: Begin a new history if there is none
        type: boolean

permissions:
  actions: read
  contents: read

env:
  CONFIG: configs/nightly.yaml

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: ci/install-toolkits 12.4 12.9 13.2 && ci/build
      - uses: actions/cache@v4
        with:
          path: ~/.cache/warpcheck
          key: builds-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: builds-
      # A case that does not build (exit 1) is in the bundle, and fails on each GPU.
      - run: >
          PATH=~/.local/share/warpcheck/portable/bin:$PATH
          build/warpcheck build --config "$CONFIG" --db build/builds.db --bundle bundle || test $? = 1
      # The run's id travels with the bundle, so that a job that is rerun alone finds the same run.
      - run: echo "github-$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT" > run-id
      # Artifacts lose their permissions; a tar file keeps them.
      - run: tar -cf bundle.tar bundle build/warpcheck ci/judge configs run-id
      - uses: actions/upload-artifact@v4
        with:
          name: bundle
          path: bundle.tar
          overwrite: true

  run:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        host: [gpu-node-1, gpu-node-2]
    runs-on: [self-hosted, "${{ matrix.host }}"]
    env:
      WARPCHECK_HOST: ${{ matrix.host }}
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
          --run-id "$(cat run-id)" --label nightly --record "records/$WARPCHECK_HOST.jsonl"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: record-${{ matrix.host }}
          path: records/*.jsonl
          overwrite: true

  # This job does not name `run` under `needs`, because a job whose runner is offline stays queued for 24 hours.
  judge:
    needs: build
    runs-on: [self-hosted, history]
    concurrency: warpcheck-history
    env:
      GH_TOKEN: ${{ github.token }}
      WARPCHECK_FIRST_NIGHT: ${{ inputs.first_night }}
      # A host that has not started after this many seconds counts as missing.
      PATIENCE: 3600
    steps:
      - run: rm -rf ./*.jsonl report
      - name: Wait for the hosts
        run: |
          until
            states=$(gh run view "$GITHUB_RUN_ID" --repo "$GITHUB_REPOSITORY" --json jobs \
              --jq '.jobs[] | select(.name | startswith("run (")) | .status') &&
              [[ $states != *in_progress* ]] && { ! grep -qvx completed <<<"$states" || ((SECONDS >= PATIENCE)); }
          do sleep 30; done
      - uses: actions/download-artifact@v4
        with:
          pattern: "{bundle,record-*}"
          merge-multiple: true
      - run: tar -xf bundle.tar && ci/judge "$CONFIG" "$(cat run-id)" report ./*.jsonl
      - if: ${{ !cancelled() }}
        run: cat report/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: report
          overwrite: true
