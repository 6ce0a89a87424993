; Songs in banks.                                                              SPDX-License-Identifier: MIT-0
;
; Each bank has a player with its own data, and a song that does not fit one is a chain of parts. Only
; ct_update switches banks, so a call that needs one leaves it an errand, which takes the place of a tick.

ERRAND_START    = $80
ERRAND_RESUME   = $40

.pushseg
.segment CT_RAM_SEGMENT
ct_part:        .res 1
ct_errand:      .res 1
ct_chosen_part: .res CT_FLOW    ; to follow this section, or FLOW_END
.popseg

; Goes to the routine that two tables list for the part.
.macro enter_bank low, high
        ldy ct_part
        lda high,y
        pha
        lda low,y
        pha
.endmacro

.if CT_BANK_STAYS = 0
        jsr ct_map_part
.endif
        lda ct_errand
        bne ct_run_errand
ct_enter_tick:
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
.if CT_BANK_STAYS
ct_start_part:
        jsr ct_map_part
.endif
ct_enter_start:
        enter_bank ct_part_starts_lo, ct_part_starts_hi
        lda ct_part_numbers,y
        rts

; ct_next_part: a player comes here, in place of a tick, when its part has ended.
ct_next_part:
        ldy ct_part
        lda ct_next_parts,y
.if CT_FLOW
        cmp #FLOW_END           ; a section's last part has no number here
        bcc :+
        lda ct_chosen_part
        cmp #FLOW_END
        bcc :+
        jmp ct_end_song
:
.endif
        sta ct_part
.if CT_BANK_STAYS
        jsr ct_start_part
.else
        jsr ct_map_part
        jsr ct_enter_start
.endif
        jmp ct_enter_tick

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
