name: Publish the book

on:
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      allow_missing:
        description: Publish even if a series of the paper is missing
        type: boolean
        default: false

permissions:
  contents: read

concurrency:
  group: publish

env:
  RHSAC_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
  RHSAC_CACHE: ${{ github.workspace }}/_build/data
  RHSAC_DATA: ${{ github.workspace }}/sheets # sample sheets, if a series needs one

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
          cache: pip
          cache-dependency-path: constraints.txt
      - run: python -m pip install --constraint constraints.txt --editable .
      - uses: actions/cache/restore@v6
        with:
          path: ${{ env.RHSAC_CACHE }}
          key: data-${{ github.run_id }}
          restore-keys: data-
      - name: Run the paper's three series
        id: series
        continue-on-error: true # The book is built even so, and says why a series is missing.
        run: rhsac reproduce blood_ms prostate stomach
      - uses: actions/cache/save@v6
        if: hashFiles('_build/data/*') != ''
        with:
          path: ${{ env.RHSAC_CACHE }}
          key: data-${{ hashFiles('_build/data/*') }}
      - name: Build the book
        run: |
          rhsac reproduce simulated
          rhsac book --no-run
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html
          include-hidden-files: true
      - uses: actions/upload-artifact@v7
        with:
          name: notebooks
          path: _build/html/downloads/notebooks
          include-hidden-files: true # The notebooks read .links.json.
      - name: Keep the published book if a series of the paper is missing
        if: >-
          steps.series.outcome != 'success'
          && !inputs.allow_missing && vars.RHSAC_ALLOW_MISSING != 'true'
        run: |
          echo "::error::A series of the paper did not run, so nothing is published. Its step says why."
          exit 1

  notebooks:
    name: Push the notebooks that Binder opens
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: notebooks
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sed --in-place "s/^ARG REVISION=.*/ARG REVISION=$GITHUB_SHA/" Dockerfile
          gh auth setup-git
          git init --initial-branch notebooks
          git add --all
          git -c user.name="$GITHUB_ACTOR" -c user.email="$GITHUB_ACTOR@users.noreply.github.com" \
            commit --message "Generate the notebooks of $GITHUB_SHA"
          git push --force "$RHSAC_REPOSITORY" notebooks

  deploy:
    needs: [build, notebooks]
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5
