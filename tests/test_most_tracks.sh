#!/usr/bin/env bash
# As many songs and effects as the manual allows build and verify, and one more is refused.
# shellcheck source=tests/shell.sh
source "$(dirname "$0")/shell.sh"
cp "$examples"/../tests/kept/clip.dpcm .

# score CONSOLE VOICE SONGS EFFECTS: no two neighbours sound alike, so that a wrong number fails.
score() {
    local number
    printf 'tune 1\nconsole %s\n' "$1"
    for ((number = 0; number < $3; number++)); do
        if [[ $1 == md ]]; then
            printf 'pattern p%d "clip.dpcm" time=0.%d-0.%d1\nsong s\nplay p%d\n' $number $((number % 3)) $((number % 3)) $number
        else
            printf 'song s\nrows | %s\n1t | %d\n' "$2" $((8 + number % 23))
        fi
    done
    for ((number = 0; number < $4; number++)); do
        printf 'effect e\nrows | %s\n1t | %d vol=%d\n' "$2" $((8 + number % 23)) $((1 + number % 13))
    done
}

for job in nes:pulse1:255 sms:tone0:255 md:tone0:255 a2600:ch0:200; do
    IFS=: read -r console voice effects <<<"$job"
    score "$console" "$voice" 255 "$effects" >most.tune
    expect 0 ROM build most.tune -o "$console/"
    score "$console" "$voice" 256 0 >more.tune
    expect 1 "one more than the 255 songs" build more.tune -o "$console/"
done
