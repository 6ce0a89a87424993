#!/usr/bin/env bash
# A folder with the calls of FamiStudio's engine: from C, from assembly, and with its bank callback.
# shellcheck source=tests/shell.sh
source "$(dirname "$0")/shell.sh"

# The simulator runs the C as a game would. The song's and the effect's first writes stay in its plain memory.
cat >sound.tune <<'END'
tune 1
song First
  rows | pulse1
     8 | C-3 vol=3
song Second
  rows | pulse1
     8 | C-3 vol=5
effect Low
  rows | pulse2
     8 | C-3 vol=7
effect High
  rows | pulse2
     8 | C-3 vol=9
END
expect 0 ROM build sound.tune --compat famistudio -o audio/
cat >game.c <<'END'
#include "audio/cartune.h"
#define VOLUME(address) (*(unsigned char *)(address) & 15)
extern unsigned char second_songs[], second_effects[], old_data[];
int main(void) {
    famistudio_init(FAMISTUDIO_PLATFORM_NTSC, second_songs), famistudio_sfx_init(second_effects);
    famistudio_music_play(0), famistudio_sfx_play(0, FAMISTUDIO_SFX_CH1), famistudio_update();
    if (VOLUME(0x4000) != 5 || VOLUME(0x4004) != 9) return 1;
    famistudio_music_pause(FAMISTUDIO_PAUSE), famistudio_sfx_sample_play(1), famistudio_update();
    if (VOLUME(0x4000) != 0 || VOLUME(0x4004) != 9) return 2;
    famistudio_music_pause(FAMISTUDIO_PLAY), famistudio_update();
    if (VOLUME(0x4000) != 5) return 3;
    famistudio_init(FAMISTUDIO_PLATFORM_NTSC, old_data), famistudio_sfx_init(old_data);
    famistudio_music_play(0), famistudio_sfx_play(0, FAMISTUDIO_SFX_CH3), famistudio_update();
    if (VOLUME(0x4000) != 3 || VOLUME(0x4004) != 7) return 4;
    famistudio_music_stop(), famistudio_update();
    return VOLUME(0x4000) != 0 ? 5 : 0;
}
END
cat >labels.s <<'END'
.include "audio/cartune.inc"
.export _second_songs: abs = CT_SONG_SECOND, _second_effects: abs = CT_SFX_HIGH, _old_data
_old_data:
.addr famistudio_init, famistudio_update, famistudio_music_play, famistudio_music_pause, famistudio_music_stop
.addr famistudio_sfx_init, famistudio_sfx_play, famistudio_sfx_sample_play
.assert FAMISTUDIO_SFX_CH0 = 0 && FAMISTUDIO_SFX_CH1 = 15, lderror
.assert FAMISTUDIO_SFX_CH2 = 30 && FAMISTUDIO_SFX_CH3 = 45, lderror
; The names that the engine's own C header calls.
.import _famistudio_init, _famistudio_sfx_init, _famistudio_sfx_play
.assert _famistudio_init = famistudio_init && _famistudio_sfx_init = famistudio_sfx_init, lderror
.assert _famistudio_sfx_play = famistudio_sfx_play, lderror
END
cl65 -t sim6502 -O -o game game.c labels.s audio/cartune.s 2>messages || fail "$(cat messages)"
[[ ! -s messages ]] || fail "cl65 complains: $(cat messages)"
sim65 game || fail "step $? of the C game goes wrong"

# The engine's names stay when the driver's own get a prefix.
expect 0 ROM build sound.tune --compat famistudio --prefix menu -o audio/
sed -i 's/CT_S/MENU_S/g' labels.s
cl65 -t sim6502 -O -o game game.c labels.s audio/cartune.s
sim65 game || fail "step $? of the C game goes wrong with a prefix"

# With samples in banks, the driver asks the callback for them, and ct_switch_bank only for songs.
for number in 1 2 3; do
    head -c 4081 /dev/zero | tr '\0' "$number" >"$number.dmc"
    printf 'sample s%d "%d.dmc"\neffect "Sample %d"\nrows | dpcm\n8 | s%d\n' $number{,,,} >>sound.tune
done
for dialect in ca65 xa; do
    expect 0 ROM build sound.tune --compat famistudio --bank-size 8K --dialect $dialect -o $dialect/
done
ca65 ca65/cartune.s -o sound.o
od65 --dump-imports sound.o >imports
for routine in famistudio_dpcm_bank_callback ct_switch_bank; do
    grep -q "\"$routine\"" imports || fail "ca65's driver does not call $routine"
    grep -q "<($routine+0)" xa/cartune.s || fail "xa's driver does not call $routine"
done
