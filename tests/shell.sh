# shellcheck shell=bash
# Sourced by the tests that run the program, which is their argument. Leaves them in a scratch folder.
set -euo pipefail
cartune=$(realpath "$1")
examples=$(realpath "$(dirname "$0")/../examples")
# shellcheck disable=SC2034 # only some tests use it
cases=$(realpath "$(dirname "$0")/cases")
export CARTUNE_CACHE=off
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp "$examples/lantern-run.txt" song.txt
cp "$examples/nes-game/effects.txt" effects.txt

fail() {
    echo "FAIL line ${BASH_LINENO[-2]}: $*" >&2
    exit 1
}

# expect STATUS TEXT ARGUMENT...: cartune exits with STATUS and prints TEXT, on either stream.
expect() {
    local wanted_status=$1 wanted_text=$2 status=0
    shift 2
    "$cartune" "$@" >stdout 2>stderr || status=$?
    [[ $status == "$wanted_status" ]] || fail "exit status $status: $(cat stderr)"
    grep -qF -- "$wanted_text" stdout stderr || fail "no \"$wanted_text\" in: $(cat stdout stderr)"
}
