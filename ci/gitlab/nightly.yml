# A nightly run on GitLab CI. Include it from .gitlab-ci.yml, add a schedule, and list the hosts of the
# config's `pool` under HOST: each is a runner tagged with its name, and needs only the driver.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" || $CI_PIPELINE_SOURCE == "web"

stages: [build, run, judge]

default:
  image: debian:12

variables:
  CONFIG: configs/nightly.yaml
  RUN: gitlab-$CI_PIPELINE_ID

build:
  stage: build
  variables:
    WARPCHECK_CACHE: $CI_PROJECT_DIR/.cache
  cache:
    key: builds
    paths: [.cache]
  script:
    - ci/install-toolkits 12.4 12.9 13.2 && ci/build
    # A case that does not build (exit 1) is in the bundle, and fails on each GPU.
    - build/warpcheck build --config "$CONFIG" --db build/builds.db --bundle bundle || test $? = 1
  artifacts:
    paths: [bundle, build/warpcheck]
    expire_in: 1 day

run:
  stage: run
  parallel:
    matrix:
      - HOST: [gpu-node-1, gpu-node-2]
  tags: [$HOST]
  variables:
    # In a container the host's own name is hidden.
    WARPCHECK_HOST: $HOST
  # The verdict is the last job's to give, from every host's record.
  allow_failure: true
  script:
    - mkdir -p records
    - >
      build/warpcheck run --bundle bundle --config "$CONFIG" --db records/scratch.db
      --run-id "$RUN" --label nightly --revision "$CI_COMMIT_SHA" --record "records/$HOST.jsonl"
  artifacts:
    when: always
    paths: [records/*.jsonl]

judge:
  stage: judge
  # Each night continues the database of the one before.
  resource_group: history
  cache:
    key: history
    when: always
    paths: [nightly/warpcheck.db]
  script:
    - mkdir -p nightly
    - build/warpcheck import --config "$CONFIG" records/*.jsonl
    - build/warpcheck report --config "$CONFIG" -o report
    - build/warpcheck prune --config "$CONFIG"
    - build/warpcheck gate "$RUN" --config "$CONFIG" --fail-on new --junit report/junit.xml
  artifacts:
    when: always
    paths: [report, nightly/warpcheck.db]
    reports:
      junit: report/junit.xml
