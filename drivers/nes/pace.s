; Six ticks in five frames, for a console at 50 Hz.                            SPDX-License-Identifier: MIT-0
;
; Each frame adds a fifth of a tick to a debt, which is paid by playing two ticks in one frame. The compiler has
; measured every tick, and lists those that have room for the next beside them, so two slow ticks never meet.
; docs/nes-format.md specifies the list.

TICK_DEBT       = 5
ROOM_RUN        = 8             ; one more gap in a run, above the bits of its length

; What the second tick of a frame is spared, at least, of a call of ct_music.
SECOND_TICK_SAVING = 29

.macro load_rooms
    .if CT_ROOMS_MODE = CT_BY_INDEX
        load_byte ct_rooms_at, CT_BY_INDEX, ct_music_rooms-1
    .else
        load_byte ct_rooms_at, CT_ROOMS_MODE
    .endif
.endmacro

; Sets ct_room_wait to the ticks from this room to the next.   Clobbers: A, Y.
.macro find_room name
    .scope name
LANE            = 0
        lda ct_room_run         ; 3
        sec                     ; 2
        sbc #ROOM_RUN           ; 2
        cmp #ROOM_RUN           ; 2
        bcs found               ; 3, or 2
        advance ct_rooms_at, CT_ROOMS_MODE ; 5
        load_rooms              ; 7
        bne found               ; 3, or 2 at the list's loop
    .if CT_ROOMS_MODE = CT_BY_INDEX
        lda ct_music_rooms,y   ; 4
    .else
        advance ct_rooms_at, CT_ROOMS_MODE ; 8
        load_rooms              ; 7
        pha                     ; 3
        advance ct_rooms_at, CT_ROOMS_MODE ; 8
        load_rooms              ; 7
        sta ct_rooms_at+1       ; 3
        pla                     ; 4
    .endif
        sta ct_rooms_at         ; 3
        load_rooms              ; 7
found:  sta ct_room_run         ; 3
        and #ROOM_RUN - 1       ; 2
        clc                     ; 2
        adc #2                  ; 2
        sta ct_room_wait        ; 3
    .endscope
.endmacro

; Runs into the code that plays a tick, which it may first call as well.
.macro pace_ticks
        bit ct_region           ; 3
        bpl ct_one_tick         ; 3, or 2
        inc ct_debt             ; 5
        dec ct_room_wait        ; 5
        bne ct_one_tick         ; 3, or 2
ct_has_room:
    .if CT_JOINS || CT_SONG_BANKS
        jsr ct_find_room
    .else
        for_one_lane find_room, rooms
    .endif
        lda ct_debt             ; 3
        sbc #TICK_DEBT - 1      ; 2     the carry is clear
        bcc ct_one_tick         ; 2, or 3
        sta ct_debt             ; 3
        jsr ct_one_tick
        dec ct_room_wait        ; 5
    .if CT_JOINS                ; only a new part can have room again at once
        bne ct_one_tick         ; 3, or 2
        jsr ct_find_room
    .endif
ct_one_tick:
.endmacro

; Where pace_ticks does not have the code in line.
.macro find_room_routine
    .if CT_ALL_REGIONS && (CT_JOINS || CT_SONG_BANKS)
ct_find_room:
        for_one_lane find_room, rooms
        rts                     ; 6
    .endif
.endmacro
