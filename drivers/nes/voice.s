; A tone voice's envelopes.                                                    SPDX-License-Identifier: MIT-0
;
; A voice has three jobs: its stream (notes.s), its level envelope and its pitch envelope. Looking whether they
; are due takes 8, 8 and 6 cycles. The level is due most often, so each voice has its own code for that. For each
; of the other two the compiler gives it code of its own, or has it call a copy that it shares with other voices,
; which is smaller and takes about 20 cycles more.

; `voices` has a bit for each voice that the code in this scope serves.
.macro choose_features voices
LANE            = 4 * ((voices >= 2) + (voices >= 4) + (voices >= 8) + (voices >= 16))
DELAY           = (CT_DELAYS >> LANE) & 15
OWN_START       = CT_VOICES_OWN_START & voices
LEADS           = CT_VOICES_LEAD & voices
OWN_PITCH       = (CT_VOICES_SHARED_PITCH & voices) = 0
HAS_PERIOD_HI   = voices <> 8
HAS_VOLUME      = CT_WITH_VOLUME && CT_IS_MUSIC && voices <> 4
READS_AHEAD     = CT_VOICES_AHEAD & voices
READS_WHEN_DUE  = ~CT_VOICES_AHEAD & voices
USES_SHORT      = CT_VOICES_SHORT & voices
USES_INTERVAL   = CT_VOICES_INTERVAL & voices
USES_REST       = CT_VOICES_REST & voices
USES_RELEVEL    = CT_VOICES_RELEVEL & voices
USES_END        = CT_VOICES_END & voices
USES_ACT        = CT_VOICES_ACT & voices
USES_LEGATO     = CT_VOICES_LEGATO & voices
USES_TIMBRE     = CT_VOICES_TIMBRE & voices
USES_LEVEL_LOOP = CT_VOICES_LEVEL_LOOP & voices
USES_PLAIN      = CT_VOICES_PLAIN & voices
USES_PITCH      = CT_VOICES_PITCH & voices
STEPS_PLAIN     = CT_DEFERS && USES_PLAIN
USES_PITCH_WAIT = CT_VOICES_PITCH_WAIT & voices
USES_PITCH_LOOP = CT_VOICES_PITCH_LOOP & voices
USES_PITCH_ACT  = CT_VOICES_PITCH_ACT & voices
USES_ARPEGGIO   = CT_VOICES_ARPEGGIO & voices
USES_DELTA      = CT_VOICES_DELTA & voices
USES_LEAP       = CT_VOICES_LEAP & voices
USES_RAW        = CT_VOICES_RAW & voices
USES_SILENT_END = CT_VOICES_SILENT_END & voices
; Upper bounds on the bytes of step_pitch: its head and its tail, and the commands between them.
PITCH_ENDS      = 47 + 11 * (CT_MIXER + STEPS_PLAIN + (USES_PITCH_WAIT > 0)) + 14 * (CT_PITCH_MODE <> CT_BY_INDEX)
PITCH_COMMANDS  = 14 * ((USES_PITCH_LOOP > 0) + (USES_ARPEGGIO > 0)) + 28 * (USES_DELTA > 0)
PITCH_IS_LONG   = USES_PITCH_ACT || USES_LEAP || USES_RAW || PITCH_ENDS + PITCH_COMMANDS > 127
.endmacro

; ---- The level ----

; Writes the volume of the envelope's byte in Y, unless the voice is withheld.   Clobbers: A, Y; X too, unless INDEXED.
; Cycles: 11; with a mixer 16, or 19 with a volume, and ct_scale's while that is not full.
.macro write_volume
        .local @scaled, @written
        tya                     ; 2
        and #$0F                ; 2
    .if CT_IS_MUSIC && CT_KEEPS_LEVEL
        sta ct_level+VOICE      ; 3
    .elseif CT_IS_MUSIC = 0 && CT_METERS
        sta ct_effect_level,x
    .endif
    .if CT_IS_MUSIC && CT_MIXER
        ldy ct_route+VOICE      ; 3
        bmi @written            ; 2, or 3
    .endif
    .if HAS_VOLUME
        beq @scaled             ; 3, or 2
      .if CT_MUSIC_SHAPES
        select_lane
      .endif
        jsr ct_scale
@scaled:
    .endif
        ora ct_timbre+VOICE     ; 3
        sta APU_LEVEL+VOICE     ; 4
@written:
.endmacro

; The level envelope's bytes from LEVEL_TIMBRE up. A has the byte.
.macro obey_level_command
    .if USES_LEVEL_LOOP
      .if USES_TIMBRE
        cmp #LEVEL_LOOP         ; 2
        bcc new_timbre          ; 2, or 3
      .endif
        loop_back ct_level_at, CT_LEVEL_MODE, read_level
    .endif
    .if USES_TIMBRE
new_timbre:
        asl a                   ; 2
        asl a                   ; 2
        asl a                   ; 2
        asl a                   ; 2
        sta ct_timbre+VOICE     ; 3
        bcs next_level          ; 3     always, as LEVEL_TIMBRE has bit 4
    .endif
.endmacro

; Goes on with the frames of the envelope's next run in A, and its byte in Y. Obeys the commands before it.
.macro read_level_run
        load_byte ct_level_at, CT_LEVEL_MODE, ct_level_pool-CT_DEFERS ; 7
    .if USES_SILENT_END
        bne :+                  ; 3
        sta ct_pitch_wait+VOICE ;       nobody hears the rest of the pitch envelope
