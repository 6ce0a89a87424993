; Macros that start a tone voice's notes.                                      SPDX-License-Identifier: MIT-0
;
; The slowest ticks are those in which all the voices read their streams and start a note at once. So a voice with a
; DELAY splits the work: it reads its next note DELAY ticks after the last one began, and keeps the code in
; ct_next_code. When that note is due, it only has to be started. ct_wait counts down to each of the two in turn.
;
; After starting a note, the voice goes on with its level envelope. A voice's own copy of this code jumps there. The
; shared copy returns, with the carry set if a new envelope is to be read from its start.
;
; With CT_DEFERS, starting a note only sets its envelopes up and returns, and they write the chip when they next run.
; So a voice that LEADS can start its note at the end of the tick before, which takes that work out of a busy tick.

; leave_for_new_level: end the start of a note that has a new level envelope, in whichever of those three ways
; applies.
.macro leave_for_new_level
    .if CT_DEFERS
        lda #1                  ; 2     the envelope's first run is due when it next counts down
        sta ct_level_wait+VOICE ; 3
legato: rts                     ; 6
    .elseif OWN_START
        jmp read_level          ; 3
    .else
        sec                     ; 2
        rts                     ; 6
    .endif
.endmacro

; read_ahead: read the next note, and set ct_wait to the ticks that are left until it starts. Then leave by the
; instruction `leave operand`, or return with the carry clear if none is given. If the last note was so short that no
; ticks are left, go to note_is_read instead.
; In: in shared code, X, the lane, and the delay in ct_wait.   Clobbers: A, X, Y.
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
        bcc note_is_read        ; 3     always, as ct_read_note clears the carry
    .endif
.endmacro

; take_next_code: take the note that has been read ahead, and set ct_wait to the delay, or to the note's duration if
; that is shorter. If no note has been read yet, leave for `unread`.
; In: in shared code, A, the delay, and X, the lane.   Out: Y, the note's code.   Clobbers: A.
.macro take_next_code
    .if INDEXED
        sta ct_wait,x           ; 4     shared code keeps the delay here
    .endif
        ldy ct_next_code+VOICE  ; 3
        beq unread              ; 2, or 3
        dey                     ; 2     ct_next_code is 1 more than the code, so that 0 can mean "none"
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

; read_when_due: read the note that is due, and set ct_wait to its duration. This is for a lane without a DELAY.
; Out: Y, the note's code; carry clear.   Clobbers: A, X.
.macro read_when_due
        select_lane
        jsr ct_read_note
        lda ct_duration+VOICE   ; 3
        sta ct_wait+VOICE       ; 3
.endmacro

; decode_note: turn a note's or an interval's code into an entry of the period table, and keep that in ct_note if it
; will be needed. Any other code leaves for `not_a_note`.
; In: Y, the code.   Out: Y, the entry; carry clear, if write_plain_period may follow.   Clobbers: A.
.macro decode_note
    .if NOT_ONLY_NOTES
        cpy #CT_CODE_REST       ; 2
        bcs not_a_note          ; 2
    .endif
    .if USES_INTERVAL
        cpy #CT_CODE_INTERVAL   ; 2
        bcc :+                  ; 3, or 2
        tya                     ; 2
        sbc #CT_CODE_INTERVAL + CT_MAX_INTERVAL ; 2     the carry is set; this gives the signed interval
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

; point_at: set `place` to the envelope that the stream has chosen in `next` and `next_hi`. If `none` is given and the
; stream chose no envelope, leave for `none` with A = 0.   Clobbers: A.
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

; write_plain_period: write the period of a note that has no pitch envelope.
; In: Y, its entry in the period table; carry clear.   Clobbers: as write_period_hi.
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

; start_envelopes: set both envelopes up for a new note, and leave as the top of this file describes.
; In: as from decode_note.   Clobbers: A, X, Y.
.macro start_envelopes
    .if USES_PITCH && USES_PLAIN
        point_at ct_pitch_at, CT_PITCH_MODE, ct_pitch_next, ct_pitch_next_hi, plain
    .elseif USES_PITCH
        point_at ct_pitch_at, CT_PITCH_MODE, ct_pitch_next, ct_pitch_next_hi
    .endif
    .if CT_DEFERS
      .if USES_PITCH
        lda #PITCH_RUNS - PITCH_PLAIN * (USES_PLAIN <> 0) ; 2     the ora at `plain`, if there is one, makes this
                                                          ;       PITCH_RUNS
      .else
        lda #0                  ; 2
      .endif
      .if USES_PLAIN
plain:  ora #PITCH_PLAIN        ; 2     A is 0 if the note has no envelope
      .endif
        sta ct_pitch_wait+VOICE ; 3
    .else
      .if USES_PITCH
        lda #PITCH_RUNS         ; 2
        sta ct_pitch_wait+VOICE ; 3
        .if USES_PLAIN
        bne start_level         ; 3     always, as A is not 0
