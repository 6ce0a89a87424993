#!/usr/bin/env bash
# What users have today must go on working: each score in kept/ builds, its report keeps its keys, and each game
# there compiles against a new folder. Nothing in kept/ may be changed to make this pass.
# shellcheck source=tests/shell.sh
source "$(dirname "$0")/shell.sh"
cp -r "$examples"/../tests/kept/. .

# keys REPORT: prints each key's path, and whether it has a text, a number, a list or an object.
keys() {
    awk -F '"' '$3 ~ /^: / {
        depth = length($1)
        name[depth] = $2
        for (level in name) if (level + 0 > depth) delete name[level]
        path = ""
        for (level = 0; level <= depth; level++) if (level in name) path = path "." name[level]
        kind = substr($3, 3, 1)
        print path, kind == "" ? "text" : kind ~ /[-0-9]/ ? "number" : kind
    }' "$1" | sort -u
}

assert_keys_kept() {
    grep -q '^.songs.frames number$' <(keys "$1") || fail "the keys of $1 are not understood"
    [[ -z $(comm -23 <(keys "$1") <(keys stdout) | tee /dev/stderr) ]] || fail "the report has lost those keys of $1"
}

for job in nes:nes sms:gg md:gen a2600:a26; do
    expect 0 '"songs"' build "${job%:*}.tune" -o "x.${job#*:}" --json
    assert_keys_kept "${job%:*}.json"
done
expect 0 '"songs"' info nes.tune --json
assert_keys_kept info.json

for game in *-game; do
    make -s -C "$game" CARTUNE="$cartune" >messages 2>&1 || fail "$game does not build: $(cat messages)"
done
