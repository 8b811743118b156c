- id: package-audit
  name: package-audit
  description: Audits the packages that changed, as they are staged.
  entry: package-audit hook pre-commit
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
