; A tone voice's pitch envelope.                                               SPDX-License-Identifier: MIT-0

; With a mixer, a tone's period is written whole, once its high byte is known.
.macro write_period_lo
        .local @written
    .if USES_DELTA || CT_MIXER || STEPS_HIGH_BYTE
        sta ct_period+VOICE     ; 3
    .endif
    .if CT_MIXER = 0
        sta APU_PERIOD_LO+VOICE ; 4
    .elseif HAS_PERIOD_HI = 0
        bit ct_route+LANE       ; 3
        bmi @written            ; 2, or 3
        sta APU_PERIOD_LO+LANE  ; 4
@written:
    .endif
.endmacro

; The high byte is written only if it has changed, as that clicks. `transfer` is jsr, or jmp where a return would
; follow.
.macro write_period_hi transfer
        .local @written
    .if CT_MIXER = 0 && STEPS_HIGH_BYTE
        cmp ct_period_hi+VOICE  ; 3
        beq @written            ; 3, or 2
        select_lane
        transfer ct_move_high_byte
@written:
    .elseif CT_MIXER = 0
        cmp ct_period_hi+VOICE  ; 3
        beq @written            ; 3, or 2 and 7 for the write
        sta ct_period_hi+VOICE
        sta APU_PERIOD_HI+VOICE
@written:
    .elseif CT_IS_MUSIC && CT_ALL_REGIONS = 0 && CT_SMOOTH = 0
        sta ct_period_hi+VOICE  ; 3
        ldy ct_route+VOICE      ; 3
        bmi @written            ; 2, or 3
        cmp ct_chip_hi+VOICE    ; 3
        beq :+                  ; 3, or 2 and 7 for the write
        sta ct_chip_hi+VOICE
        sta APU_PERIOD_HI+VOICE
:       lda ct_period+VOICE     ; 3
        sta APU_PERIOD_LO+VOICE ; 4
@written:
    .elseif CT_IS_MUSIC
        select_lane
        transfer ct_set_period
    .else
        sta ct_period_hi,x
        tay
        lda ct_period,x
        transfer ct_write_period
    .endif
.endmacro

; Leaves the pitch envelope for this tick. `is_set` is a branch that is sure to be taken.
.macro leave_pitch is_set
    .if OWN_PITCH
        is_set pitch_done       ; 3
    .else
        rts                     ; 6
    .endif
.endmacro

; The pitch envelope's bytes from PITCH_DELTA up. A has the byte.
.macro obey_pitch_command
    .if USES_DELTA
        cmp #PITCH_WAIT         ; 2
        bcc delta               ; 2, or 3
    .endif
    .if USES_PITCH_ACT
        cmp #PITCH_ACTIONS      ; 2
        beq pitch_actions       ; 2, or 3
    .endif
    .if USES_PITCH_LOOP || USES_LEAP || USES_RAW
        cmp #PITCH_LEAP         ; 2
        bcs not_a_wait          ; 2, or 3
    .endif
        and #$1F                ; 2
        sta ct_pitch_wait+VOICE ; 3
        leave_pitch bpl
not_a_wait:
    .if USES_PITCH_LOOP || USES_LEAP || USES_RAW
      .if USES_LEAP || USES_RAW
        cmp #PITCH_LOOP         ; 2
        bcc operand             ; 2, or 3
      .endif
        loop_back ct_pitch_at, CT_PITCH_MODE, read_pitch
    .endif
    .if USES_LEAP || USES_RAW
operand:
        lsr a                   ; 2     carry is set for PITCH_RAW
        advance ct_pitch_at, CT_PITCH_MODE ; 5
        load_byte ct_pitch_at, CT_PITCH_MODE, ct_pitch_pool-2 ; 7
      .if USES_LEAP
        .if USES_RAW
        bcs raw                 ; 2, or 3
        .endif
        sbc #128-1              ; 2
        jmp bend                ; 3
      .endif
      .if USES_RAW
raw:    write_period_lo
        advance ct_pitch_at, CT_PITCH_MODE ; 5
        load_byte ct_pitch_at, CT_PITCH_MODE, ct_pitch_pool-2 ; 7
        jmp period_hi           ; 3
      .endif
    .endif
    .if USES_DELTA
