; Starting a tone voice's notes.                                               SPDX-License-Identifier: MIT-0
;
; Peaks come when all voices do this at once. So a voice with a DELAY reads its next note that many frames
; after the last one began, and then only has to start it; and with CT_QUICK a start has envelope code of its
; own, which spares it the countdowns.

.macro with_delay operation
    .if DELAY = OTHER_DELAY
        operation #DELAY        ; 2
    .else
        operation ct_pulse_delays,x
    .endif
.endmacro

; The stream has fallen due to be read, rather than for a note. Goes to `waits`, or on if the note is due too.
.macro read_ahead waits
        lda ct_duration+VOICE   ; 3
        sec                     ; 2
        with_delay sbc
    .if USES_SHORT
        beq read_now            ; 2     the last note was too short for the delay
        bcc read_now            ; 2
    .endif
        sta ct_wait+VOICE       ; 3
        call_for_voice ct_read_note
        iny                     ; 2
    .if LOOPED
        tya
        sta ct_next_code,x
    .else
        sty ct_next_code+NEXT_CODE ; 3
    .endif
        jmp waits               ; 3
    .if USES_SHORT
read_now:
        call_for_voice ct_read_note
        bcc note_is_read        ; 3     always
    .endif
.endmacro

; Leaves the code of the note to start in Y. If that is yet to be read, this does `read_ahead waits`, or
; without `waits` goes to `unread` for it.
.macro take_note waits
    .if DELAY
        ldy ct_next_code+NEXT_CODE-LANE+VOICE ; 3
      .ifblank waits
        beq unread              ; 2, or 3
      .else
        bne has_code            ; 3, or 2
        read_ahead waits
has_code:
      .endif
        dey                     ; 2
      .if LOOPED
        lda #0
        sta ct_next_code,x
      .else
        stx ct_next_code+NEXT_CODE ; 3
      .endif
note_is_read:
        with_delay lda
      .if (DELAY | OTHER_DELAY) > 1 && USES_SHORT
        cmp ct_duration+VOICE   ; 3
        bcc :+                  ; 3
        lda ct_duration+VOICE
:
      .endif
    .else
        call_for_voice ct_read_note
        lda ct_duration+VOICE   ; 3
    .endif
        sta ct_wait+VOICE       ; 3
.endmacro

; Leaves for `not_a_note`, or goes on with the note in Y. Without CT_QUICK, a plain note needs carry clear.
.macro name_note
dispatch:
    .if NOT_ONLY_NOTES
        cpy #CT_CODE_REST       ; 2
        bcs not_a_note          ; 2
    .endif
    .if USES_INTERVAL
        cpy #CT_CODE_INTERVAL   ; 2
        bcc :+                  ; 3, or 2 and 11 for an interval
        tya
        sbc #CT_CODE_INTERVAL + CT_MAX_INTERVAL
        clc
        adc ct_note+VOICE
        tay
        clc
:
    .elseif USES_PLAIN && NOT_ONLY_NOTES = 0 && STARTS_QUICKLY = 0
        clc                     ; 2
    .endif
    .if USES_INTERVAL || USES_PITCH
        sty ct_note+VOICE       ; 3
    .endif
.endmacro

; Starts the pitch envelope and leaves A at 1, or goes to `plain` with A at 0.
.macro start_pitch
        lda ct_pitch_next+1+VOICE ; 3
    .if USES_PLAIN
        beq plain               ; 2, or 3
    .endif
        sta ct_pitch_at+1+VOICE ; 3
        lda ct_pitch_next+VOICE ; 3
        sta ct_pitch_at+VOICE   ; 3
        lda #1                  ; 2
        sta ct_pitch_wait+VOICE ; 3
.endmacro

; Writes the period of the note in Y. The carry must be clear.
.macro write_plain_period
        lda ct_periods_lo,y     ; 4
        adc #PERIOD_BIAS        ; 2
        write_period_lo
    .if HAS_PERIOD_HI
        lda ct_periods_hi,y     ; 4
        adc #0                  ; 2
        write_period_hi
    .endif
