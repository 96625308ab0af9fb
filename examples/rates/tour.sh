#!/usr/bin/env bash
# Tries this project's assumptions against a stand-in for the rate service, on a copy.
# It needs `oath` and `python3` on PATH, and stops at a command that exits otherwise than it should.
source "$(dirname "$0")/../tour.bash"

# The folder `service` is served on a free port of this machine.
serve python3 -u -m http.server --bind 127.0.0.1 --directory service 0
export OATH_VALUE_SERVICE=$url/

# The proof goes through, but the contract also wants the assumptions checked.
expect 2 check --update
expect 0 verify --assumptions
expect 0 check
expect 0 ledger convert
expect 0 evidence export -o release.evidence
expect 0 evidence verify release.evidence

# The service changes its format. No source has changed, so only trying it again can tell.
echo '{"rate": 15700}' >service/JPY
expect 2 verify --assumptions --show-calls
expect 2 check

# To stop trying the input that fails is to ask less, which needs an acceptance.
edit oath.toml ', { currency = "JPY" }' ''
expect 0 verify --assumptions
expect 2 check
