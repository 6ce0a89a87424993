; Macros that play one tick of a tone voice.                                   SPDX-License-Identifier: MIT-0
;
; A voice has three jobs: its stream (notes.s), its level envelope (level.s) and its pitch envelope (pitch.s). Finding
; that they are not due takes 8, 8 and 6 cycles. The level is due most often, so each voice has its own code for that.
; For each of the other two, the compiler either gives the voice its own code or has it call a copy that it shares
; with other voices, which is smaller and takes about 20 cycles more.

; choose_features: define, in the current scope, what its code has to handle. `voices` has a bit for each voice that
; the code serves: pulse 1, pulse 2, the triangle, the noise and the DPCM, from bit 0 up. LANE and DELAY only have a
; meaning in code for one voice. Each higher bit stands for all the expansion voices of one kind, called `name`.
.macro choose_features voices, name
NUMBER          = (voices >= 2) + (voices >= 4) + (voices >= 8) + (voices >= 16)
LANE            = 4 * (NUMBER + (voices >= 16) * CT_EXPANSION)
DELAY           = (CT_DELAYS >> (4 * NUMBER)) & 15
IS_EXPANSION    = voices >= 32
    .if IS_EXPANSION
        choose_kind name, voices
    .endif
IS_QUICK        = CT_QUICK && IS_EXPANSION = 0
OWN_START       = CT_VOICES_OWN_START & voices ; it has its own code to start a note
LEADS           = CT_VOICES_LEAD & voices      ; it sets each note up in the tick before that sounds
OWN_PITCH       = (CT_VOICES_SHARED_PITCH & voices) = 0
HAS_PERIOD_HI   = voices <> 8                  ; the noise has none
STEPS_HIGH_BYTE = CT_SMOOTH && (voices & 3)    ; the pulses change it by smooth.s
HAS_VOLUME      = CT_WITH_VOLUME && CT_IS_MUSIC && (CT_VOICES_SCALED & voices) ; the triangle has none
READS_AHEAD     = CT_VOICES_AHEAD & voices
READS_WHEN_DUE  = CT_VOICES_WHEN_DUE & voices
USES_SHORT      = CT_VOICES_SHORT & voices     ; notes that last no longer than DELAY
USES_INTERVAL   = CT_VOICES_INTERVAL & voices
USES_REST       = CT_VOICES_REST & voices
USES_RELEVEL    = CT_VOICES_RELEVEL & voices   ; codes that restart only the level envelope
USES_END        = CT_VOICES_END & voices
USES_ACT        = CT_VOICES_ACT & voices       ; codes for a timbre or an action
USES_LEGATO     = CT_VOICES_LEGATO & voices    ; notes that let the last level envelope go on
USES_TIMBRE     = CT_VOICES_TIMBRE & voices
USES_LEVEL_LOOP = CT_VOICES_LEVEL_LOOP & voices
USES_RESTART    = CT_VOICES_RESTART & voices   ; these three are the escapes of a level envelope
USES_COMMAND    = CT_VOICES_COMMAND & voices
USES_LONG_TIMBRE = CT_VOICES_LONG_TIMBRE & voices
USES_ESCAPE     = USES_RESTART || USES_COMMAND || USES_LONG_TIMBRE
ONLY_RUNS       = (USES_TIMBRE || USES_LEVEL_LOOP || USES_ESCAPE) = 0
USES_PLAIN      = CT_VOICES_PLAIN & voices     ; notes without a pitch envelope
USES_PITCH      = CT_VOICES_PITCH & voices
STEPS_PLAIN     = CT_DEFERS && USES_PLAIN      ; step_pitch writes the period of such a note
USES_PITCH_WAIT = CT_VOICES_PITCH_WAIT & voices
USES_PITCH_LOOP = CT_VOICES_PITCH_LOOP & voices
USES_PITCH_ACT  = CT_VOICES_PITCH_ACT & voices
USES_ARPEGGIO   = CT_VOICES_ARPEGGIO & voices
USES_DELTA      = CT_VOICES_DELTA & voices
USES_LEAP       = CT_VOICES_LEAP & voices
USES_RAW        = CT_VOICES_RAW & voices
USES_SILENT_END = CT_VOICES_SILENT_END & voices ; a level envelope's final silence may stop the pitch envelope
; Upper bounds on the bytes of step_pitch: of its head and tail, and of the commands between them. They tell whether a
; branch can reach across it.
PITCH_ENDS      = 47 + 11 * (CT_MIXER + STEPS_PLAIN + (USES_PITCH_WAIT > 0)) + 14 * (CT_PITCH_MODE <> CT_BY_INDEX)
PITCH_COMMANDS  = 14 * ((USES_PITCH_LOOP > 0) + (USES_ARPEGGIO > 0)) + 28 * (USES_DELTA > 0) + 4 * CT_SMOOTH
PITCH_IS_LONG   = USES_PITCH_ACT || USES_LEAP || USES_RAW || PITCH_ENDS + PITCH_COMMANDS > 127
; The same for play_level, which only escapes can make so long.
LEVEL_READS     = 1 + (USES_COMMAND || USES_LONG_TIMBRE) + (USES_COMMAND || USES_RESTART)
LEVEL_READ      = 17 + 9 * (CT_LEVEL_MODE = CT_BY_PAGE)
LEVEL_COMMANDS  = 20 * (USES_LEVEL_LOOP > 0) + 9 * (USES_TIMBRE > 0)
LEVEL_IS_LONG   = USES_ESCAPE && 33 + 20 * CT_MIXER + LEVEL_READS * LEVEL_READ + LEVEL_COMMANDS > 127
.endmacro

; play_stream: count down to the voice's stream, and read or start a note when that is due. A voice with its own start
; has that code at `name`_due, which own_start defines.   Clobbers: A, X, Y.   Cycles: 8 if it is not due.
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
        bcs read_level          ; 3, or 2  the note has a new level envelope
      .endif
    .endif
    .if CT_DEFERS = 0 && IS_QUICK = 0 && ONLY_RUNS = 0
      .if OWN_START = 0
        bcc level               ; 3     always, as the carry is clear here
      .endif
level_command:
        run_level_command
    .endif
not_due:
.endmacro

; start_leading_voice: set up the first note of a voice that LEADS, as a part starts.
.macro start_leading_voice name, voices
    .scope
        choose_features voices, name
        play_stream name
    .endscope
.endmacro

; play_voice: play one tick of the voices in `voices`, in a new scope called `name`. A voice that LEADS has its stream
; last, so that the note sounds in the next tick.   In: X, the lane, in shared code.   Clobbers: A, X, Y.
.macro play_voice name, voices
    .scope name
        choose_features voices, name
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
        run_pitch_actions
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
