#!/usr/bin/env bash
# Ann publishes to a registry on this machine, and then hands her namespace to Bob.
# It needs `oath` on PATH, and stops at the first command that exits otherwise than it should.
source "$(dirname "$0")/../tour.bash"

expect 0 keygen --out ann
expect 0 keygen --out bob
(umask 077 && printf '["%s", "%s"]' "$(<ann.pub)" "$(<bob.pub)" >keys.json)
serve oath serve --http 127.0.0.1:0 --authorized-keys keys.json --public-reads --store served
export OATH_REGISTRY=$url

expect 0 reserve 'shop/*' --key ann.key
expect 0 publish fees.oath --license MIT --key ann.key --dry-run
expect 0 publish fees.oath --license MIT --key ann.key
expect 0 ls --remote
expect 0 license shop/fee

# Bob may not publish there until Ann has offered him the namespace, and he has accepted it.
edit fees.oath '(/ cents 50)' '(/ cents 40)'
expect 2 publish fees.oath --license MIT --key bob.key --dry-run
expect 0 transfer 'shop/*' --to "$(<bob.pub)" --key ann.key -o shop.offer
expect 0 transfer 'shop/*' --accept shop.offer --key bob.key
expect 0 publish fees.oath --license MIT --key bob.key

# Anyone can check both signatures, without trusting the server.
expect 0 log --remote
expect 0 audit
