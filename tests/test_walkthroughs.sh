#!/usr/bin/env bash
# Follows the manual's two walk-throughs, with the commands, files and output that the pages themselves show.
# A second argument names a folder in which to leave the programmer's ROM, for a check that has an emulator.
keep=${2:+$(realpath "$2")}
# shellcheck source=tests/shell.sh
source "$(dirname "$0")/shell.sh"

mkdir build
ln -s "$cartune" build/cartune
ln -s "$examples" examples
studio=''
trap '[[ -z $studio ]] || kill "$studio"; rm -rf "$scratch"' EXIT

# eventually WHAT COMMAND...: the command succeeds within a minute.
eventually() {
    for _ in {1..600}; do
        if "${@:2}"; then return; fi
        sleep 0.1
    done
    fail "$1 never happens"
}

# studio_serves PATH PATTERN
studio_serves() {
    local port
    port=$(grep -oP 'http://127\.0\.0\.1:\K\d+' "$scratch/studio.log") || return
    (
        exec 3<>"/dev/tcp/127.0.0.1/$port"
        printf 'GET %s HTTP/1.0\r\nHost: 127.0.0.1:%s\r\n\r\n' "$1" "$port" >&3
        timeout 10 grep -aqE "$2" <&3
    )
}

# A reader leaves the studio running in another terminal, and waits for it to show the song.
cartune() {
    if [[ $1 != studio ]]; then
        command cartune "$@"
        return
    fi
    env cartune "$@" --no-browser >"$scratch/studio.log" &
    studio=$!
    eventually "the studio's first build" studio_serves /build '"frames": ?1440\b'
}

# An `sh` block is run. A `text` block is what the last one printed, where a line of "..." stands for any lines.
# Any other block is saved under the name that ends the line before it.
follow() {
    local line kind='' block='' file='' printed='' wanted
    cd "$scratch"
    while IFS= read -r -u 4 line; do
        if [[ -z $kind && $line == '```'* ]]; then
            kind=${line#'```'} block=''
        elif [[ -z $kind ]]; then
            if [[ $line =~ \`([^\`]+)\`:$ ]]; then file=${BASH_REMATCH[1]}; fi
        elif [[ $line != '```' ]]; then
            block+=$line$'\n'
        else
            case $kind in
                sh)
                    eval "$block" >"$scratch/printed" 2>"$scratch/messages"
                    [[ ! -s $scratch/messages ]] || fail "$1: $block complains: $(cat "$scratch/messages")"
                    printed=$(cat "$scratch/printed")$'\n'
                    ;;
                text)
                    wanted=${block//$'...\n'/*}
                    # shellcheck disable=SC2053 # it is a pattern
                    [[ $printed == $wanted ]] || fail "$1 shows"$'\n'"${block}but cartune prints"$'\n'"$printed"
                    ;;
                *) printf %s "$block" >"$file" ;;
            esac
            kind=''
        fi
    done 4<"$examples/../docs/$1"
}

set -E
trap 'cat "$scratch/messages" >&5' ERR
exec 5>&2

follow walkthrough-programmer.md
[[ $(head -c 3 hello.nes) == NES && $(stat -c %s hello.nes) == 32784 ]] || fail "hello.nes is no cartridge"
[[ $(echo audio/*.{h,inc,md,s}) == "audio/cartune.h audio/cartune.inc audio/README.md audio/cartune.s" ]] ||
    fail "the folder has $(ls audio)"
grep -q ct_fade audio/cartune.h || fail "no ct_fade"
[[ -z $keep ]] || cp hello.nes "$keep"

follow walkthrough-composer.md
eventually "the studio's page" studio_serves / '<title>'
eventually "the studio's build of the save" studio_serves /build '"frames": ?1152\b'
for name in "Lantern Run" Jump; do
    grep -q "$name" report.html || fail "the report lacks $name"
done
[[ $(head -c 3 test.nes) == NES && $(head -c 4 album.nsf) == NESM && $(head -c 4 song.wav) == RIFF ]] ||
    fail "an output is not of its kind"