delta:  sbc #PITCH_DELTA+32-1   ; 2     carry is clear, and is left set unless the change is negative
bend:
      .if HAS_PERIOD_HI
        ldy #0                  ; 2
        bcs :+                  ; 3, or 2
        dey                     ; 2
:
      .endif
        clc                     ; 2
        adc ct_period+VOICE     ; 3
        write_period_lo
      .if HAS_PERIOD_HI
        tya                     ; 2
        adc ct_period_hi+VOICE  ; 3
      .endif
        jmp period_hi           ; 3
    .endif
.endmacro

; This stands before step_pitch, which has no room for it within its branches' reach.
.macro obey_pitch_actions
    .if USES_PITCH_ACT
pitch_actions:
        select_lane
        jsr ct_act_in_envelope
        write_period_lo
        lda ct_period_hi+VOICE  ; 3
        jmp period_hi           ; 3
    .endif
.endmacro

; Plays a tick of a pitch envelope that is not over. A and, in a voice's own copy, the flags are from ct_pitch_wait.
.macro step_pitch
    .if USES_PITCH
        step_pitch_envelope
    .else
        lda #0                  ; 2
        sta ct_pitch_wait+VOICE ; 3
        lda #PERIOD_BIAS        ; 2
        clc                     ; 2
    .endif
from_own_note:
        ldy ct_note+VOICE       ; 3
look_up:
        adc ct_periods_lo,y     ; 4
        write_period_lo
    .if HAS_PERIOD_HI
        lda ct_periods_hi,y     ; 4
        adc #0                  ; 2
    .endif
period_hi:
    .if HAS_PERIOD_HI && OWN_PITCH
        write_period_hi jsr
    .elseif HAS_PERIOD_HI
        write_period_hi jmp
    .endif
.endmacro

; Goes on with what is to be added to the note's period in A and the carry.
.macro step_pitch_envelope
    .if STEPS_PLAIN || USES_PITCH_WAIT && OWN_PITCH = 0
        asl a                   ; 2     of PITCH_RUNS, PITCH_PLAIN and a wait, only the first is left negative
    .endif
    .if STEPS_PLAIN || USES_PITCH_WAIT
        bmi next_pitch          ; 3, or 2
    .endif
    .if STEPS_PLAIN
      .if USES_PITCH_WAIT
        bne pitch_waits         ; 3, or 2
      .endif
        sta ct_pitch_wait+VOICE ; 3
        lda #PERIOD_BIAS-1      ; 2     the carry is set
        jmp from_own_note       ; 3
    .endif
    .if USES_PITCH_WAIT
pitch_waits:
        dec ct_pitch_wait+VOICE ; 5
        bne pitch_is_kept       ; 3, or 2
        dec ct_pitch_wait+VOICE ; 5     to PITCH_RUNS
    .endif
next_pitch:
        advance ct_pitch_at, CT_PITCH_MODE ; 5
read_pitch:
        load_byte ct_pitch_at, CT_PITCH_MODE, ct_pitch_pool-2 ; 7
        bpl from_note           ; 3, or 2
        obey_pitch_command
    .if USES_ARPEGGIO
arpeggio:
        adc ct_note+VOICE       ; 3     with the carry; leaves it clear
        sbc #PITCH_ARPEGGIO+32  ; 2     takes that carry out again; leaves it set
        tay                     ; 2
        lda #PERIOD_BIAS-1      ; 2
        bne look_up             ; 3     always
from_note:
        cmp #PITCH_ARPEGGIO     ; 2
        bcs arpeggio            ; 2, or 3
    .else
from_note:
        clc                     ; 2
    .endif
.endmacro

; ct_step_pitch: step_pitch, for the voices that share it.   In: A, their ct_pitch_wait; X.   Clobbers: A, Y.
.macro shared_pitch name, voices
    .scope name
        choose_features voices
    .if USES_PITCH_WAIT
pitch_is_kept:
        rts                     ; 6
    .endif
        obey_pitch_actions
entry:  step_pitch
    .if CT_ALL_REGIONS = 0 || HAS_PERIOD_HI = 0
        rts                     ; 6
    .endif
    .endscope
ct_step_pitch = name::entry
.endmacro
