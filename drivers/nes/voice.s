; A tone voice.                                                                SPDX-License-Identifier: MIT-0
;
; Its code is written once, as macros. It is either assembled for one voice, where VOICE is a constant and X
; stays 0, or looped over several, where X is the voice.

; Calls a routine that takes the lane in X. Keeps A, Y and the carry.
.macro call_for_voice routine
    .if LANE <> 0 && CT_UNROLLED
        ldx #LANE               ; 2
        jsr routine
        ldx #0                  ; 2
    .else
        jsr routine
    .endif
.endmacro

.macro advance_voice pointer
        inc pointer+VOICE       ; 5
        bne :+                  ; 3
        inc pointer+1+VOICE
:
.endmacro

.macro advance_stream
        inc ct_stream,x         ; 6
        bne :+                  ; 3
        inc ct_stream+1,x
:
.endmacro

; Adds the negative distance in A to an envelope's pointer, and goes to `read`.
.macro loop_back pointer, read
        clc                     ; 2
        adc pointer+VOICE       ; 3
        sta pointer+VOICE       ; 3
        bcs read                ; 3
        dec pointer+1+VOICE
        bcc read                ; always
.endmacro

; With a mixer, the music writes through ports that the mixer can turn away from the chip, and an effect
; leaves all the writing to the mixer.
.macro write_period_lo
    .if USES_DELTA || CT_MIXER
        sta ct_period+VOICE     ; 3
    .endif
    .if CT_MIXER = 0
        sta APU_PERIOD_LO+VOICE ; 4
    .elseif CT_IS_MUSIC
        sta (ct_period_port+VOICE_X)
    .endif
.endmacro

; Writes the period's high byte, but only if it has changed. May clobber Y.
.macro write_period_hi
    .if CT_IS_MUSIC
        cmp ct_period+1+VOICE   ; 3
        beq :+                  ; 3, or 2 and 7 for the write
        sta ct_period+1+VOICE
      .if CT_MIXER
        ldy ct_route+VOICE
        bne :+
      .endif
        sta APU_PERIOD_HI+VOICE
:
    .else
        sta ct_period+1+VOICE
    .endif
.endmacro

; Leaves for `other` if the code in Y is `limit` or more, and otherwise goes on with carry clear.
.macro unless_below limit, other
    .if limit < CT_CODES
        cpy #limit              ; 2
        bcs other               ; 2, or 3
    .else
        clc
    .endif
.endmacro

.macro previous_voice
        dex
        dex
        dex
        dex
.endmacro

; ---- One voice, one frame: three countdowns of 8 cycles, and whatever falls due ----

; Takes up the timbre in the low nibble of A, and leaves the carry set: LEVEL_TIMBRE has bit 4.
.macro set_timbre
        asl a                   ; 2
        asl a                   ; 2
        asl a                   ; 2
        asl a                   ; 2
        sta ct_timbre+VOICE     ; 3
.endmacro

; Obeys a level envelope's run, which is in A.   Clobbers: Y.
.macro write_level
    .if CT_IS_MUSIC
        tay                     ; 2
        and #$0F                ; 2
        ora ct_timbre+VOICE     ; 3
      .if CT_MIXER
        sta (ct_level_port+VOICE_X)
      .else
        sta APU_LEVEL+VOICE     ; 4
      .endif
    .endif
    .if CT_QUICK
        lda ct_high_nibbles,y   ; 4
    .else
      .if CT_IS_MUSIC
        tya                     ; 2
      .endif
        lsr a                   ; 2
        lsr a                   ; 2
        lsr a                   ; 2
        lsr a                   ; 2
    .endif
        sta ct_level_wait+VOICE ; 3
.endmacro

.macro play_level
    .if USES_TIMBRE || USES_LEVEL_LOOP
level_command:
      .if USES_LEVEL_LOOP
        cmp #LEVEL_LOOP
        bcc :+
        loop_back ct_level_at, read_level
:
      .endif
      .if USES_TIMBRE
        set_timbre
        bcs next_level          ; 3     always
      .endif
    .endif
level:  dec ct_level_wait+VOICE ; 5
        bne pitch               ; 3, or 2
next_level:
        advance_voice ct_level_at
read_level:
        lda (ct_level_at+VOICE_X) ; 6
    .if USES_SILENT_END
        bne :+                  ; 3
        sta ct_pitch_wait+VOICE ;       nobody hears the rest of the pitch envelope
:
    .endif
    .if USES_TIMBRE || USES_LEVEL_LOOP
        cmp #LEVEL_TIMBRE       ; 2
        bcs level_command       ; 2
    .endif
        write_level
.endmacro

