#!/bin/sh
# Usage: wheel.sh WHEEL SOURCES
# Installs the wheel in a new environment, and proves the sources outside the checkout with the
# Z3 that the wheel brought.
set -eu

case $1 in
*-linux_*.whl) echo "$1 has no manylinux tag" >&2 && exit 1 ;;
esac

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"${PYTHON:-python3}" -m venv "$scratch/venv"
"$scratch/venv/bin/python" -m pip install --quiet --disable-pip-version-check "$1"
cp -R "$2" "$scratch/sources"

cd "$scratch"
env -i OATH_CACHE=cache PATH=/nonexistent venv/bin/oath prove sources --require-proven
