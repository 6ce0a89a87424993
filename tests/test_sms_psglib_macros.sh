#!/usr/bin/env bash
# The part of PSGlib's interface that is in the header alone: its constants, and what its macros pass on.
# shellcheck source=tests/shell.sh
source "$(dirname "$0")/shell.sh"
expect 0 "ROM" build "$cases/psglib/duo.psg" --target sms --compat psglib -o audio/

cat >values.c <<'END'
#include "audio/cartune.h"
#define PSGSetMusicVolumeChannelsAttenuation_f(argument) (argument)
_Static_assert(PSGSetMusicVolumeChannelsAttenuation(1, 2, 3, 16 + 4) == 0x4321, "one for each channel");
_Static_assert(PSGSetMusicVolumeAttenuation(16 + 9) == 0x9999, "one for all");
_Static_assert(PSG_STOPPED == 0 && PSG_PLAYING == 1, "the status");
_Static_assert(SFX_CHANNEL0 == 4 && SFX_CHANNEL1 == 8 && SFX_CHANNEL2 == 1 && SFX_CHANNEL3 == 2, "the masks");
_Static_assert(SFX_CHANNELS2AND3 == 3, "the usual mask");
END
cc -fsyntax-only '-D__sdcccall(convention)=' values.c

# A game for PSGlib's multi-bank build compiles to the same code as one without banks.
cat >game.c <<'END'
#include "audio/cartune.h"
void play(void) {
    PSGPlay((void *)duo_psg BANK);
    PSGPlayNoRepeat((void *)duo_psg BANK);
    PSGPlayLoops((void *)duo_psg BANK, 3);
}
END
sed 's/ BANK//' game.c >plain.c
sed 's/ BANK/, duo_psg_bank/' game.c >banked.c
sdcc -mz80 --Werror -c plain.c
sdcc -mz80 --Werror -DPSGLIB_MULTIBANK -c banked.c
cmp <(grep '^T' plain.rel) <(grep '^T' banked.rel) || fail "the bank changes the calls"