:
    .endif
    .if USES_TIMBRE || USES_LEVEL_LOOP
        cmp #LEVEL_TIMBRE       ; 2
      .if CT_DEFERS
        bcc level_run           ; 3, or 2
        obey_level_command
level_run:
      .else
        bcs level_command       ; 2, or 3
      .endif
    .endif
        tay                     ; 2
        lsr a                   ; 2
        lsr a                   ; 2
        lsr a                   ; 2
        lsr a                   ; 2
.endmacro

; Loads the envelope's byte into Y and its frames into A. A hold and a command have none.
.macro look_up_level_run
        load_byte ct_level_at, CT_LEVEL_MODE, ct_level_pool-CT_DEFERS ; 7
        tay                     ; 2
        lda ct_run_frames,y     ; 4
.endmacro

; As read_level_run, by tables, so that one branch finds all that is not a plain run.
.macro read_level_run_quickly
        look_up_level_run       ; 13
    .if USES_TIMBRE || USES_LEVEL_LOOP || USES_SILENT_END
        bne level_run           ; 3, or 2
    .endif
    .if USES_TIMBRE || USES_LEVEL_LOOP
        cpy #LEVEL_TIMBRE       ; 2
        bcc level_holds         ; 2, or 3
    .endif
    .if USES_LEVEL_LOOP
      .if USES_TIMBRE
        cpy #LEVEL_LOOP         ; 2
        bcc new_timbre          ; 3, or 2
      .endif
        tya                     ; 2
        loop_back ct_level_at, CT_LEVEL_MODE, read_level
    .endif
    .if USES_TIMBRE
new_timbre:
        lda ct_level_timbres-LEVEL_TIMBRE,y ; 4
        sta ct_timbre+VOICE     ; 3
        advance ct_level_at, CT_LEVEL_MODE ; 5
        look_up_level_run       ; 13    a run always follows
      .if USES_SILENT_END
        bne level_run           ; 3, or 2
      .endif
    .endif
level_holds:
    .if USES_SILENT_END
        cpy #0                  ; 2
        bne level_run           ; 3, or 2
        sta ct_pitch_wait+VOICE ;       nobody hears the rest of the pitch envelope
    .endif
level_run:
.endmacro

.macro level_tables
ct_run_frames:
    .repeat 256, byte
        .byte (byte >> 4) * (byte < cartune::LEVEL_TIMBRE)
    .endrepeat
ct_level_timbres:
    .repeat 16, timbre
        .byte timbre << 4
    .endrepeat
.endmacro

.macro play_level
level:  dec ct_level_wait+VOICE ; 5
        bne pitch               ; 3, or 2
next_level:
        advance ct_level_at, CT_LEVEL_MODE ; 5
read_level:
    .if CT_QUICK
        read_level_run_quickly
    .else
        read_level_run
    .endif
        sta ct_level_wait+VOICE ; 3
        write_volume
.endmacro

; ---- The pitch ----

; With a mixer, a tone's period is written whole, once its high byte is known.
.macro write_period_lo
        .local @written
    .if USES_DELTA || CT_MIXER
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
    .if CT_MIXER = 0
        cmp ct_period_hi+VOICE  ; 3
        beq @written            ; 3, or 2 and 7 for the write
        sta ct_period_hi+VOICE
        sta APU_PERIOD_HI+VOICE
@written:
    .elseif CT_IS_MUSIC && CT_ALL_REGIONS = 0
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

; ---- One voice, one tick ----

; Counts down to the voice's stream, and reads or starts a note when that is due. A voice with its own start has it
; at `name`_due, which notes.s defines.
.macro play_stream name
        .local not_due
        dec ct_wait+VOICE       ; 5
        bne not_due             ; 3, or 2
    .if OWN_START && CT_DEFERS
        jsr .ident(.concat(.string(name), "_due"))
    .elseif OWN_START
        jmp .ident(.concat(.string(name), "_due")) ; 3
    .else
        select_lane
      .if READS_AHEAD
        lda #DELAY              ; 2
        jsr ct_read_or_start
      .else
        jsr ct_read_and_start
      .endif
      .if CT_DEFERS = 0
        bcs read_level          ; 3, or 2
      .endif
    .endif
    .if CT_DEFERS = 0 && CT_QUICK = 0 && (USES_TIMBRE || USES_LEVEL_LOOP)
      .if OWN_START = 0
        bcc level               ; 3     always
      .endif
level_command:
        obey_level_command
    .endif
not_due:
.endmacro

.macro lead_in name, voices
    .scope
        choose_features voices
        play_stream name
    .endscope
.endmacro

; `name` becomes a scope.
.macro play_voice name, voices
    .scope name
        choose_features voices
    .if LEADS = 0
        play_stream name
    .endif
        play_level
pitch:
    .if USES_PITCH || STEPS_PLAIN
        lda ct_pitch_wait+VOICE ; 3
      .if OWN_PITCH && PITCH_IS_LONG
        bne pitch_is_due        ; 2, or 3       the end is too far for a branch
pitch_done:
pitch_is_kept:
        jmp done                ; 3
        obey_pitch_actions
pitch_is_due:
        step_pitch
      .elseif OWN_PITCH
        beq done                ; 3, or 2
        step_pitch
pitch_done:
pitch_is_kept:
      .else
        beq done                ; 3, or 2
        select_lane
        jsr ct_step_pitch
      .endif
    .endif
done:
    .if LEADS
        play_stream name
    .endif
    .endscope
.endmacro
