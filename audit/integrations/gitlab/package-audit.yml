# Add `include: .gitlab/package-audit.yml` to .gitlab-ci.yml.
package-audit:
  image: python:3.13
  variables:
    GIT_DEPTH: "0"
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      variables:
        AUDIT_ARGUMENTS: --changed
    - if: $CI_PIPELINE_SOURCE == "schedule"
      variables:
        AUDIT_ARGUMENTS: --all --remote --since-release
  script:
    - pip install --quiet "git+https://github.com/OWNER/package-audit@REV"
    # A merge request's pipeline has neither the target branch nor the tags.
    - git fetch --quiet --tags origin '+refs/heads/*:refs/remotes/origin/*'
    - git remote set-head origin "$CI_DEFAULT_BRANCH"
    - >-
      package-audit $AUDIT_ARGUMENTS --format gitlab=code-quality.json --format junit=package-audit.xml
      --format html=package-audit.html
  artifacts:
    when: always
    paths: [package-audit.html]
    reports:
      codequality: code-quality.json
      junit: package-audit.xml