plain:  sta ct_pitch_wait+VOICE ; 3     A is 0, which stops the last note's envelope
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
    .if CT_DEFERS ; leave_for_new_level has defined `legato`
    .elseif USES_LEGATO && OWN_START
legato: jmp level               ; 3
    .elseif USES_LEGATO
legato: clc                     ; 2
        rts                     ; 6
    .endif
.endmacro

; point_at_silence: set the level envelope to the pool's first byte, which holds volume 0.   Out: A = 0, and Z set.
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

; run_other_code: act on a code that is not a note. A timbre or an action goes back to `dispatch` with the code that
; follows it. The others end the song, restart only the level envelope, or rest.
; In: Y, the code.   Clobbers: A, X, Y.
.macro run_other_code
    .if USES_ACT
      .if USES_END || USES_RELEVEL || USES_REST
        cpy #CT_CODE_TIMBRE     ; 2
        bcc no_act              ; 3, or 2
      .endif
        select_lane
      .if CT_USE_ACTIONS
        jsr ct_act
      .else
        apply_timbre
      .endif
        jmp dispatch            ; 3
no_act:
    .endif
    .if USES_END && LEADS && INDEXED = 0
        cpy #CT_CODE_END        ; 2
        bcs legato              ; 2, or 3  this voice is a tick early; the noise ends the song, in the next tick
    .elseif USES_END
        cpy #CT_CODE_END        ; 2
        bcc no_end              ; 3
      .if LEADS
        cpx #LANE_NOISE         ; 2
        bne legato              ; 2, or 3  only the noise ends the song, as the others may be a tick early
      .endif
      .if OWN_START = 0 || CT_DEFERS
        pla                     ; 4     drop the return address, so that the rest of the tick is not played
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
        sta ct_pitch_wait+VOICE ; 3     A is 0, which stops the pitch envelope
      .endif
      .if CT_DEFERS
        beq new_level           ; 3     always, as A is 0
      .else
        leave_for_new_level
      .endif
    .endif
.endmacro

; start_note: act on the code that a stream has come to.   In: Y, the code.   Clobbers: A, X, Y.
.macro start_note
NOT_ONLY_NOTES  = USES_REST || USES_RELEVEL || USES_END || USES_ACT
dispatch:
        decode_note
        start_envelopes
not_a_note:
        run_other_code
.endmacro

; own_start: assemble one voice's own code for its stream, or that of one kind of expansion voice. It is entered at
; `name`_due when ct_wait runs out.
.macro own_start name, voices
    .scope .ident(.concat(.string(name), "_start"))
        choose_features voices, name
level           = name::level
read_level      = name::read_level
    .if READS_AHEAD
      .if READS_WHEN_DUE
when_due:
        read_when_due
        bcc dispatch            ; 3     always, as ct_read_note clears the carry
      .endif
      .if CT_DEFERS
unread: read_ahead
      .else
unread: read_ahead jmp, level
      .endif
entry:
      .if IS_EXPANSION
        lda ct_delays-LANE_EXPANSION,x ; 4
      .endif
      .if READS_WHEN_DUE
        beq when_due            ; 2, or 3
      .endif
        take_next_code
    .else
entry:  read_when_due
    .endif
        start_note
    .endscope
.ident(.concat(.string(name), "_due")) = .ident(.concat(.string(name), "_start"))::entry
.endmacro

; shared_start: define the two routines that voices without their own start call when ct_wait runs out.
; ct_read_or_start is for a voice that reads ahead.   In: A, its delay; X, its lane.
; ct_read_and_start is for one that does not.   In: X, its lane.
; Out: carry set if the level envelope is a new one.   Clobbers: A, Y.
.macro shared_start name, voices
    .scope name
        choose_features voices
    .if READS_WHEN_DUE
when_due:
        read_when_due
    .endif
    .if READS_AHEAD
      .if READS_WHEN_DUE
        bcc dispatch            ; 3     always, as ct_read_note clears the carry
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

; shared_routines: assemble those routines of a player that more than one voice may call.
.macro shared_routines
    .if CT_VOICES_USED & ~CT_VOICES_OWN_START & 15
        for_lane_in_x shared_start, any_start, (CT_VOICES_USED & ~CT_VOICES_OWN_START & 15)
    .endif
    .if CT_VOICES_SHARED_PITCH
        for_lane_in_x shared_pitch, any_pitch, CT_VOICES_SHARED_PITCH
    .endif
        each_kind own_start_of_kind
    .if CT_USE_ACTIONS
        act_routine
    .endif
    .if CT_VOICES_PITCH_ACT
        for_lane_in_x act_in_envelope_routine
    .endif
        read_note_routine
.endmacro
