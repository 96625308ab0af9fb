# Set the repository variable OATH_SOURCE to what pip should install oath from.
name: proofs
on: [pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 2
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install "$OATH_SOURCE"
        env:
          OATH_SOURCE: ${{ vars.OATH_SOURCE }}
      - run: oath check --base HEAD^1 --no-cache --github --markdown "$GITHUB_STEP_SUMMARY" --junit proofs.xml
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: proofs
          path: proofs.xml
