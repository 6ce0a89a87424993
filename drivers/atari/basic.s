; The driver's calls as macros for batari Basic's callmacro, as example.bas shows. A channel is a number or a
; variable.
        mac sound_update
        jsr ct_update
        endm
    .if EFFECTS

        mac sound_play          ; an effect's name, and a channel
        ldy #{1}
        ldx {2}
        jsr ct_play
        endm

        mac sound_stop          ; a channel
        ldy #0
        ldx {1}
        jsr ct_play
        endm
    .endif
    .if IF_IDLE

        mac sound_play_if_idle  ; an effect's name
        ldy #{1}
        jsr ct_play_if_idle
        endm
    .endif
    .if PITCH

        mac sound_play_bent     ; as sound_play, for an effect that follows sound_bend
        ldy #{1}
        ldx {2}
        jsr ct_play_bent
        endm

        mac sound_keep_bent     ; the same, but only if the channel has no effect
        ldx {2}
        lda ct_step,x
        bne .busy
        ldy #{1}
        jsr ct_play_bent
.busy
        endm

        mac sound_bend          ; the pitches to raise it by, as a number or a variable; and a channel
        lda {1}
        ldx {2}
        sta ct_bend,x
        endm
    .endif
    .if CUES

        mac music_take_cue      ; a variable, which gets the cue or 0
        jsr ct_take_cue
        sta {1}
        endm
    .endif
    .if MUSIC

        mac music_start         ; a song's name
        ldy #{1}
        jsr ct_start
        endm

        mac music_stop
        ldy #0
        jsr ct_start
        endm
    .endif
