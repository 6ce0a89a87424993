; Starting a tone voice's notes.                                               SPDX-License-Identifier: MIT-0
;
; Peaks come when all voices do this at once. So a voice with a DELAY reads its next note that many ticks after
; the last one began, and then only has to start it.
;
; Afterwards the voice goes on with its level envelope. A voice's own copy of this code jumps there. The shared
; copy returns, with the carry set if a new envelope is to be read from its start.
;
; With CT_DEFERS, starting a note only sets its envelopes up and returns, and they write the chip when they next run.
; So a voice that LEADS can start its note at the end of the tick before, which takes that work out of a busy tick.

.macro leave_for_new_level
    .if CT_DEFERS
        lda #1                  ; 2
        sta ct_level_wait+VOICE ; 3
legato: rts                     ; 6
    .elseif OWN_START
        jmp read_level          ; 3
    .else
        sec                     ; 2
        rts                     ; 6
    .endif
.endmacro

; The stream has fallen due to be read, unless the last note was too short for the delay, which ct_wait holds.
; Leaves by `leave` and its operand once the note is read, or else for note_is_read.
.macro read_ahead leave, operand
        lda ct_duration+VOICE   ; 3
        sec                     ; 2
    .if INDEXED
        sbc ct_wait,x           ; 4
    .else
        sbc #DELAY              ; 2
    .endif
    .if USES_SHORT
        beq read_now            ; 2, or 3
        bcc read_now            ; 2, or 3
    .endif
        sta ct_wait+VOICE       ; 3
        select_lane
    .ifblank leave
        jmp ct_read_note        ; 3
    .else
        jsr ct_read_note
        leave operand
    .endif
    .if USES_SHORT
read_now:
        select_lane
        jsr ct_read_note
        bcc note_is_read        ; 3     always
    .endif
.endmacro

; Goes on with the code of the note that has been read ahead in Y, or leaves for `unread`.
.macro take_next_code
    .if INDEXED
        sta ct_wait,x           ; 4     the delay
    .endif
        ldy ct_next_code+VOICE  ; 3
        beq unread              ; 2, or 3
        dey                     ; 2
note_is_read:
        lda #0                  ; 2
        sta ct_next_code+VOICE  ; 3
    .if INDEXED && USES_SHORT
        lda ct_duration,x       ; 4
        cmp ct_wait,x           ; 4
        bcs :+                  ; 3, or 2
        sta ct_wait,x           ; 4
:
    .elseif INDEXED = 0
        lda #DELAY              ; 2
      .if DELAY > 1 && USES_SHORT
        cmp ct_duration+LANE    ; 3
        bcc :+                  ; 3, or 2
        lda ct_duration+LANE    ; 3
:
      .endif
        sta ct_wait+LANE        ; 3
    .endif
.endmacro

; Reads the note that is due. Goes on with its code in Y, and the carry clear.
.macro read_when_due
        select_lane
        jsr ct_read_note
        lda ct_duration+VOICE   ; 3
        sta ct_wait+VOICE       ; 3
.endmacro

; Leaves for `not_a_note`, or goes on with the note in Y. Where it can be a plain one, the carry is clear.
.macro name_note
    .if NOT_ONLY_NOTES
        cpy #CT_CODE_REST       ; 2
        bcs not_a_note          ; 2
    .endif
    .if USES_INTERVAL
        cpy #CT_CODE_INTERVAL   ; 2
        bcc :+                  ; 3, or 2
        tya                     ; 2
        sbc #CT_CODE_INTERVAL + CT_MAX_INTERVAL ; 2
        clc                     ; 2
        adc ct_note+VOICE       ; 3
        tay                     ; 2
        clc                     ; 2
:
    .elseif USES_PLAIN && NOT_ONLY_NOTES = 0 && CT_DEFERS = 0
        clc                     ; 2
    .endif
    .if (USES_INTERVAL || USES_PITCH || CT_DEFERS) && INDEXED
        store_y ct_note, CT_NOTE_IN_ZERO_PAGE
    .elseif USES_INTERVAL || USES_PITCH || CT_DEFERS
        sty ct_note+LANE        ; 3
    .endif
.endmacro

; Takes up the envelope that the stream has chosen. With `none`, leaves there instead, with A = 0, if it chose none.
.macro point_at place, mode, next, next_hi, none
    .if mode = CT_BY_INDEX
        lda next+VOICE          ; 3
    .else
        lda next_hi+VOICE       ; 3
    .endif
    .ifnblank none
        beq none                ; 2, or 3
    .endif
    .if mode <> CT_BY_INDEX
        sta place+1+VOICE       ; 3
        lda next+VOICE          ; 3
    .endif
        sta place+VOICE         ; 3
.endmacro

; Writes the period of the note in Y. The carry must be clear.
.macro write_plain_period
        lda ct_periods_lo,y     ; 4
        adc #PERIOD_BIAS        ; 2
        write_period_lo
    .if HAS_PERIOD_HI
        lda ct_periods_hi,y     ; 4
        adc #0                  ; 2
        write_period_hi jsr
    .endif
.endmacro

; Sets the envelopes up, for the voice's own code to run.
.macro start_envelopes
    .if USES_PITCH && USES_PLAIN
        point_at ct_pitch_at, CT_PITCH_MODE, ct_pitch_next, ct_pitch_next_hi, plain
    .elseif USES_PITCH
        point_at ct_pitch_at, CT_PITCH_MODE, ct_pitch_next, ct_pitch_next_hi
    .endif
    .if CT_DEFERS
      .if USES_PITCH
        lda #PITCH_RUNS - PITCH_PLAIN * (USES_PLAIN <> 0) ; 2
      .else
        lda #0                  ; 2
      .endif
      .if USES_PLAIN
