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
