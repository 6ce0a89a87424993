; A tone voice's level envelope.                                               SPDX-License-Identifier: MIT-0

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
