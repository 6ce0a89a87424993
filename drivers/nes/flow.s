; Songs that branch: choosing the next section.                                SPDX-License-Identifier: MIT-0
;
; A song's flow is a graph of nodes, which docs/nes/format.md specifies. A node plays a section, ends the song, or
; decides between two other nodes, by chance or by the intensity. Each section is one part, because the compiler has
; written out repeats and transpositions. ct_node is the node that follows the section now playing.

; init_flow: give the intensity and the random state their first values.   Clobbers: A, X.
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

; ct_first_section: follow a song's flow from its start.
; In: A, the song.   Out: A, its first part.   Clobbers: X, Y, ct_scratch.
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
        bne ct_decide           ; always, as no node lies in the zero page

; ct_next_section: follow the flow from the section that is ending, or from the entry that the game has asked for.
; Out: A, the part to play; carry set if there is none.   Clobbers: X, Y, ct_scratch.
ct_next_section:
.if CT_FLOW_ENTRIES
        ldy ct_request          ; 3
        beq :+                  ; 2, or 3
        lda #0                  ; 2
        sta ct_request          ; 3
        lda ct_entries_lo-1,y   ; 4
        ldx ct_entries_hi-1,y   ; 4
        bne ct_decide           ; 3     always, as no node lies in the zero page
:
.endif
        lda ct_node             ; 3
        ldx ct_node+1           ; 3
        bne ct_decide           ; 3, or 2
        sec                     ; 2     this song has no flow, and its countdown has only wrapped round
        rts                     ; 6
; ct_decide: follow decisions from the node at X (high) and A (low). Y steps through each node's bytes.
ct_decide:
@at             = ct_scratch
        sta @at                 ; 3
        stx @at+1               ; 3
        ldy #0                  ; 2
        lda (@at),y             ; 5
        iny                     ; 2
        cmp #FLOW_END           ; 2
        bcc @play               ; 2, or 3
        beq @done               ; 2, or 3  with the carry set
.if CT_FLOW_CHANCE
    .if CT_FLOW_INTENSITY
        lsr a                   ; 2     the carry is clear for FLOW_CHANCE, and set for FLOW_INTENSITY
        bcs @intensity          ; 2, or 3
    .endif
        lda ct_dice             ; 3     ct_dice is the random state; a xorshift would never leave 0
        ora ct_dice+1           ; 3
        bne :+                  ; 3, or 2
        inc ct_dice             ; 5
:       lda ct_dice+1           ; 3     a 16-bit xorshift by 7, 9 and 8
        lsr a                   ; 2
        lda ct_dice             ; 3
        ror a                   ; 2
        eor ct_dice+1           ; 3
        sta ct_dice+1           ; 3
        ror a                   ; 2
        eor ct_dice             ; 3
        sta ct_dice             ; 3
        cmp (@at),y             ; 5     this and the sbc below compare the number with the threshold
        iny                     ; 2
        eor ct_dice+1           ; 3
        sta ct_dice+1           ; 3
        sbc (@at),y             ; 5
    .if CT_FLOW_INTENSITY
        jmp @choose             ; 3
    .endif
.endif
.if CT_FLOW_INTENSITY
@intensity:
        lda ct_intensity        ; 3
        cmp (@at),y             ; 5
.endif
.if CT_FLOW_CHANCE || CT_FLOW_INTENSITY
@choose:
        bcc :+                  ; 2, or 3  below the threshold, take the first of the two addresses
        iny                     ; 2
        iny                     ; 2
:       iny                     ; 2
        lda (@at),y             ; 5
        tax                     ; 2
        iny                     ; 2
        lda (@at),y             ; 5
        jmp ct_decide           ; 3
.endif
@play:  tax                     ; 2
.if CT_SONG_BANKS = 0           ; with banks, a table has each part's ticks
        lda (@at),y             ; 5
        sta ct_ticks_left       ; 3
        iny                     ; 2
        lda (@at),y             ; 5
        sta ct_ticks_left+1     ; 3
        iny                     ; 2
.endif
        lda (@at),y             ; 5
        sta ct_node+1           ; 3
        iny                     ; 2
        lda (@at),y             ; 5
        sta ct_node             ; 3
        txa                     ; 2     the carry is still clear from the comparison with FLOW_END
@done:  rts                     ; 6

.if CT_FLOW_INTENSITY
; ct_set_intensity: pick variants and layers from the next section on.   In: A.   Clobbers: nothing.
ct_set_intensity:
        sta ct_intensity
        rts
.endif

.if CT_FLOW_CHANCE
; ct_seed: seed the random choices. The same seed gives the same choices.
; In: A, its low byte; X, its high.   Clobbers: nothing.
ct_seed:
        sta ct_dice
        stx ct_dice+1
        rts
.endif

.if CT_FLOW_ENTRIES
; ct_go_to: go to an entry when the section ends. An entry that the playing song does not have is ignored.
; In: A, the entry.   Clobbers: A, Y.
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
