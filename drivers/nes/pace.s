; Playing six ticks in five frames, for 60 Hz data on a 50 Hz console.         SPDX-License-Identifier: MIT-0
;
; Each frame adds a fifth of a tick to ct_debt, and a whole tick of debt is paid by playing two ticks in one frame.
; Two slow ticks must never share a frame. So the compiler measures every tick, and lists the light ones: those that
; are quick enough to share a frame with the next. ct_light_tick_wait counts down to each of those.
;
; An entry of the list is a run of equal gaps between light ticks: how many in its top five bits, and the gap less 2
; in its low three. docs/nes/format.md specifies it.

TICK_DEBT       = 5             ; a whole tick, in fifths
RUN_COUNT_UNIT  = 8             ; 1 in an entry's count of gaps

; For the compiler's bound on a frame: a second tick takes at least this many cycles less than a call of ct_music.
SECOND_TICK_SAVING = 29

; load_light_tick_entry: read the list's current byte.   Out: A and the flags; by index, also Y, its place.
.macro load_light_tick_entry
    .if CT_LIGHT_TICKS_MODE = CT_BY_INDEX
        load_byte ct_light_ticks_at, CT_BY_INDEX, ct_music_light_ticks-1
    .else
        load_byte ct_light_ticks_at, CT_LIGHT_TICKS_MODE
    .endif
.endmacro

; find_light_tick: set ct_light_tick_wait to the ticks from this light tick to the next, in a new scope called `name`.
; Out: carry clear.   Clobbers: A, Y.
.macro find_light_tick name
    .scope name
LANE            = 0             ; these variables belong to no lane
        lda ct_light_tick_run         ; 3
        sec                     ; 2
        sbc #RUN_COUNT_UNIT     ; 2
        cmp #RUN_COUNT_UNIT     ; 2
        bcs found               ; 3, or 2  the run has gaps left
        advance ct_light_ticks_at, CT_LIGHT_TICKS_MODE ; 5
        load_light_tick_entry   ; 7
        bne found               ; 3, or 2  a 0 is a jump, and its target follows
    .if CT_LIGHT_TICKS_MODE = CT_BY_INDEX
        lda ct_music_light_ticks,y   ; 4     the byte after the 0
    .else
        advance ct_light_ticks_at, CT_LIGHT_TICKS_MODE ; 8
        load_light_tick_entry   ; 7
        pha                     ; 3
        advance ct_light_ticks_at, CT_LIGHT_TICKS_MODE ; 8
        load_light_tick_entry   ; 7
        sta ct_light_ticks_at+1       ; 3
        pla                     ; 4
    .endif
        sta ct_light_ticks_at         ; 3
        load_light_tick_entry   ; 7
found:  sta ct_light_tick_run         ; 3
        and #RUN_COUNT_UNIT - 1 ; 2
        clc                     ; 2
        adc #2                  ; 2
        sta ct_light_tick_wait        ; 3
    .endscope
.endmacro

; pace_ticks: play an extra tick first, if one is owed and this tick is light. The code that plays one tick must
; follow: this falls into it, and calls it for the extra one.   Clobbers: A, X, Y.   Cycles: 6 at 60 Hz.
.macro pace_ticks
        bit ct_region           ; 3
        bpl ct_one_tick         ; 3, or 2
        inc ct_debt             ; 5
        dec ct_light_tick_wait        ; 5
        bne ct_one_tick         ; 3, or 2
ct_at_light_tick:
    .if CT_JOINS || CT_SONG_BANKS || CT_VARIES_TEMPO
        jsr ct_find_light_tick
    .else
        for_one_lane find_light_tick, light_ticks
    .endif
        lda ct_debt             ; 3
        sbc #TICK_DEBT - 1      ; 2     the carry is clear, which takes 1 more
        bcc ct_one_tick         ; 2, or 3
        sta ct_debt             ; 3
        jsr ct_one_tick
        dec ct_light_tick_wait        ; 5
    .if CT_JOINS                ; only a new part's first tick can be a light one straight after another
        bne ct_one_tick         ; 3, or 2
        jsr ct_find_light_tick
    .endif
ct_one_tick:
.endmacro

; ct_find_light_tick: find_light_tick as a routine, for the builds in which pace_ticks does not have it in line.
.macro find_light_tick_routine
    .if CT_ALL_REGIONS && CT_SONG_COUNT && (CT_JOINS || CT_SONG_BANKS || CT_VARIES_TEMPO)
ct_find_light_tick:
        for_one_lane find_light_tick, light_ticks
        rts                     ; 6
    .endif
.endmacro
