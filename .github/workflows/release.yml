# Tests every change. For a tag such as v1.2.3, also compiles the executables, tries each on its own system, and
# publishes them with their checksums.
name: Test and release

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    # Ubuntu 24.04's bubblewrap has no overlays, and Debian 13's has. They also need a /tmp that is not itself one.
    container:
      image: node:22-trixie
      options: --init --privileged
      volumes: [/tmp]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Allow user namespaces, and take the checkout over from the runner, so that git will read it
        run: |
          echo 0 > /proc/sys/kernel/apparmor_restrict_unprivileged_userns
          chown -R root: .
      # The live tests install Ollama with it.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run
      - if: github.ref_type == 'tag'
        run: npx -y deno@2.9.6 task test:install

  compile:
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Require the tag to be the version
        run: test "$GITHUB_REF_NAME" = "v$(jq -r .version package.json)"
      - run: npx -y deno@2.9.6 task compile --all
      - name: Add the npm package
        run: |
          npm pack --pack-destination dist/release
          cd dist/release
          sha256sum gil-*.tgz >> SHA256SUMS
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist/release
          if-no-files-found: error

  try:
    needs: compile
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, file: gil-x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, file: gil-aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, file: gil-x86_64-apple-darwin }
          - { runner: macos-15, file: gil-aarch64-apple-darwin }
          - { runner: windows-2025, file: gil-x86_64-pc-windows-msvc.exe }
          - { runner: windows-11-arm, file: gil-aarch64-pc-windows-msvc.exe }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 10
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: release
      - name: Save, search and undo
        env:
          FILE: ${{ matrix.file }}
        run: |
          gil=$PWD/$FILE
          chmod +x "$gil"
          mkdir project
          cd project
          test "$("$gil" --version)" = "gil ${GITHUB_REF_NAME#v}"
          "$gil" help install
          echo 'function parseDate() {}' > date.js
          "$gil" save
          "$gil" search parse date | grep date.js:1
          rm date.js
          "$gil" undo
          test -s date.js
          "$gil" fsck

  publish:
    needs: [test, try]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: release
      - run: sha256sum --check SHA256SUMS
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes gil-* NOTICES SHA256SUMS
