; Macros that play a tone voice's pitch envelope.                              SPDX-License-Identifier: MIT-0
;
; Most bytes of an envelope give the period for one tick: as an offset from the note's period, as a distance in
; semitones, or as a change from the last period. The others wait, loop or carry operands; constants.s lists them.
;
; A place stands on the byte last read, and index 0 means "no envelope". So indexes count from ct_pitch_pool-2.

; write_period_lo: take a new period's low byte. Without a mixer, it is written at once. With one, or on an
; expansion voice, it is only kept until write_period_hi writes both bytes, except on the noise, which has no high byte.
; In: A.   Keeps the registers and the carry.
.macro write_period_lo
        .local @written
    .if USES_DELTA || CT_MIXER || STEPS_HIGH_BYTE || IS_EXPANSION
        sta ct_period+VOICE     ; 3
    .endif
    .if CT_MIXER = 0 && IS_EXPANSION = 0
        sta APU_PERIOD_LO+VOICE ; 4
    .elseif HAS_PERIOD_HI = 0
        bit ct_route+LANE       ; 3
        bmi @written            ; 2, or 3
        sta APU_PERIOD_LO+LANE  ; 4
@written:
    .endif
.endmacro

; write_period_hi: take a new period's high byte, and write it only if it has changed, as that write clicks.
; `transfer` is jsr, or jmp where a return would follow.   In: A.   Clobbers: A, Y; X too, unless INDEXED.
.macro write_period_hi transfer
        .local @written
    .if IS_EXPANSION
        sta ct_period_hi,x      ; 4
      .if CT_MIXER && CT_IS_MUSIC
        ldy ct_route,x          ; 4
        bmi @written            ; 2, or 3
      .endif
        tay                     ; 2
        lda ct_period,x         ; 4
        jsr write_period
@written:
    .elseif CT_MIXER = 0 && STEPS_HIGH_BYTE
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
        sta ct_period_hi,x      ; 4
        tay                     ; 2
        lda ct_period,x         ; 4
        transfer ct_write_period
    .endif
.endmacro

; leave_pitch: leave the pitch envelope for this tick. `is_set` is a branch instruction that is sure to be taken.
.macro leave_pitch is_set
    .if OWN_PITCH
        is_set pitch_done       ; 3
    .else
        rts                     ; 6
    .endif
.endmacro

; run_pitch_command: act on an envelope byte from PITCH_DELTA up. Each kind ends by leaving the envelope, by going
; back to read_pitch, or by going on to period_hi.   In: A, the byte.
.macro run_pitch_command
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
        and #$1F                ; 2     a wait; one of 0 ticks ends the envelope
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
        lsr a                   ; 2     leaves the carry set for PITCH_RAW, and clear for PITCH_LEAP
        advance ct_pitch_at, CT_PITCH_MODE ; 5
        load_byte ct_pitch_at, CT_PITCH_MODE, ct_pitch_pool-2 ; 7
      .if USES_LEAP
        .if USES_RAW
        bcs raw                 ; 2, or 3
        .endif
        sbc #128-1              ; 2     the carry is clear, so this takes away 128; it is left as at `delta`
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
delta:  sbc #PITCH_DELTA+32-1   ; 2     the carry is clear, which takes 1 more; it is left set unless the change is
                                ;       negative
bend:
      .if HAS_PERIOD_HI
        ldy #0                  ; 2     Y becomes the change's high byte: 0, or $FF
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

; run_pitch_actions: act on PITCH_ACTIONS, and go on to period_hi. It is assembled before step_pitch, because inside
; that it would put some branches out of reach.
.macro run_pitch_actions
    .if USES_PITCH_ACT
pitch_actions:
        select_lane
        jsr ct_act_in_envelope
        write_period_lo
        lda ct_period_hi+VOICE  ; 3
        jmp period_hi           ; 3
    .endif
.endmacro

; step_pitch: play one tick of a pitch envelope that is not over, and write the period.
; In: A, ct_pitch_wait; in a voice's own copy, the flags too are set from it.   Clobbers: as write_period_hi.
.macro step_pitch
    .if USES_PITCH
        step_pitch_envelope
    .else
        lda #0                  ; 2     no voice here has envelopes, so write the note's own period, once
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
        adc #0                  ; 2     the carry is from the low byte
    .endif
period_hi:
    .if HAS_PERIOD_HI && OWN_PITCH
        write_period_hi jsr
    .elseif HAS_PERIOD_HI
        write_period_hi jmp
    .endif
.endmacro

; step_pitch_envelope: read the envelope's next step. It goes on at from_own_note, which follows, with what to add to
; the note's period in A plus the carry. An arpeggio goes to look_up with another note in Y, and a command leaves by
; itself.   In: as step_pitch.
.macro step_pitch_envelope
    .if STEPS_PLAIN || USES_PITCH_WAIT && OWN_PITCH = 0
        asl a                   ; 2     leaves PITCH_RUNS negative, PITCH_PLAIN 0 with the carry set, and a wait
                                ;       positive
    .endif
    .if STEPS_PLAIN || USES_PITCH_WAIT
        bmi next_pitch          ; 3, or 2
    .endif
    .if STEPS_PLAIN
      .if USES_PITCH_WAIT
        bne pitch_waits         ; 3, or 2
      .endif
        sta ct_pitch_wait+VOICE ; 3     A is 0, so the plain note's period is written only once
        lda #PERIOD_BIAS-1      ; 2     the carry, which is set, adds the other 1
        jmp from_own_note       ; 3
    .endif
    .if USES_PITCH_WAIT
pitch_waits:
        dec ct_pitch_wait+VOICE ; 5
        bne pitch_is_kept       ; 3, or 2
        dec ct_pitch_wait+VOICE ; 5     the wait is over: from 0 to PITCH_RUNS
    .endif
next_pitch:
        advance ct_pitch_at, CT_PITCH_MODE ; 5
read_pitch:
        load_byte ct_pitch_at, CT_PITCH_MODE, ct_pitch_pool-2 ; 7
        bpl from_note           ; 3, or 2
        run_pitch_command
    .if USES_ARPEGGIO
arpeggio:
        adc ct_note+VOICE       ; 3     the carry is set, and adds 1; the sum leaves it clear
        sbc #PITCH_ARPEGGIO+32  ; 2     the clear carry takes that 1 away again; this leaves it set
        tay                     ; 2
        lda #PERIOD_BIAS-1      ; 2     the carry adds the other 1
        bne look_up             ; 3     always, as A is not 0
from_note:
        cmp #PITCH_ARPEGGIO     ; 2
        bcs arpeggio            ; 2, or 3
    .else
from_note:
        clc                     ; 2
    .endif
.endmacro

; shared_pitch: define ct_step_pitch, which is step_pitch as a routine for the voices that share it.
; In: A, the voice's ct_pitch_wait; X, its lane.   Clobbers: A, Y.
.macro shared_pitch name, voices
    .scope name
        choose_features voices
    .if USES_PITCH_WAIT
pitch_is_kept:
        rts                     ; 6
    .endif
        run_pitch_actions
entry:  step_pitch
    .if CT_ALL_REGIONS = 0 || HAS_PERIOD_HI = 0 ; otherwise step_pitch ends with a jmp
        rts                     ; 6
    .endif
    .endscope
ct_step_pitch = name::entry
.endmacro
