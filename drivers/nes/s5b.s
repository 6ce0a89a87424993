; The Sunsoft 5B: three tones, a noise and an envelope. See kinds.s.           SPDX-License-Identifier: MIT-0
;
; A tone's ct_registers has the number of its period's first register, and ct_register_masks its two bits of the
; chip's mixer. Its ct_chip_state has the bits of its timbre that the mixer has been given.
;
; The envelope's volume is its shape, which its ct_chip_state keeps, or 0 while it is not wanted. Its only command is
; RESTART. The noise's level is its period.
;
; The chip's latch is apart from the mapper's, at $8000, so a game may switch banks at any moment.

S5B_SELECT      = $C000
S5B_DATA        = $E000
S5B_NOISE_PERIOD = 6
S5B_MIXER       = 7
S5B_VOLUMES     = 8
S5B_ENVELOPE_PERIOD = 11
S5B_SHAPE       = 13
S5B_ONLY_TONES  = $38           ; in the mixer, where a set bit turns something off

; In a tone's timbre, above the bit that gives it the envelope.
S5B_NO_TONE     = $20
S5B_NOISE       = $40

.macro init_s5b
        lda #S5B_ONLY_TONES
    .if CT_S5B_TONE_TIMBRES & $60
        sta ct_s5b_mixer
    .endif
        ldy #S5B_MIXER
        jsr ct_s5b_write
        lda #0
    .repeat 3
        iny
        jsr ct_s5b_write
    .endrepeat
    .if CT_S5B_ENVELOPE_VOICES
        sta ct_chip_state+CT_S5B_ENVELOPE_LANE
    .endif
    .if CT_S5B_TONE_TIMBRES & $60
      .repeat CT_S5B_TONE_COUNT, voice
        sta ct_chip_state+CT_S5B_TONE_LANE+4*voice
      .endrepeat
    .endif
    .if CT_S5B_NOISE_CONSTANT >= 0
        lda #CT_S5B_NOISE_CONSTANT
        ldy #S5B_NOISE_PERIOD
        jsr ct_s5b_write
    .endif
.endmacro

.segment CT_CODE_SEGMENT

.if CT_S5B_TONE_VOICES
ct_s5b_tone_silence:
        lda #0                  ; 2
        sta ct_scratch          ; 3
ct_s5b_tone_level:
        tay                     ; 2
        lda ct_registers,x      ; 4
        lsr a                   ; 2
        ora #S5B_VOLUMES        ; 2
        sta S5B_SELECT          ; 4
        tya                     ; 2
        ora ct_scratch          ; 3     the register ignores the top three bits
        sta S5B_DATA            ; 4
    .if CT_S5B_TONE_TIMBRES & $60
        and #S5B_NO_TONE | S5B_NOISE ; 2
        cmp ct_chip_state,x     ; 4
        bne :+                  ; 2, or 3
        rts                     ; 6
:       sta ct_chip_state,x     ; 4
        asl a                   ; 2     these four leave NOISE in bit 1, and NO_TONE in bit 0
        asl a                   ; 2
        rol a                   ; 2
        rol a                   ; 2
        tay                     ; 2
        lda ct_s5b_mixes,y      ; 4
        eor ct_s5b_mixer        ; 3     eor, and, eor: the voice's own bits from A, and the others as they were
        and ct_register_masks,x ; 4
        eor ct_s5b_mixer        ; 3
        sta ct_s5b_mixer        ; 3
        ldy #S5B_MIXER          ; 2     falls into ct_s5b_write
    .else
        rts                     ; 6
    .endif
.endif

; ct_s5b_write: write a register.   In: Y, its number; A, the value.   Clobbers: nothing.   Cycles: 14 with rts.
ct_s5b_write:
        sty S5B_SELECT          ; 4
        sta S5B_DATA            ; 4
        rts                     ; 6

; The envelope's ct_registers has its period's first register too.
.if CT_S5B_ENVELOPE_VOICES
ct_s5b_envelope_period:
.endif
ct_s5b_tone_period:
        retune_by ct_shorten_period
        sty ct_scratch          ; 3
        ldy ct_registers,x      ; 4
        sty S5B_SELECT          ; 4
        sta S5B_DATA            ; 4
        iny                     ; 2
        lda ct_scratch          ; 3
        sty S5B_SELECT          ; 4
        sta S5B_DATA            ; 4
        rts                     ; 6

.if CT_S5B_NOISE_VOICES
ct_s5b_noise_level:
        ora ct_scratch          ; 3
        ldy #S5B_NOISE_PERIOD   ; 2
        bne ct_s5b_write        ; 3     always
.endif

.if CT_S5B_ENVELOPE_VOICES
; A write of the shape restarts the envelope, so it is made only for a command or a new shape.
ct_s5b_envelope_level:
    .if CT_S5B_ENVELOPE_COMMANDS
        take_command @compare
        jmp @restart            ; 3
    .endif
@compare:
        cmp ct_chip_state,x     ; 4
        beq @done               ; 3, or 2
@restart:
        tay                     ; 2
        beq @done               ; 2, or 3
        sta ct_chip_state,x     ; 4
        ldy #S5B_SHAPE          ; 2
        bne ct_s5b_write        ; 3     always
@done:  rts                     ; 6
.endif

.if CT_SCALES && CT_S5B_TONE_VOICES
ct_s5b_tone_scale = ct_attenuate
.endif

.if CT_S5B_TONE_TIMBRES & $60
.segment CT_DATA_SEGMENT
; The mixer, if all three voices had: the tone, neither, both, and the noise.
ct_s5b_mixes:
        .byte S5B_ONLY_TONES, S5B_ONLY_TONES | 7, 0, 7
.endif
