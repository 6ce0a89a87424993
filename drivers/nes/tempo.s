; Playing the music slower or faster than it was written.                      SPDX-License-Identifier: MIT-0
;
; The music keeps its pitch because only the number of its ticks in a frame changes: none, one or two. Two things can
; set that number, and their ratios multiply, up to double:
;   CT_WITH_TEMPO   ct_set_tempo, in 64ths.
;   CT_SONG_SPEED   FamiTone2's FT_SONG_SPEED, which is ct_speed here: the frames for a row, where the song itself has
;                   ct_own_speed. As in FamiTone2, 0 means stopped and bit 7 paused, and a song sets it in its first
;                   tick and at each Fxx.
; Each keeps what is left of a tick in its own phase, so no time is lost. At 50 Hz every five of those ticks earn one
; more, as in pace.s, so a frame may have three.

TEMPO_NORMAL    = 64            ; a power of two
TEMPO_SLOWEST   = TEMPO_NORMAL / 2
TEMPO_FASTEST   = TEMPO_NORMAL * 2

SPEED_DEFAULT   = 6             ; in ct_speed between ct_play and the song's first tick
SPEED_PAUSED    = $80           ; in ct_speed
SPEED_IS_NEW    = $40           ; in ct_own_speed until the song's first tick

; start_tempo: prepare for a song's first tick.   In: A, the song, if there are several.   Clobbers: X, Y.
.macro start_tempo
    .if CT_WITH_TEMPO
        ldx #TEMPO_NORMAL / 2   ; so that the first frame has a tick at any tempo
        stx ct_tempo_phase
    .endif
    .if CT_SONG_SPEED
      .if CT_SONG_COUNT > 1
        tay
        ldx ct_first_speeds,y
      .else
        ldx ct_first_speeds
      .endif
        stx ct_own_speed        ; the table's entries have SPEED_IS_NEW
        ldx #SPEED_DEFAULT
        stx ct_speed
    .endif
.endmacro

; pause_speed, resume_speed: show a pause in ct_speed. The music must not be playing.   Clobbers: A, on pausing.
.macro pause_speed
        lda ct_speed
        ora #SPEED_PAUSED
        sta ct_speed
.endmacro

.macro resume_speed
        asl ct_speed
        lsr ct_speed
.endmacro

; follow_tempo: go on to the code below, which plays a frame at the song's own tempo, unless the game has set another.
; Clobbers: A.   Cycles: 6 for a tempo, 10 for a speed, and 13 for both.
.macro follow_tempo
    .if CT_SONG_SPEED
        lda ct_speed            ; 4     never in the zero page
        eor ct_own_speed        ; 3
      .if CT_WITH_TEMPO
        ora ct_tempo            ; 3
      .endif
    .else
        lda ct_tempo            ; 3
    .endif
        beq ct_paced_tick       ; 3, or 2
        jmp ct_other_tempo      ; 3
ct_paced_tick:
    .if CT_ALL_REGIONS = 0
ct_one_tick:
    .endif
.endmacro

; count_tempo_ticks: count this frame's ticks by the tempo.   Out: X, 0 to 2.   Clobbers: A.
.macro count_tempo_ticks
        .local slow, counted
        ldx #1                  ; 2
        lda ct_tempo_phase      ; 3
        clc                     ; 2
        adc ct_tempo            ; 3     from -32 to 127
        bmi slow                ; 2, or 3
        cmp #TEMPO_NORMAL       ; 2
        bcc counted             ; 3, or 2
        ldx #3                  ; 2     1 too many, for the dex
slow:   dex                     ; 2
counted:
        and #TEMPO_NORMAL - 1   ; 2
        sta ct_tempo_phase      ; 3
.endmacro

; count_speed_ticks: count this frame's ticks by the speed. The phase stays under 127 and the compiler keeps a song's
; own speed under 64, so no sum overflows.   In: with a tempo, X from that.   Out: X, 0 to 2.   Clobbers: A.
.macro count_speed_ticks
        .local added, counted
        lda ct_speed_phase      ; 3
        clc                     ; 2
    .if CT_WITH_TEMPO
      .repeat 2
        dex                     ; 2
        bmi added               ; 2, or 3
        adc ct_own_speed        ; 3
      .endrepeat
