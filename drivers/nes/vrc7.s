; Konami's VRC7: six FM voices and one custom patch. See kinds.s.              SPDX-License-Identifier: MIT-0
;
; A voice's timbre has its patch in the high nibble, and in the low 0 while the key is down, 1 once it is up, or 2 for
; the slow release. ct_chip_state is its register of key and octave, whose number is in ct_registers;
; ct_register_masks has that of its patch and volume. RESTART lifts the key before the timbre is applied, and VRC7_TAP
; also presses it. The voice is silenced by a frequency of 0, so its note goes on where it was after a pause.
;
; The ports are apart from the mapper's, so a game may switch banks at any moment.

VRC7_ADDRESS    = $9010
VRC7_DATA       = $9030
VRC7_KEY        = $10
VRC7_SUSTAIN    = $20
VRC7_TEST       = $0F           ; a register that must be 0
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
        ldy #$25                ; every voice's key and frequency, and VRC7_TEST
clear:  jsr ct_vrc7_write
        dey
        cpy #VRC7_TEST
        bcs clear
    .if CT_VRC7_PATCH_TOTAL = 1
        ldy #1
        jsr ct_vrc7_patch_load
    .endif
.endmacro

.segment CT_CODE_SEGMENT

.if CT_VRC7_VOICE_VOICES
ct_vrc7_voice_level:
        eor ct_scratch          ; 3     eor, and, eor: the volume, and the patch from the timbre
        and #$0F                ; 2
        eor ct_scratch          ; 3
        eor #$0F                ; 2     the chip takes an attenuation
        ldy ct_register_masks,x ; 4
        jsr ct_vrc7_write
    .if CT_VRC7_VOICE_COMMANDS
        lda ct_command          ; 3
        beq @key                ; 3, or 2
        lda ct_chip_state,x     ; 4
        and #$0F                ; 2
        jsr ct_vrc7_set_high
      .if CT_VRC7_VOICE_COMMANDS > 1
        lsr ct_command          ; 5
        beq @key                ; 3, or 2  it was RESTART
        ora #VRC7_KEY           ; 2
        jsr ct_vrc7_set_high
      .endif
        lsr ct_command          ; 5     clears it
    .endif
@key:   lda ct_scratch          ; 3
        asl a                   ; 2
        asl a                   ; 2
        asl a                   ; 2
        asl a                   ; 2
        cmp #VRC7_SUSTAIN       ; 2
        bcs :+                  ; 2, or 3
        eor #VRC7_KEY           ; 2
:       eor ct_chip_state,x     ; 4     eor, and, eor: those two bits, and the octave as it was
        and #$F0                ; 2
        bpl ct_vrc7_change_high ; 3     always

ct_vrc7_voice_silence:
        lda #0                  ; 2
        tay                     ; 2
ct_vrc7_voice_period:
        sty ct_scratch          ; 3
        pha                     ; 3
        lda ct_registers,x      ; 4
        eor #$30                ; 2     gives the register of the low byte
        tay                     ; 2
        pla                     ; 4
        jsr ct_vrc7_write
        lda ct_scratch          ; 3
        eor ct_chip_state,x     ; 4     likewise, the octave with the key as it was
        and #$0F                ; 2
ct_vrc7_change_high:
        eor ct_chip_state,x     ; 4
; ct_vrc7_set_high: write a voice's key and octave, if they change.   In and out: A.   Clobbers: Y.
ct_vrc7_set_high:
        cmp ct_chip_state,x     ; 4
        beq ct_vrc7_is_written  ; 3, or 2
        sta ct_chip_state,x     ; 4
        ldy ct_registers,x      ; 4
.endif

; ct_vrc7_write: write a register. The chip needs 6 cycles after its number, and 42 after its value. The rts, the next
; call and its sty make up the 16 that are not spent here.
; In: Y, the number; A, the value.   Clobbers: flags.   Cycles: 42 with rts.
ct_vrc7_write:
        sty VRC7_ADDRESS        ; 4
        nop                     ; 2
        sta VRC7_DATA           ; 4
    .repeat 3
        pha                     ; 3
        pla                     ; 4
    .endrepeat
        bit ct_scratch          ; 3
        nop                     ; 2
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
