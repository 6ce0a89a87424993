; Macros that play a tone voice's level envelope.                              SPDX-License-Identifier: MIT-0
;
; An envelope is a list of runs, each a volume and a number of ticks, with commands between them that change the
; timbre or loop. ct_level_wait counts a run down. When it ends, the next is read and its volume is written.
;
; With CT_DEFERS a new envelope is started by stepping onto it, so every place in the pool is counted from one byte
; earlier. That is why the pool is named as ct_level_pool-CT_DEFERS.

; write_volume: write a volume with the voice's timbre, unless the voice is withheld.
; In: Y, a run's byte.   Clobbers: A, Y; X too, unless INDEXED.
; Cycles: 11; with a mixer 16, or 19 with a volume, plus ct_scale's while the volume is not full.
.macro write_volume
        .local @scaled, @written
        tya                     ; 2
        and #$0F                ; 2
    .if CT_IS_MUSIC && CT_KEEPS_LEVEL
        sta ct_level+VOICE      ; 3
    .elseif CT_IS_MUSIC = 0 && CT_METERS
        sta ct_effect_level,x   ; 4
    .endif
    .if IS_EXPANSION
        ldy ct_timbre,x         ; 4
        sty ct_scratch          ; 3
    .endif
    .if CT_IS_MUSIC && CT_MIXER
        ldy ct_route+VOICE      ; 3
        bmi @written            ; 2, or 3
    .endif
    .if HAS_VOLUME
        beq @scaled             ; 3, or 2  the flags are still the route's, and 0 is full volume
      .if IS_EXPANSION
        jsr scale_level
      .else
        .if CT_MUSIC_SHAPES
        select_lane
        .endif
        jsr ct_scale
      .endif
@scaled:
    .endif
    .if IS_EXPANSION
        jsr write_level
    .else
        ora ct_timbre+VOICE     ; 3
        sta APU_LEVEL+VOICE     ; 4
    .endif
@written:
.endmacro

; run_level_escape: take a command or a long timbre, and go back to read the next byte. A command waits in ct_command
; for the run that follows it, or in ct_missed while the voice is withheld.
; In: A, LEVEL_COMMAND or LEVEL_LONG_TIMBRE; X, the lane. LEVEL_RESTART enters at `restart`.   Clobbers: A, Y.
.macro run_level_escape
    .if USES_COMMAND || USES_LONG_TIMBRE
      .if USES_COMMAND && USES_LONG_TIMBRE
        lsr a                   ; 2     leaves the carry set for LEVEL_COMMAND
      .endif
        advance ct_level_at, CT_LEVEL_MODE ; 6
        load_byte ct_level_at, CT_LEVEL_MODE, ct_level_pool-CT_DEFERS ; 8
      .if USES_COMMAND && USES_LONG_TIMBRE
        bcs command             ; 3, or 2
      .elseif USES_COMMAND && USES_RESTART
        bne command             ; 3     always, as no command is 0
      .endif
      .if USES_LONG_TIMBRE
        sta ct_timbre,x         ; 4
        jmp next_level          ; 3
      .endif
    .endif
    .if USES_RESTART
restart:
        lda #RESTART            ; 2
    .endif
    .if USES_RESTART || USES_COMMAND
command:
      .if CT_IS_MUSIC && CT_MIXER
        ldy ct_route,x          ; 4
        bpl heard               ; 3, or 2
        sta ct_missed,x         ; 4
        bmi next_level          ; 3     always, as the flags are still the route's
heard:
      .endif
        sta ct_command          ; 3
      .if CT_DEFERS             ; a run always follows a command
        advance ct_level_at, CT_LEVEL_MODE ; 6
        load_byte ct_level_at, CT_LEVEL_MODE, ct_level_pool-CT_DEFERS ; 8
        jmp level_run           ; 3
      .else
        jmp next_level          ; 3
      .endif
    .endif
.endmacro

