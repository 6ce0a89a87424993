; Konami's VRC7: six FM voices and one custom patch. See kinds.s.              SPDX-License-Identifier: MIT-0
;
; A voice's timbre has its patch in the high nibble, and in the low 0 while the key is down, 1 once it is up, or 2 for
; the slow release. ct_chip_state is its register of key and octave, whose number is in ct_registers;
; ct_register_masks has that of its frequency's low byte. RESTART lifts the key. A period always follows it in the same
; tick, and presses the key again, at the new pitch. VRC7_TAP presses it at once, for a note that is released in the
; same tick. A voice is silenced by a frequency of 0, so its note goes on where it was after a pause.
;
; The chip needs 6 cycles after a register's number, and 42 after its value. The routines wait only between their own
; writes. A player takes longer than that from one of its calls to the next, and any other caller comes through
; expansion.s, which waits. The counts after a + are from the last write.
;
; The ports are apart from the mapper's, so a game may switch banks at any moment.

VRC7_ADDRESS    = $9010
VRC7_DATA       = $9030
VRC7_KEY        = $10
VRC7_SUSTAIN    = $20
VRC7_TEST       = $0F           ; a register that must be 0
VRC7_UNWRITTEN  = $80           ; in ct_chip_state: the next period is to write it
VRC7_TAP        = RESTART + 1

.macro init_vrc7
        .local clear
        lda #0
    .repeat CT_VRC7_VOICE_COUNT, voice
        sta ct_chip_state+CT_VRC7_VOICE_LANE+4*voice
    .endrepeat
    .if CT_VRC7_PATCH_TOTAL > 1
        sta ct_vrc7_loaded
    .endif
        ldy #$35                ; every voice's registers, and VRC7_TEST
clear:  jsr ct_vrc7_write
        dey
        cpy #VRC7_TEST
        bcs clear
        lda #$0F                ; the volume of an attenuation of 0
    .repeat CT_VRC7_VOICE_COUNT, voice
        sta ct_vrc7_mix+CT_VRC7_VOICE_LANE+4*voice
    .endrepeat
    .if CT_VRC7_PATCH_TOTAL = 1
        ldy #1
        jsr ct_vrc7_patch_load
    .endif
.endmacro

.segment CT_CODE_SEGMENT

; write_vrc7: write a register.   In: Y, its number; A, the value.   Cycles: 10, of which the number is written in the 4th.
.macro write_vrc7
        sty VRC7_ADDRESS        ; 4
        nop                     ; 2
        sta VRC7_DATA           ; 4
.endmacro

.if CT_VRC7_VOICE_VOICES
ct_vrc7_voice_level:
        eor ct_scratch          ; 3     eor, and, eor: the volume, and the patch from the timbre
        and #$0F                ; 2
        eor ct_scratch          ; 3
        cmp ct_vrc7_mix,x       ; 4
        beq :+                  ; 3, or 2
        sta ct_vrc7_mix,x       ; 4
        lda ct_registers,x      ; 4
        ora #$10                ; 2
        sta VRC7_ADDRESS        ; 4
        lda ct_vrc7_mix,x       ; 4
        eor #$0F                ; 2     the chip takes an attenuation
        sta VRC7_DATA           ; 4
        jsr ct_vrc7_is_written  ; 12
        pha                     ; 3
        pla                     ; 4
        nop                     ; 2
:       lda ct_scratch          ; 3
        and #$0F                ; 2
    .if CT_VRC7_VOICE_COMMANDS
        bne @up                 ; 2, or 3
        lsr ct_command          ; 5     no VRC7_TAP comes with the key down, so this clears it
        bcc @down               ; 2, or 3
        lda ct_registers,x      ; 4
        sta VRC7_ADDRESS        ; 4     + 43
        lda ct_chip_state,x     ; 4
        and #$0F                ; 2
        sta VRC7_DATA           ; 4
        lda #VRC7_UNWRITTEN | VRC7_KEY ; 2
        sta ct_chip_state,x     ; 4
        rts                     ; 6
@up:    lsr ct_command          ; 5     RESTART has nothing to do here
      .if CT_VRC7_VOICE_COMMANDS > 1
        beq @down               ; 3, or 2
        lsr ct_command          ; 5
        pha                     ; 3
        ldy ct_registers,x      ; 4
        lda ct_chip_state,x     ; 4
        and #$0F                ; 2
        jsr ct_vrc7_write
        ora #VRC7_KEY           ; 2
        sta ct_chip_state,x     ; 4
        jsr ct_vrc7_write
        jsr ct_vrc7_is_written  ; 12
        pla                     ; 4
      .endif
    .endif