.endmacro

; Points at the next note's level envelope, or goes to `legato` if the running one is to go on.
.macro point_at_level legato
        lda ct_level_next+1+VOICE ; 3
    .if USES_LEGATO
        bne :+                  ; 3
        jmp legato
:
    .endif
        sta ct_level_at+1+VOICE ; 3
        lda ct_level_next+VOICE ; 3
        sta ct_level_at+VOICE   ; 3
.endmacro

; Sets the envelopes up, for the voice's own code to run.
.macro start_note
    .if USES_PITCH
        start_pitch
      .if USES_PLAIN
        bne start_level         ; 3     always
plain:  sta ct_pitch_wait+VOICE ; 3     0 outlasts any note
      .endif
    .endif
    .if USES_PLAIN
        write_plain_period
    .endif
start_level:
        point_at_level level
        jmp read_level          ; 3
.endmacro

; Runs the level envelope's first tick here, and goes straight to the pitch envelope's first byte.
.macro start_note_quickly lane, voices
        point_at_level legato
        lda (ct_level_at+VOICE_X) ; 6
    .if USES_TIMBRE
        cmp #LEVEL_TIMBRE       ; 2
        bcc first_run           ; 3, or 2 and 25 for a timbre
        set_timbre
        advance_voice ct_level_at
        lda (ct_level_at+VOICE_X)
first_run:
    .endif
        write_level
level_is_played:
        start_pitch
        jmp read_pitch          ; 3
    .if USES_PLAIN
plain:  sta ct_pitch_wait+VOICE ; 3
        ldy ct_note+VOICE       ; 3
        clc                     ; 2
        write_plain_period
        jmp done                ; 3
    .endif
    .if USES_LEGATO
      .scope running
        choose_features lane, voices
        play_level
pitch:  jmp level_is_played
      .endscope
legato = running::level
    .endif
.endmacro

; The codes that are not notes. Y has the code.
.macro obey_code
not_a_note:
    .if USES_ACT
        cpy #CT_CODE_TIMBRE     ; 2
        bcc no_act              ; 3, or 2
      .if CT_QUICK && CT_USE_ACTIONS = 0
        lda ct_timbres-CT_CODE_TIMBRE,y ; 4
        sta ct_timbre+VOICE     ; 3
        advance_voice ct_stream
        lda (ct_stream+VOICE_X) ; 6     no call stands between a timbre and its note
        tay                     ; 2
      .else
        call_for_voice ct_act
      .endif
        jmp dispatch            ; 3
no_act:
    .endif
    .if USES_END
        cpy #CT_CODE_END
        bcc :+
        jmp ct_end
:
    .endif
    .if USES_RELEVEL
        cpy #CT_CODE_RELEVEL
      .if STARTS_QUICKLY
        bcc rest
        point_at_level level
        jmp read_level
rest:
      .else
        bcs start_level
      .endif
    .endif
    .if USES_REST
        call_for_voice ct_rest
        jmp done
    .endif
.endmacro

; Defines `due`, where a voice goes when its stream falls due.
.macro play_stream name, due, lane, voices
    .if CT_VOICES_USED & voices
      .scope due
        choose_features lane, voices
STARTS_QUICKLY  = CT_QUICK && USES_PITCH
level           = name::level
read_level      = name::read_level
done            = name::done
        .if STARTS_QUICKLY
read_pitch      = name::read_pitch
        .endif
        .if NOT_ONLY_NOTES && STARTS_QUICKLY
        obey_code               ; here, to be within a branch's reach
        .endif
        .if DELAY
unread: read_ahead level
        .endif
entry:  take_note
        name_note
        .if STARTS_QUICKLY
        start_note_quickly lane, voices
        .else
        start_note
          .if NOT_ONLY_NOTES
        obey_code
          .endif
        .endif
      .endscope
due = due::entry
    .endif
.endmacro
