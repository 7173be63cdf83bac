# Tests a merge request in four shards on GitLab CI. Include it from .gitlab-ci.yml. Each shard takes a runner tagged
# `gpu`, which needs only the driver. No history is kept, and any failure is red. Nothing here is global, so the
# project's other jobs are unaffected.
.warpcheck-request:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  image: debian:12
  variables:
    CONFIG: configs/local.yaml
    RUN: gitlab-$CI_PIPELINE_ID

warpcheck-request-build:
  extends: .warpcheck-request
  needs: []
  script:
    - ci/install-toolkits 12.9 && ci/build
    # A case that does not build (exit 1) is in the bundle, and fails in its shard.
    - >
      PATH=~/.local/share/warpcheck/portable/bin:$PATH
      build/warpcheck build --config "$CONFIG" --arch sm_80 --arch sm_90 --bundle bundle || test $? = 1
  artifacts:
    paths: [bundle, build/warpcheck]
    expire_in: 3 days

warpcheck-request-run:
  extends: .warpcheck-request
  needs: [warpcheck-request-build]
  parallel: 4
  tags: [gpu]
  # The verdict is the last job's to give, from every shard's record.
  allow_failure: true
  script:
    - mkdir -p records
    # To balance the shards by their tests' times, add a night's `warpcheck export --run latest` to the build's
    # artifacts, and name it with `--times`.
    - >
      build/warpcheck run --bundle bundle --config "$CONFIG" --db records/scratch.db
      --spread --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --run-id "$RUN" --record "records/$CI_NODE_INDEX.jsonl"
  artifacts:
    when: always
    paths: [records/*.jsonl]
    expire_in: 3 days

warpcheck-request-judge:
  extends: .warpcheck-request
  needs: [warpcheck-request-build, warpcheck-request-run]
  script:
    - build/warpcheck import --config "$CONFIG" --db scratch.db records/*.jsonl
    - build/warpcheck gate "$RUN" --config "$CONFIG" --db scratch.db --junit junit.xml
  artifacts:
    when: always
    paths: [junit.xml]
    reports:
      junit: junit.xml
