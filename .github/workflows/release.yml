name: Release

# Pushing a tag creates a draft release. A manual run only builds the artifacts.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The Linux binaries are statically linked, so one wheel works with both glibc and musl.
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-musl, wheel: --compatibility manylinux2014 musllinux_1_2 }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl, wheel: --compatibility manylinux2014 musllinux_1_2 }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update && sudo apt-get install -y musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >> "$GITHUB_ENV"
      - run: rustup toolchain install stable --profile minimal --target "$TARGET" --no-self-update && rustup default stable
      - name: Build the wheel and the binary
        run: |
          pip install 'maturin>=1.17,<2'
          maturin build --release --target "$TARGET" --out dist ${{ matrix.wheel }}
      - name: Install the wheel and lint the example
        run: |
          pip install --no-index --find-links dist poolint
          poolint fixtures/example --fail-on never | grep classification-mismatch
          [ "$GITHUB_REF_TYPE" != tag ] || [ "$(poolint --version)" = "poolint ${GITHUB_REF_NAME#v}" ]
      - name: Archive the binary
        run: |
          name=poolint-$TARGET
          mkdir -p "$name/completions"
          binary=target/$TARGET/release/poolint
          if [ "$RUNNER_OS" = Windows ]; then binary+=.exe; fi
          cp "$binary" LICENSE README.md "$name"
          for shell in bash zsh fish powershell; do poolint completions "$shell" > "$name/completions/poolint.$shell"; done
          if [ "$RUNNER_OS" = Windows ]; then 7z a "dist/$name.zip" "$name"; else tar czf "dist/$name.tar.gz" "$name"; fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum poolint-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes poolint-* SHA256SUMS
