#!/usr/bin/env bash
# The cache saves work, and never changes a result.
# shellcheck source=tests/shell.sh
source "$(dirname "$0")/shell.sh"

"$cartune" build song.txt -o song.nsf >/dev/null
printf 'tune 1\nsongs "song.nsf"\neffect Mute\nrows | noise\n1 | ---\n' >game.tune
mkdir bin
printf '#!/bin/sh\necho >>%q\nexec %q "$@"\n' "$PWD/runs" "$(command -v ca65)" >bin/ca65
chmod +x bin/ca65
PATH=$PWD/bin:$PATH

# result FOLDER [OPTION...]: leaves a build's files, report and messages there, and its runs of ca65 in `runs`.
result() {
    local folder=$1
    shift
    rm -rf audio "$folder"
    : >runs
    "$cartune" build game.tune -o audio/ "$@" >report 2>&1 || fail "$(cat report)"
    mv report audio && mv audio "$folder"
}
is_right() {
    result got "$@"
    diff -r wanted got || fail "the cache has changed the result"
}
is_fetched() {
    is_right
    [[ ! -s runs ]] || fail "it was built again"
}
is_built() {
    is_right "$@"
    [[ -s runs ]] || fail "it was not built again"
}

result wanted
grep -q "never sounds" wanted/report
export XDG_CACHE_HOME=$PWD/home
is_built
[[ ! -e home ]] || fail "a cache that is off was written"
unset CARTUNE_CACHE
is_built
is_fetched
[[ $(stat -c %a home/cartune) == 700 ]] || fail "others can read the cache"
expect 1 "never sounds" build game.tune -o audio/ -Werror
expect 1 "never sounds" build game.tune -o audio/ -Werror

# Whatever a build is made from is in its key.
echo '# newer' >>bin/ca65
is_built
CARTUNE_CACHE=off result wanted --with volume
is_built --with volume
"$cartune" build song.txt --track 2 -o song.nsf >/dev/null
CARTUNE_CACHE=off result wanted
is_built

# Damage: a changed byte, a cut, another entry's content, and a folder in an entry's place.
for entry in home/cartune/*; do printf '\xA5\x5A' | dd of="$entry" bs=1 seek=200 conv=notrunc status=none; done
is_built
is_fetched
truncate -s 9 home/cartune/*
is_built
largest=$(find home/cartune -type f -size +1k | head -n 1)
cp "$largest" other && for entry in home/cartune/*; do cp other "$entry"; done
is_right
for entry in home/cartune/*; do rm "$entry" && mkdir "$entry"; done
is_built
rm -r home/cartune

# It cannot be written, even by root; and it is shared by several builds.
CARTUNE_CACHE=$PWD/song.txt/cache is_built
builds=()
for number in 1 2 3 4; do
    mkdir "$number" && cp game.tune song.nsf "$number"
    (cd "$number" && "$cartune" build game.tune -o audio/ >report 2>&1 && mv report audio) &
    builds+=($!)
done
for number in 1 2 3 4; do
    wait "${builds[number - 1]}"
    diff -r wanted "$number/audio"
done
is_fetched

# The oldest entries go at the limit, and the user's own files stay.
old=home/cartune/$(printf 'a%.0s' {1..64}).entry
head -c 1M /dev/zero | tee "$old" >home/cartune/mine
touch -d '1 hour ago' "$old" home/cartune/mine
CARTUNE_CACHE_MB=1 expect 0 "" build song.txt -o small.nsf
[[ ! -e $old && -e home/cartune/mine ]] || fail "the limit is not kept"
is_fetched
