- id: poolint
  name: poolint
  description: Checks the node pools of every Terraform root module that reads a changed file
  entry: poolint check --pre-commit
  language: rust
  # Matches modules, var files, their templated or encrypted variants, the config, Terragrunt files, and the data
  # files, templates and scripts that file(), templatefile() and local-exec read.
  files: (\.(tf|tofu|tfvars|json|ya?ml)(\.\w+)?|\.(csv|txt|tpl|tmpl|tftpl|template|sh|bash|ps1)|(^|/)(\.poolint|[^/.][^/]*)\.hcl)$
  types: []
  types_or: [file, symlink]
  # pre-commit does not pass deleted files, so the hook always runs and queries git for them.
  always_run: true
  # One process receives all changed files, so each root module is checked once. poolint already uses all cores.
  require_serial: true

- id: poolint-all
  name: poolint (whole repository)
  description: Checks the node pools of every Terraform root module, regardless of which files changed
  entry: poolint check
  language: rust
  always_run: true
  pass_filenames: false
