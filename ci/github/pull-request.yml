# Tests a pull request in four shards on GitHub Actions. Copy it to .github/workflows/. Each shard takes a self-hosted
# runner labelled `gpu`, which needs only the driver. A pull request runs its own code there, so require approval for
# those from forks. No history is kept, and any failure is red.
name: pull-request

on: pull_request

permissions:
  contents: read

env:
  CONFIG: configs/local.yaml
  # The id leaves out the attempt, so that a shard that is rerun alone joins the others.
  RUN: github-${{ github.run_id }}

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: ci/install-toolkits 12.9 && ci/build
      # A case that does not build (exit 1) is in the bundle, and fails in its shard.
      - run: >
          PATH=~/.local/share/warpcheck/portable/bin:$PATH
          build/warpcheck build --config "$CONFIG" --arch sm_80 --arch sm_90 --bundle bundle || test $? = 1
      # Artifacts lose their permissions; a tar file keeps them.
      - run: tar -cf bundle.tar bundle build/warpcheck configs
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
        shard: [1, 2, 3, 4]
    runs-on: [self-hosted, gpu]
    env:
      SHARD: ${{ matrix.shard }}
    steps:
      - run: rm -rf bundle records
      - uses: actions/download-artifact@v4
        with:
          name: bundle
      - run: tar -xf bundle.tar && mkdir records
      # The verdict is the last job's to give, from every shard's record. To balance the shards by their tests' times,
      # put a night's `warpcheck export --run latest` in bundle.tar, and name it with `--times`.
      - continue-on-error: true
        run: >
          build/warpcheck run --bundle bundle --config "$CONFIG" --db records/scratch.db
          --spread --shard "$SHARD/4" --run-id "$RUN" --record "records/$SHARD.jsonl"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: record-${{ matrix.shard }}
          path: records/*.jsonl
          overwrite: true

  # Require this job for merging. It runs whatever became of the others, because GitHub counts a skipped job as passed.
  judge:
    needs: run
    if: ${{ always() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: "{bundle,record-*}"
          merge-multiple: true
      - run: tar -xf bundle.tar && build/warpcheck import --config "$CONFIG" --db scratch.db ./*.jsonl
      - run: build/warpcheck gate "$RUN" --config "$CONFIG" --db scratch.db --markdown "$GITHUB_STEP_SUMMARY"