@down:  tay                     ; 2
        lda ct_vrc7_keys,y      ; 4
        eor ct_chip_state,x     ; 4     the key and the sustain as they must change
        and #$F0                ; 2
        bne ct_vrc7_change_high ; 3, or 2
        rts                     ; 6

ct_vrc7_voice_silence:
        lda #0                  ; 2
        tay                     ; 2
ct_vrc7_voice_period:
        sty ct_scratch          ; 3
        ldy ct_register_masks,x ; 4
        write_vrc7              ; 10
        lda ct_scratch          ; 3
        eor ct_chip_state,x     ; 4     the octave and the top bit as they must change
        and #VRC7_UNWRITTEN | $0F ; 2
        beq ct_vrc7_is_written  ; 3, or 2
        jsr ct_vrc7_is_written  ; 12
        bit ct_scratch          ; 3
ct_vrc7_change_high:
        eor ct_chip_state,x     ; 4
        sta ct_chip_state,x     ; 4
        ldy ct_registers,x      ; 4
        write_vrc7              ;       + 42, or 57 from the level
        rts                     ; 6

    .if CT_SONG_COUNT
; ct_vrc7_prepare: give each voice that no effect has the patch and the volume of a song's first note, with its key up.
; In and out: A, the song, if there are several.   Clobbers: X, Y, ct_scratch.
ct_vrc7_prepare:
      .if CT_SONG_COUNT > 1
        pha
      .endif
        ldx #CT_VRC7_VOICE_LANE
@voice:
      .if CT_EFFECT_EXPANSION
        lda ct_owner,x
        bne @next
      .endif
      .if CT_SONG_COUNT > 1
        pla
        pha
        tay
        lda ct_vrc7_songs,y     ; a row of ct_vrc7_first_notes, less the first lane
      .else
        lda #<-(CT_VRC7_VOICE_LANE / 4)
      .endif
        sta ct_scratch
        txa
        lsr a
        lsr a
        adc ct_scratch          ; the carry is clear, as lanes are multiples of 4
        tay
        lda ct_vrc7_first_notes,y
        and #$F0
        ora #1
        sta ct_scratch
        lda ct_vrc7_first_notes,y
        jsr ct_vrc7_voice_level
@next:  .repeat 4
        inx
        .endrepeat
        cpx #CT_VRC7_VOICE_LANE + 4 * CT_VRC7_VOICE_COUNT
        bcc @voice
      .if CT_SONG_COUNT > 1
        pla
      .endif
        rts
    .endif

.pushseg
.segment CT_DATA_SEGMENT
; By a timbre's low nibble.
ct_vrc7_keys:
        .byte VRC7_KEY, 0, VRC7_SUSTAIN
.popseg
.endif

; ct_vrc7_write: wait for the chip, and write a register.   In: as write_vrc7.   Cycles: 42 with rts.
ct_vrc7_write:
        jsr ct_vrc7_is_written  ; 12
        jsr ct_vrc7_is_written  ; 12
        nop                     ; 2
        write_vrc7              ; 10    + 42 with its jsr and the last one's rts
ct_vrc7_is_written:
        rts                     ; 6

.if CT_VRC7_PATCH_TOTAL > 1
ct_vrc7_patch_level:
        ora ct_scratch          ; 3
        beq ct_vrc7_is_written  ; 2, or 3
        cmp ct_vrc7_loaded      ; 3
        beq ct_vrc7_is_written  ; 3, or 2
        sta ct_vrc7_loaded      ; 3
        tay                     ; 2
.endif
.if CT_VRC7_PATCH_TOTAL
; In: Y, the patch.
VRC7_PATCH_LOAD_CYCLES = 18 + 8 * 60 + 6
ct_vrc7_patch_load:
        point_at_patch ct_vrc7_patch_lo, ct_vrc7_patch_hi ; 14
        ldy #7                  ; 2
@byte:  lda (ct_scratch),y      ; 5
        jsr ct_vrc7_write       ; 48
        dey                     ; 2
        bpl @byte               ; 3
        rts                     ; 6
.endif

.if CT_SCALES && CT_VRC7_VOICE_VOICES
ct_vrc7_voice_scale = ct_attenuate
.endif
