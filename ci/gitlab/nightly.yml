# A nightly run on GitLab CI. Include it from .gitlab-ci.yml, add a schedule, and list the hosts of the config's `pool`
# under WARPCHECK_HOST: each is a runner tagged with its name, and needs only the driver. One more runner, tagged
# `history`, keeps the database, so its folder must outlive the job. Start the first night by hand, with the variable
# WARPCHECK_FIRST_NIGHT set to true. Nothing here is global, so the project's other jobs are unaffected.
.warpcheck:
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" || $CI_PIPELINE_SOURCE == "web"
  image: debian:12
  variables:
    CONFIG: configs/nightly.yaml
    RUN: gitlab-$CI_PIPELINE_ID

warpcheck-build:
  extends: .warpcheck
  needs: []
  variables:
    WARPCHECK_CACHE: $CI_PROJECT_DIR/.cache
  cache:
    key: warpcheck-builds
    paths: [.cache]
  script:
    - ci/install-toolkits 12.4 12.9 13.2 && ci/build
    # A case that does not build (exit 1) is in the bundle, and fails on each GPU.
    - >
      PATH=~/.local/share/warpcheck/portable/bin:$PATH
      build/warpcheck build --config "$CONFIG" --db build/builds.db --bundle bundle || test $? = 1
  artifacts:
    paths: [bundle, build/warpcheck]
    expire_in: 3 days

warpcheck-run:
  extends: .warpcheck
  needs: [warpcheck-build]
  parallel:
    matrix:
      - WARPCHECK_HOST: [gpu-node-1, gpu-node-2]
  tags: [$WARPCHECK_HOST]
  # The verdict is the last job's to give, from every host's record.
  allow_failure: true
  script:
    - mkdir -p records
    - >
      build/warpcheck run --bundle bundle --config "$CONFIG" --db records/scratch.db
      --run-id "$RUN" --label nightly --revision "$CI_COMMIT_SHA" --record "records/$WARPCHECK_HOST.jsonl"
  artifacts:
    when: always
    paths: [records/*.jsonl]
    expire_in: 1 week

warpcheck-judge:
  extends: .warpcheck
  needs: [warpcheck-build, warpcheck-run]
  tags: [history]
  resource_group: warpcheck-history
  script:
    - ci/judge "$CONFIG" "$RUN" report records/*.jsonl
  artifacts:
    when: always
    paths: [report]
    reports:
      junit: report/junit.xml