plain:  ora #PITCH_PLAIN        ; 2
      .endif
        sta ct_pitch_wait+VOICE ; 3
    .else
      .if USES_PITCH
        lda #PITCH_RUNS         ; 2
        sta ct_pitch_wait+VOICE ; 3
        .if USES_PLAIN
        bne start_level         ; 3     always
plain:  sta ct_pitch_wait+VOICE ; 3
        .endif
      .endif
      .if USES_PLAIN
        write_plain_period
      .endif
    .endif
start_level:
    .if USES_LEGATO
        point_at ct_level_at, CT_LEVEL_MODE, ct_level_next, ct_level_next_hi, legato
    .else
        point_at ct_level_at, CT_LEVEL_MODE, ct_level_next, ct_level_next_hi
    .endif
new_level:
        leave_for_new_level
    .if CT_DEFERS
    .elseif USES_LEGATO && OWN_START
legato: jmp level               ; 3
    .elseif USES_LEGATO
legato: clc                     ; 2
        rts                     ; 6
    .endif
.endmacro

; A rest plays the first byte of the level envelopes, which holds volume 0.   Out: A = 0.
.macro point_at_silence mode, pool
    .if mode <> CT_BY_INDEX
        lda #<(pool)            ; 2
        sta ct_level_at+VOICE   ; 3
        lda #>(pool)            ; 2
        sta ct_level_at+1+VOICE ; 3
    .endif
        lda #0                  ; 2
    .if mode = CT_BY_INDEX
        sta ct_level_at+VOICE   ; 3
    .endif
.endmacro

; The codes that are not notes. Y has the code.
.macro obey_code
    .if USES_ACT
      .if USES_END || USES_RELEVEL || USES_REST
        cpy #CT_CODE_TIMBRE     ; 2
        bcc no_act              ; 3, or 2
      .endif
        select_lane
      .if CT_USE_ACTIONS
        jsr ct_act
      .else
        obey_timbre
      .endif
        jmp dispatch            ; 3
no_act:
    .endif
    .if USES_END && LEADS && INDEXED = 0
        cpy #CT_CODE_END        ; 2
        bcs legato              ; 2, or 3       the noise ends the song, in the next tick
    .elseif USES_END
        cpy #CT_CODE_END        ; 2
        bcc no_end              ; 3
      .if LEADS
        cpx #LANE_NOISE         ; 2
        bne legato              ; 2, or 3       likewise
      .endif
      .if OWN_START = 0 || CT_DEFERS
        pla                     ; 4     the rest of the tick is not played
        pla                     ; 4
      .endif
        jmp ct_end              ; 3
no_end:
    .endif
    .if USES_RELEVEL
        cpy #CT_CODE_RELEVEL    ; 2
        bcs start_level         ; 2, or 3
    .endif
    .if USES_REST
        point_at_silence CT_LEVEL_MODE, ct_level_pool-CT_DEFERS
      .if USES_PITCH && USES_SILENT_END <> USES_PITCH
        sta ct_pitch_wait+VOICE ; 3
      .endif
      .if CT_DEFERS
        beq new_level           ; 3     always
      .else
        leave_for_new_level
      .endif
    .endif
.endmacro

.macro start_note
NOT_ONLY_NOTES  = USES_REST || USES_RELEVEL || USES_END || USES_ACT
dispatch:
        name_note
        start_envelopes
not_a_note:
        obey_code
.endmacro

; Defines `name`_due, where a voice with its own start goes when its stream falls due.
.macro own_start name, voices
    .scope .ident(.concat(.string(name), "_start"))
        choose_features voices
level           = name::level
read_level      = name::read_level
    .if READS_AHEAD
      .if CT_DEFERS
unread: read_ahead
      .else
unread: read_ahead jmp, level
      .endif
entry:  take_next_code
    .else
entry:  read_when_due
    .endif
        start_note
    .endscope
.ident(.concat(.string(name), "_due")) = .ident(.concat(.string(name), "_start"))::entry
.endmacro

; ct_read_or_start: a voice that reads ahead has fallen due.   In: A, its delay; X.
; ct_read_and_start: one that does not has.   In: X.
; Out: carry set if its level envelope is a new one.   Both clobber A and Y.
.macro shared_start name, voices
    .scope name
        choose_features voices
    .if READS_WHEN_DUE
when_due:
        read_when_due
    .endif
    .if READS_AHEAD
      .if READS_WHEN_DUE
        bcc dispatch            ; 3     always
      .endif
unread: read_ahead
ahead:  take_next_code
    .endif
        start_note
    .endscope
    .if CT_VOICES_AHEAD & voices
ct_read_or_start = name::ahead
    .endif
    .if ~CT_VOICES_AHEAD & voices
ct_read_and_start = name::when_due
    .endif
.endmacro

; The code that starts notes and steps pitches for more than one voice.
.macro shared_routines
    .if CT_VOICES_USED & ~CT_VOICES_OWN_START & 15
        for_lane_in_x shared_start, any_start, (CT_VOICES_USED & ~CT_VOICES_OWN_START & 15)
    .endif
    .if CT_VOICES_SHARED_PITCH
        for_lane_in_x shared_pitch, any_pitch, CT_VOICES_SHARED_PITCH
    .endif
    .if CT_USE_ACTIONS
        act_routine
    .endif
    .if CT_VOICES_PITCH_ACT
        for_lane_in_x act_in_envelope_routine
    .endif
        read_note_routine
.endmacro