; The pitch envelope bytes from PITCH_DELTA up. A has the byte.
.macro obey_pitch_command
    .if USES_DELTA
        cmp #PITCH_WAIT         ; 2
        bcc delta               ; 2, or 3
    .endif
        cmp #PITCH_LEAP         ; 2
        bcs :+                  ; 2, or 3
        and #$1F                ; 2
        sta ct_pitch_wait+VOICE ; 3
        bcc done                ; 3     always
:
    .if USES_LEAP || USES_RAW
        cmp #PITCH_LOOP         ; 2
        bcc operand             ; 2
    .endif
        loop_back ct_pitch_at, read_pitch
    .if USES_LEAP || USES_RAW
operand:
        lsr a                   ; carry is set for PITCH_RAW
        advance_voice ct_pitch_at
        lda (ct_pitch_at+VOICE_X)
      .if USES_LEAP
        .if USES_RAW
        bcs raw
        .endif
        sbc #128-1
        jmp bend
      .endif
      .if USES_RAW
raw:    write_period_lo
        advance_voice ct_pitch_at
        lda (ct_pitch_at+VOICE_X)
        jmp period_hi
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
        adc ct_period+1+VOICE   ; 3
      .endif
        jmp period_hi           ; 3
    .endif
.endmacro

.macro play_pitch
        dec ct_pitch_wait+VOICE ; 5
GROWS = CT_MIXER && USES_ARPEGGIO || CT_SMALL_ZERO_PAGE && (CT_MIXER || USES_ARPEGGIO)
    .if USES_LEAP && USES_RAW || GROWS && USES_DELTA && (USES_LEAP || USES_RAW)
        beq :+                  ;       too far for a branch
        jmp done
:
    .else
        bne done                ; 3, or 2
    .endif
        inc ct_pitch_wait+VOICE ; 5
        advance_voice ct_pitch_at
read_pitch:
        lda (ct_pitch_at+VOICE_X) ; 6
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
        ldy ct_note+VOICE       ; 3
look_up:
        adc ct_periods_lo,y     ; 4
        write_period_lo
    .if HAS_PERIOD_HI
        lda ct_periods_hi,y     ; 4
        adc #0                  ; 2
    .endif
period_hi:
    .if HAS_PERIOD_HI
        write_period_hi
    .endif
.endmacro

; `voices` has a bit for each voice that the code in this scope serves.
.macro choose_features lane, voices
LANE            = lane
LOOPED          = voices & (voices - 1)
DELAY           = (CT_DELAYS >> lane) & 15
OTHER_DELAY     = (CT_DELAYS >> (lane + 4 * (voices = 3))) & 15
NEXT_CODE       = <(cartune::NEXT_CODE_PLACES >> lane) & 15
HAS_PERIOD_HI   = voices <> 8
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
USES_ARPEGGIO   = CT_VOICES_ARPEGGIO & voices
USES_DELTA      = CT_VOICES_DELTA & voices
USES_LEAP       = CT_VOICES_LEAP & voices
USES_RAW        = CT_VOICES_RAW & voices
USES_SILENT_END = CT_VOICES_SILENT_END & voices
NOT_ONLY_NOTES  = USES_REST || USES_RELEVEL || USES_END || USES_ACT
.endmacro

; A voice's envelopes. When its stream falls due, this leaves for `due`, which notes.s defines.
.macro play_envelopes name, due, lane, voices
    .if CT_VOICES_USED & voices
      .scope name
        choose_features lane, voices
        dec ct_wait+VOICE       ; 5
        bne level               ; 3, or 2
        jmp due                 ; 3
        play_level
pitch:
        .if USES_PITCH
        play_pitch
        .endif
done:
      .endscope
    .endif
.endmacro

; Does `play` for each scope of voices. With CT_PAIRED the two pulses have one, which `loops` runs twice.
.macro each_voice play, loops
    .if CT_UNROLLED
        .define VOICE LANE
        .define VOICE_X LANE,x
        play noise, noise_due, 12, 8
        play triangle, triangle_due, 8, 4
      .if CT_PAIRED = 0
        play pulse_2, pulse_2_due, 4, 2
        play pulse_1, pulse_1_due, 0, 1
      .endif
        .undefine VOICE
        .undefine VOICE_X
    .endif
        .define VOICE 0,x
        .define VOICE_X 0,x
    .if CT_UNROLLED = 0
        play any_voice, any_voice_due, 0, 15
    .elseif CT_PAIRED
      .ifnblank loops
        ldx #4                  ; 2
ct_pulse:
      .endif
        play pulses, pulses_due, 0, 3
      .ifnblank loops
        txa                     ; 2
        beq ct_voices_done      ; 2, and then 3
        ldx #0                  ; 2
        jmp ct_pulse            ; 3
      .endif
    .endif
        .undefine VOICE
        .undefine VOICE_X
.endmacro
