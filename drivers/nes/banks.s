; Songs in banks.                                                              SPDX-License-Identifier: MIT-0
;
; Each bank has a player with its own data, and a song that does not fit one is a chain of parts. Only
; ct_update switches banks, so a call that needs one leaves it an errand, which takes the place of a tick.

ERRAND_START    = $80
ERRAND_RESUME   = $40

; In place of the next part's number.
NO_NEXT_PART    = $FF
ASK_THE_FLOW    = $FE           ; only with a flow, which has fewer parts

; Goes to the routine that two tables list for the part in Y.
.macro enter_bank low, high
        lda high,y              ; 4
        pha                     ; 3
        lda low,y               ; 4
        pha                     ; 3
.endmacro

.if CT_BANK_STAYS = 0
        jsr ct_map_part
.endif
        lda ct_errand           ; 3
        bne ct_run_errand       ; 2
.if CT_ALL_REGIONS
        pace_ticks
.endif
        ldy ct_part             ; 3
        enter_bank ct_part_ticks_lo, ct_part_ticks_hi
        rts

ct_run_errand:
        ldx #0
        stx ct_errand
.if CT_MIXER = 0
        asl a
        bcs :+
        jmp ct_sound_again
:
.endif
.if CT_JOINS && CT_BANK_STAYS
        jmp ct_map_and_start
.elseif CT_JOINS
        jmp ct_start_part
.endif

.if CT_JOINS
; ct_next_part: a player comes here at the end of its part's last tick.
ct_next_part:
        ldy ct_part
        lda ct_next_parts,y
    .if CT_FLOW
        cmp #ASK_THE_FLOW
        bcc @next
        bne ct_part_is_started
        jsr ct_next_section
        ldy ct_part
    .else
        cmp #NO_NEXT_PART
    .endif
        bcs ct_part_is_started  ; the streams loop, or end the song
@next:  sta ct_part
    .if CT_SONG_BANKS > 1
        tax
        lda ct_part_banks,x
        cmp ct_part_banks,y
        beq ct_start_part
    .elseif CT_BANK_STAYS
        jmp ct_start_part
    .endif
.endif
.if CT_BANK_STAYS || CT_JOINS && CT_SONG_BANKS > 1
ct_map_and_start:
        jsr ct_map_part
.endif
ct_start_part:
        ldy ct_part
.if CT_JOINS
        lda ct_part_lengths_lo,y
        sta ct_ticks_left
        lda ct_part_lengths_hi,y
        sta ct_ticks_left+1
.endif
        enter_bank ct_part_starts_lo, ct_part_starts_hi
        lda ct_part_numbers,y
ct_part_is_started:
        rts

ct_map_part:
        ldy ct_part
        lda ct_part_banks,y
        ldx #BANK_OF_SONGS
        jmp ct_switch_bank

.macro order_start
    .if CT_FLOW
        jsr ct_first_section
    .elseif CT_SONG_COUNT > 1
        tay
        lda ct_first_parts,y
    .else
        lda #0
    .endif
        sta ct_part
        lda #ERRAND_START
        sta ct_errand
.endmacro

        play_routine order_start
