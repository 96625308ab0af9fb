#!/usr/bin/env bash
# Puts this project through zones, claims, the ledger and diff, evidence and notes, on a copy.
# It needs `oath` on PATH, and stops at the first command that exits otherwise than it should.
source "$(dirname "$0")/../tour.bash"

# Every rule of oath.toml is kept.
expect 0 check
expect 0 ledger api/pay

# A function moves up only when it has earned it.
expect 2 zone promote api/quote
expect 0 zone promote api/pay-all

# What the code cannot say goes into notes.
expect 0 put src
expect 0 note tell capability:debit 'The bank never retries a debit.' --topic retries
expect 0 note tell fee 'A payment of nothing would still cost 30 cents.' \
  --claim '(prop p [] (== (fee 0) 30))'
expect 0 note ask debit retries

# A release carries its evidence.
expect 0 evidence export -o release.evidence
expect 0 evidence verify release.evidence --law oath.toml

# An automated author may change a body, but not so as to break a promise.
cp src/money.oath money.old
edit src/money.oath '(+ 30 (/ amount 50))' '(+ 30 (/ amount 40))'
expect 2 put --keep-spec src/money.oath
mv money.old src/money.oath

# A weaker promise needs a reason, and a reviewer sees both.
cp oath-proofs.lock old.lock
edit src/money.oath '(<= 30 (fee amount))' '(<= 0 (fee amount))'
expect 2 check --update
expect 0 check --update --accept 'the flat part may become a discount'
expect 2 diff old.lock oath-proofs.lock
expect 0 note brief --lock oath-proofs.lock

# A shortcut past the gate is shown by its path.
echo '(defn api/tip [] [(bank Bank) (account Int)] Reply (charge bank account 100))' >>src/service.oath
expect 2 check