; run_level_command: loop, change the timbre or run an escape, and go back to read the next byte.
; In: A, an envelope byte from LEVEL_TIMBRE up.   Clobbers: A; Y too for an escape.
.macro run_level_command
    .if USES_TIMBRE && (USES_LEVEL_LOOP || USES_ESCAPE) || USES_RESTART
        cmp #LEVEL_LOOP         ; 2     which is also LEVEL_RESTART
      .if USES_RESTART
        beq restart             ; 3, or 2
      .endif
      .if USES_TIMBRE
        bcc new_timbre          ; 2, or 3
      .endif
    .endif
    .if USES_ESCAPE
      .if USES_LEVEL_LOOP
        cmp #LEVEL_LONG_TIMBRE + 1 ; 2
        bcs level_loops         ; 2, or 3
      .endif
        run_level_escape
level_loops:
    .endif
    .if USES_LEVEL_LOOP
        loop_back ct_level_at, CT_LEVEL_MODE, read_level
    .endif
    .if USES_TIMBRE
new_timbre:
        asl a                   ; 2
        asl a                   ; 2
        asl a                   ; 2
        asl a                   ; 2
        sta ct_timbre+VOICE     ; 3
        bcs next_level          ; 3     always: the last bit shifted out is LEVEL_TIMBRE's bit 4, a 1
    .endif
.endmacro

; read_level_run: read the envelope's next run, and first run any commands before it.
; Out: A, the run's ticks; Y, its byte.
.macro read_level_run
        load_byte ct_level_at, CT_LEVEL_MODE, ct_level_pool-CT_DEFERS ; 7
    .if USES_SILENT_END
        bne :+                  ; 3
        sta ct_pitch_wait+VOICE ; 3     byte 0 is silence until the next note, so the pitch envelope can stop
:
    .endif
    .if ONLY_RUNS = 0
        cmp #LEVEL_TIMBRE       ; 2
      .if CT_DEFERS
        bcc level_run           ; 3, or 2
        run_level_command
level_run:
      .else
        bcs level_command       ; 2, or 3  level_command is in play_stream, out of the usual path
      .endif
    .endif
        tay                     ; 2
        lsr a                   ; 2
        lsr a                   ; 2
        lsr a                   ; 2
        lsr a                   ; 2
.endmacro

; look_up_level_run: read an envelope byte and decode it by table.
; Out: Y, the byte; A, its ticks, with Z set for a command and for a run that lasts until the next note.
.macro look_up_level_run
        load_byte ct_level_at, CT_LEVEL_MODE, ct_level_pool-CT_DEFERS ; 7
        tay                     ; 2
        lda ct_run_frames,y     ; 4
.endmacro

; read_level_run_quickly: the same as read_level_run, by tables, so that a plain run takes only one branch.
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
        look_up_level_run       ; 13    a run always follows a timbre
      .if USES_SILENT_END
        bne level_run           ; 3, or 2
      .endif
    .endif
level_holds:
    .if USES_SILENT_END
        cpy #0                  ; 2
        bne level_run           ; 3, or 2
        sta ct_pitch_wait+VOICE ; 3     A is 0. Byte 0 is silence until the next note, so the pitch envelope can stop
    .endif
level_run:
.endmacro

; level_tables: the tables of read_level_run_quickly. They give each byte's ticks, and each timbre command's timbre.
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

; play_level: play one tick of the level envelope, and go on at `pitch`, which follows. Starting a note enters at
; `level` to keep the old envelope, or at `read_level` to start a new one.
; Clobbers: as write_volume.   Cycles: 8 while a run lasts.
.macro play_level
level:  dec ct_level_wait+VOICE ; 5
    .if LEVEL_IS_LONG
        beq next_level          ; 2, or 3  the end is too far for a branch
        jmp pitch               ; 3
    .else
        bne pitch               ; 3, or 2
    .endif
next_level:
        advance ct_level_at, CT_LEVEL_MODE ; 5
read_level:
    .if IS_QUICK
        read_level_run_quickly
    .else
        read_level_run
    .endif
        sta ct_level_wait+VOICE ; 3
        write_volume
.endmacro