added:
    .else
        adc ct_own_speed        ; 3
    .endif
        ldx #0                  ; 2
    .repeat 2
        cmp ct_speed            ; 4
        bcc counted             ; 3, or 2
        sbc ct_speed            ; 4
        inx                     ; 2
    .endrepeat
        cmp ct_speed            ; 4
        bcc counted             ; 3, or 2
        lda #0                  ; 2     what is beyond double speed is dropped
counted:
        sta ct_speed_phase      ; 3
.endmacro

.segment CT_CODE_SEGMENT

.if CT_WITH_TEMPO
; ct_set_tempo: set the music's speed, for this song and those to come.
; In: A, in 64ths of the song's own; it is clamped to 32 to 128.   Clobbers: A.
ct_set_tempo:
        cmp #TEMPO_SLOWEST
        bcs :+
        lda #TEMPO_SLOWEST
:       cmp #TEMPO_FASTEST
        bcc :+
        lda #TEMPO_FASTEST
:       sec
        sbc #TEMPO_NORMAL
        sta ct_tempo
        rts
.endif

.if CT_SONG_COUNT
    .if CT_SONG_SPEED
ct_speed_holds:
        rts                     ; 6
    .endif

; ct_other_tempo: play as many ticks as this frame has. The compiler bounds it by its longest path, so it has no
; loops.   Clobbers: A, X, Y.
ct_other_tempo:
    .if CT_SONG_SPEED
        lda ct_speed            ; 4
        beq ct_speed_holds      ; 2, or 3
        bmi ct_speed_holds      ; 2, or 3
        lda ct_own_speed        ; 3
        cmp #SPEED_IS_NEW       ; 2
        bcc ct_count_ticks      ; 3, or 2
        and #<~SPEED_IS_NEW     ; 2     the song's first tick replaces any speed that the game has written
        sta ct_own_speed        ; 3
        sta ct_speed            ; 4
        lsr a                   ; 2
        sta ct_speed_phase      ; 3
      .if CT_WITH_TEMPO = 0
ct_has_one_tick:
        jmp ct_paced_tick       ; 3
      .endif
ct_count_ticks:
    .endif
    .if CT_WITH_TEMPO
        count_tempo_ticks
    .endif
    .if CT_SONG_SPEED
        count_speed_ticks
    .endif
        cpx #1                  ; 2
    .if CT_WITH_TEMPO
        bne :+                  ; 3, or 2
        jmp ct_paced_tick       ; 3
:
    .else
        beq ct_has_one_tick     ; 2, or 3
    .endif
    .if CT_ALL_REGIONS
        ; A frame of none or two ticks pays a debt at once, without waiting for a light tick.
        bit ct_region           ; 3
        bpl ct_play_ticks       ; 3, or 2
        txa                     ; 2
        clc                     ; 2
        adc ct_debt             ; 3
        cmp #TICK_DEBT          ; 2
        bcc :+                  ; 3, or 2
        sbc #TICK_DEBT          ; 2
        inx                     ; 2
:       sta ct_debt             ; 3
ct_play_ticks:
        dex                     ; 2
        bmi ct_ticks_are_played ; 2, or 3
        beq ct_next_tick        ; 2, or 3
        dex                     ; 2
        beq :+                  ; 3, or 2
        jsr ct_next_tick
:       jsr ct_next_tick
    .else
        bcc ct_ticks_are_played ; 2, or 3
        jsr ct_one_tick
    .endif

; ct_next_tick: play one tick, unless the last has ended the song.   Clobbers: A, X, Y.
ct_next_tick:
        bit ct_state            ; 3
        bpl ct_ticks_are_played ; 2, or 3
    .if CT_ALL_REGIONS
        bit ct_region           ; 3
        bpl :+                  ; 3, or 2
        dec ct_light_tick_wait  ; 5     keeps the place in the list of light ticks
        bne :+                  ; 3, or 2
        jsr ct_find_light_tick
:
    .endif
        jmp ct_one_tick         ; 3
ct_ticks_are_played:
        rts                     ; 6
.endif
