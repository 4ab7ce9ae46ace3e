name: poolint
description: Checks the Kubernetes node pools in Terraform and OpenTofu code
branding:
  icon: server
  color: blue

inputs:
  args:
    description: Paths and options for `poolint check`, separated by whitespace
    default: ""
  sarif-file:
    description: Write a SARIF report to this file, instead of annotating the pull request
    default: ""
  working-directory:
    description: The directory to run poolint in
    default: .

runs:
  using: composite
  steps:
    # hashFiles() reads only the workspace, and the action's directory is outside it.
    - id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find Cargo.toml Cargo.lock src rules -type f | LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "hash=$hash" >> "$GITHUB_OUTPUT"
    # Restore and save are separate steps, because actions/cache does not save when the job fails.
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/poolint/bin
        key: poolint-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        toolchain=$(sed -n 's/^rust-version = "\(.*\)".*/\1/p' Cargo.toml)
        rustup toolchain install "$toolchain" --profile minimal --no-self-update
        cargo "+$toolchain" install --locked --force --path . --root "$RUNNER_TEMP/poolint" --target-dir "$RUNNER_TEMP/poolint/target"
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/poolint/bin
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGS: ${{ inputs.args }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        report=(--format github)
        if [ -n "$SARIF_FILE" ]; then report=(--format sarif --output "$SARIF_FILE"); fi
        set -o noglob
        # shellcheck disable=SC2086
        "$RUNNER_TEMP/poolint/bin/poolint" check "${report[@]}" $ARGS
