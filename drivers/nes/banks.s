; Songs in banks: the code that stays mapped and enters their players.         SPDX-License-Identifier: MIT-0
;
; Each bank has a player with its own data, and a song that does not fit one bank is a chain of parts. Tables give
; each part's bank and its player's two entries. Only ct_update maps a song's bank. So ct_play and ct_resume leave
; their work in ct_deferred_call, and the next update does that work in place of a tick.

; Flags in ct_deferred_call.
DEFERRED_START  = $80
DEFERRED_RESUME = $40

; In ct_next_parts, in place of a part's number.
NO_NEXT_PART    = $FF
ASK_THE_FLOW    = $FE           ; only with a flow, which limits the parts to fewer than this

; enter_bank: push the address that two tables list for a part, so that the next rts goes to that routine. The tables
; hold each address less 1, as rts needs.   In: Y, the part.   Clobbers: A.
.macro enter_bank low, high
        lda high,y              ; 4
        pha                     ; 3
        lda low,y               ; 4
        pha                     ; 3
.endmacro

; ct_music falls in here, while a song is playing.
.if CT_BANK_STAYS = 0
        jsr ct_map_part
.endif
        lda ct_deferred_call           ; 3
        bne ct_run_deferred_call ; 2
.if CT_VARIES_TEMPO
        follow_tempo
.endif
.if CT_ALL_REGIONS
        pace_ticks
.endif
        ldy ct_part             ; 3
        enter_bank ct_part_ticks_lo, ct_part_ticks_hi
        rts                     ; 6     goes to the player's ct_tick

; ct_run_deferred_call: start the song, or else resume it. With a mixer only a start is ever deferred, and without
; joins a start falls through to the code below.   In: A, ct_deferred_call.   Clobbers: A, X, Y.
ct_run_deferred_call:
        ldx #0                  ; 2
        stx ct_deferred_call           ; 3
.if CT_MIXER = 0
        asl a                   ; 2     DEFERRED_START into the carry
        bcs :+                  ; 2, or 3
        jmp ct_rewrite_levels   ; 3
:
.endif
.if CT_JOINS && CT_BANK_STAYS
        jmp ct_map_and_start    ; 3
.elseif CT_JOINS
        jmp ct_start_part       ; 3
.endif

.if CT_JOINS
; ct_next_part: start the part that follows, and map its bank if that is another. A player jumps here at the end of
; its part's last tick.   Clobbers: A, X, Y.
ct_next_part:
        ldy ct_part             ; 3
        lda ct_next_parts,y     ; 4
    .if CT_FLOW
        cmp #ASK_THE_FLOW       ; 2
        bcc @next               ; 2, or 3
        bne ct_part_is_started  ; 2, or 3  NO_NEXT_PART
        jsr ct_next_section
        ldy ct_part             ; 3
    .else
        cmp #NO_NEXT_PART       ; 2
    .endif
        bcs ct_part_is_started  ; 2, or 3  there is no next part, so the streams loop, or end the song
@next:  sta ct_part             ; 3
    .if CT_SONG_BANKS > 1
        tax                     ; 2
        lda ct_part_banks,x     ; 4     Y is still the old part
        cmp ct_part_banks,y     ; 4
        beq ct_start_part       ; 2, or 3
    .elseif CT_BANK_STAYS
        jmp ct_start_part       ; 3
    .endif
.endif
.if CT_BANK_STAYS || CT_JOINS && CT_SONG_BANKS > 1
ct_map_and_start:
        jsr ct_map_part
.endif
; ct_start_part: start the part in ct_part, whose bank must be mapped.   Clobbers: A, X, Y.
ct_start_part:
        ldy ct_part             ; 3
.if CT_JOINS
        lda ct_part_lengths_lo,y ; 4
        sta ct_ticks_left       ; 3
        lda ct_part_lengths_hi,y ; 4
        sta ct_ticks_left+1     ; 3
.endif
        enter_bank ct_part_starts_lo, ct_part_starts_hi
        lda ct_part_numbers,y   ; 4     its number within its bank
ct_part_is_started:
        rts                     ; 6     after enter_bank, this goes to the player's ct_start

; ct_map_part: have the game map the bank of the part in ct_part.   Clobbers: A, X, Y.
ct_map_part:
        ldy ct_part             ; 3
        lda ct_part_banks,y     ; 4
        ldx #BANK_OF_SONGS      ; 2
        jmp ct_switch_bank      ; 3

; defer_start: choose a song's first part, and leave starting it to the next update.   In: A, the song.
.macro defer_start
    .if CT_FLOW
        jsr ct_first_section
    .elseif CT_SONG_COUNT > 1
        tay
        lda ct_first_parts,y
    .else
        lda #0
    .endif
        sta ct_part
        lda #DEFERRED_START
        sta ct_deferred_call
.endmacro

        play_routine defer_start
