name: Build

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
        # A Linux build needs a glibc as new as its builder's, so the builder is an old one.
        os: [ubuntu-22.04, windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"

      - name: Install what the Linux build and its smoke test need
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          grep -v '^#' packaging/debian-packages.txt | xargs sudo apt-get install -y
      - name: Install Inno Setup
        if: runner.os == 'Windows'
        run: command -v iscc || choco install innosetup --yes --no-progress

      - run: python packaging/build.py

      - name: Smoke-test the archive and the installed .deb
        if: runner.os == 'Linux'
        run: |
          python -m pip install uv
          uv run pytest packaging/smoke --build="$(echo dist/*.tar.gz)"
          sudo apt-get install -y ./dist/*.deb
          uv run pytest packaging/smoke --build=/usr/bin
      - name: Install, and parse the sample
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          $setup = (Get-Item dist/*-setup.exe).FullName
          Start-Process $setup -ArgumentList /VERYSILENT, /SUPPRESSMSGBOXES -Wait
          & "$env:LOCALAPPDATA/Programs/DocTray/doctray.exe" submit resources/sample.pdf
      - name: Mount the image, and parse the sample
        if: runner.os == 'macOS'
        run: |
          hdiutil attach dist/*.dmg
          /Volumes/DocTray/DocTray.app/Contents/MacOS/doctray submit resources/sample.pdf

      - uses: actions/upload-artifact@v4
        with:
          name: doctray-${{ runner.os }}
          path: dist/
          if-no-files-found: error
