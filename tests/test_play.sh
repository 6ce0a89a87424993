#!/usr/bin/env bash
# `cartune play`, with SDL writing its sound to a file; and the report as a page.
# shellcheck source=tests/shell.sh
source "$(dirname "$0")/shell.sh"
export SDL_AUDIODRIVER=disk SDL_DISKAUDIOFILE=sound.raw

score() {
    printf 'tune 1\nsong Long\nspeed 60\nrows | pulse1\n20 | %s\n20 | C-3\nsong Short\nrows | pulse2\n1 | C-4\n' "$1"
    printf 'effect Beep\nrows | noise\n2 | 3\n'
}

# Waits until the running player has printed a line that matches.
await() {
    for _ in $(seq 1200); do
        if grep -qE -- "$1" log; then return; fi
        sleep 0.05
    done
    kill "$player"
    fail "no \"$1\" in: $(cat log)"
}

# With no keys to come, it plays what there is and ends.
score A-3 >game.tune
expect 0 "playing 1/1 Short" play game.tune --track 2 </dev/null
(($(tr -d '\0' <sound.raw | wc -c) > 10000)) || fail "the song was not heard"
expect 0 "Beep took noise" play game.tune --track 3 </dev/null

mkfifo keys
"$cartune" play game.tune --watch <keys 2>log &
player=$!
exec 3>keys
await "playing 1/2 Long"
printf ' .....1' >&3
await "paused 1/2 Long  0:[23].*line 6.*Beep took noise"
score H-3 >game.tune
await "game.tune:5:6: error"
await "paused 1/2 Long  0:[23].*last good build"
score B-3 >new.tune
mv new.tune game.tune
await "paused 1/2 Long  0:[23].*line 6.*reloaded"
printf '\033[C' >&3
await "playing 2/2 Short"
printf q >&3
wait "$player" || fail "exit status $?"

score H-3 >bad.tune
expect 1 "bad.tune:5:6: error" play bad.tune </dev/null
SDL_AUDIODRIVER=none expect 1 "there is no audio device" play game.tune </dev/null
expect 2 "no input file" play
expect 2 "--port takes" studio --port 70000

printf 'tune 1\nsong "</script>@DATA@"\nrows | pulse1\n4 | A-3\n' >page.tune
expect 0 "ROM" build page.tune -o page.html
expect 0 "ROM" build page.tune -o again.html
cmp page.html again.html
grep -qF '"\u003c/script>@DATA@"' page.html || fail "the title is not text"
grep -qF 'data:audio/mpeg' page.html || fail "the page has no sound"

expect 0 "cartune " --version
for console in NES "Master System" "Mega Drive" "Atari 2600"; do
    expect 0 "$console" --help
    expect 0 "$console" build --help
done
