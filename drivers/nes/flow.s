; Songs that branch.                                                           SPDX-License-Identifier: MIT-0
;
; Each section is a part. The compiler has unrolled repeats and transpositions, so the nodes between two sections
; are only decisions with two ways each. docs/nes-format.md specifies them.

.macro init_flow
    .if CT_FLOW_INTENSITY
        lda #0
        sta ct_intensity
    .endif
    .if CT_FLOW_CHANCE
        lda #0
        tax
        jsr ct_seed
    .endif
.endmacro

.segment CT_CODE_SEGMENT

; ct_first_section.   In: A, the song.   Out: A, its first part.   Clobbers: X, Y.
ct_first_section:
.if CT_SONG_COUNT = 1
        lda #0
.endif
        tay
.if CT_FLOW_ENTRIES
        sty ct_song
        lda #0
        sta ct_request
.endif
        lda ct_songs_lo,y
        ldx ct_songs_hi,y
        bne ct_decide           ; always

; ct_next_section.   Out: A, the part to play; carry set if there is none.   Clobbers: X, Y.
ct_next_section:
.if CT_FLOW_ENTRIES
        ldy ct_request
        beq :+
        lda #0
        sta ct_request
        lda ct_entries_lo-1,y
        ldx ct_entries_hi-1,y
        bne ct_decide           ; always
:
.endif
        lda ct_node
        ldx ct_node+1
        bne ct_decide
        sec                     ; a song without a flow has counted through 16 bits
        rts
ct_decide:
@at             = ct_scratch
        sta @at
        stx @at+1
        ldy #0
        lda (@at),y
        iny
        cmp #FLOW_END
        bcc @play
        beq @done
.if CT_FLOW_CHANCE
    .if CT_FLOW_INTENSITY
        lsr a
        bcs @intensity
    .endif
        lda ct_dice             ; a xorshift by 7, 9 and 8, which could never leave 0
        ora ct_dice+1
        bne :+
        inc ct_dice
:       lda ct_dice+1
        lsr a
        lda ct_dice
        ror a
        eor ct_dice+1
        sta ct_dice+1
        ror a
        eor ct_dice
        sta ct_dice
        cmp (@at),y
        iny
        eor ct_dice+1
        sta ct_dice+1
        sbc (@at),y
    .if CT_FLOW_INTENSITY
        jmp @choose
    .endif
.endif
.if CT_FLOW_INTENSITY
@intensity:
        lda ct_intensity
        cmp (@at),y
.endif
.if CT_FLOW_CHANCE || CT_FLOW_INTENSITY
@choose:
        bcc :+
        iny
        iny
:       iny
        lda (@at),y
        tax
        iny
        lda (@at),y
        jmp ct_decide
.endif
@play:  tax
.if CT_SONG_BANKS = 0           ; which have a table of their parts' ticks
        lda (@at),y
        sta ct_ticks_left
        iny
        lda (@at),y
        sta ct_ticks_left+1
        iny
.endif
        lda (@at),y
        sta ct_node+1
        iny
        lda (@at),y
        sta ct_node
        txa
@done:  rts

.if CT_FLOW_INTENSITY
; ct_set_intensity: pick variants and layers from the next section on.   In: A.   Clobbers: nothing.
ct_set_intensity:
        sta ct_intensity
        rts
.endif

.if CT_FLOW_CHANCE
; ct_seed: the same seed gives the same choices.   In: A, its low byte; X, its high.   Clobbers: nothing.
ct_seed:
        sta ct_dice
        stx ct_dice+1
        rts
.endif

.if CT_FLOW_ENTRIES
; ct_go_to: go to an entry when the section ends. One that the playing song does not have is ignored.
; In: A.   Clobbers: A, Y.
ct_go_to:
        cmp #CT_FLOW_ENTRIES
        bcs @done
        tay
        lda ct_entry_songs,y
        cmp ct_song
        bne @done
        iny
        sty ct_request
@done:  rts
.endif
