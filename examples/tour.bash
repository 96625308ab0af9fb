# What the tours share. A tour that sources this file goes on in a copy of its own folder.
set -euo pipefail
copy=$(mktemp -d)
server=
trap '[[ -z $server ]] || kill "$server"; rm -rf "$copy"' EXIT
cp -R "$(dirname "$0")"/. "$copy"
cd "$copy"
export OATH_STORE=codebase OATH_CACHE=cache OATH_AUTHOR=tour
unset OATH_REGISTRY OATH_KEY OATH_TOKEN

# expect STATUS ARGUMENT...: runs oath, and ends the tour unless it exits with STATUS.
expect() {
  local wanted=$1 status=0
  shift
  printf '\n$ oath %s\n' "$*"
  oath "$@" || status=$?
  if ((status != wanted)); then
    echo "that should have exited with $wanted, not $status" >&2
    exit 1
  fi
}

# edit FILE OLD NEW
edit() {
  printf '\n# In %s, `%s` becomes `%s`\n' "$@"
  local text
  text=$(<"$1")
  printf '%s\n' "${text/"$2"/$3}" >"$1"
}

# serve COMMAND...: starts a server, waits until it prints its address, and sets `url` to that.
serve() {
  "$@" >server.log 2>&1 &
  server=$!
  until url=$(grep -osm1 'http://127\.0\.0\.1:[0-9]*' server.log); do
    kill -0 "$server" 2>/dev/null || { cat server.log >&2 && server= && exit 1; }
    sleep 0.1
  done
}
