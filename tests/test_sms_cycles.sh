#!/usr/bin/env bash
# The counts beside the Master System's instructions are those that the assembler lists, and none is missing from
# what an update runs. For a branch, the listing has the count when it is taken, which comes first.
# shellcheck source=tests/shell.sh
source "$(dirname "$0")/shell.sh"
cp "$examples/sms-game/game.tune" game.tune
sed '/^effect/,$d' game.tune >music.tune
printf 'tune 1\nconsole gg\neffect Pan\nrows | tone0 | noise\n4 | C-3 stereo=left | low\n' >panned.tune

# Reads a listing, in which the update's code and the other calls take turns.
compare() {
    awk '/^ +[0-9A-F]+ .* ct_(set_intensity|seed|go_to|no_effect|mute|volume_to_attenuation|lock|init):/ { past_update = 1 }
        /^ +[0-9A-F]+ .* (pl_tick|ct_mix[a-z_]*):/ { past_update = 0 }
        match($0, /\[ ?[0-9]+\]/) && $1 ~ /^[0-9A-F]+$/ {
            listed = substr($0, RSTART + 1, RLENGTH - 2) + 0
            if (match($0, /; [0-9]+(\/[0-9]+)?( |$)/)) {
                counted++
                if (substr($0, RSTART + 2) + 0 != listed) { print "wrong:", $0; bad = 1 }
            } else if (!past_update) { print "missing:", $0; bad = 1 }
        }
        END { exit bad || counted < 100 }'
}

while read -r -a options; do
    for goal in size speed; do
        expect 0 "ROM" build "${options[@]}" --optimize "$goal" -o audio/
        { echo ".list (me)" && cat audio/cartune.s; } >listed.s
        sdasz80 -l -o listed.rel listed.s
        compare <listed.lst || fail "in a build with ${options[*]}"
    done
done <<'END'
music.tune
game.tune --with volume,mute,cues --target gg
game.tune --with volume --region all
game.tune --compat psglib
game.tune panned.tune --compat psglib --target gg
END
