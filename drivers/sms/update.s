; ct_update, up to where the music's tick starts. The flow, or else the one player, follows this file.

; On a 60 Hz console, data for 50 Hz sits out 44 frames in 256.   Clobbers: AF.
.macro sit_out
    .if CT_REGIONS&CT_DATA_IS_PAL
        ld a,(ct_pace)                  ; 13
        or a                            ; 4
        jr z,.+8                        ; 12/7
        add a,#44                       ; 7
        ld (ct_pace),a                  ; 13
        ret c                           ; 11/5
    .endif
.endm

; ct_update: play one frame.   Clobbers: AF, BC, DE, HL, IY.
; T-states: the build's README has the most. Where the players never write the chip, it is in the mixer's file.
    .if CT_MIXER&WRITES_CHIP
ct_update:
      .if PSGLIB_EFFECTS&CT_REGIONS&CT_DATA_IS_PAL
        ld a,#1 << READY                ; 7
        ld (ct_updated),a               ; 13
      .endif
        sit_out
ct_deferred_update:
      .if PSGLIB_EFFECTS
        ld bc,(ct_mode)                 ; 20    and ct_reserved
        ld a,c                          ; 4
        ld (ct_updated),a               ; 13
        and #(1 << MIXING)|(1 << LOCKED) ; 7
        jp nz,ct_mix                    ; 10
        .if CT_SHORTCUT
        or b                            ; 4
        jr z,ct_unless_halted           ; 12/7
        play_steady_record
ct_unless_halted:
        .endif
        ld a,c                          ; 4
        cp #1 << READY                  ; 7
        ret nz                          ; 11/5
      .else
        ld a,(ct_mode)                  ; 13
        .if CT_PSGLIB
        xor #1 << READY                 ; 7
        .else
        or a                            ; 4
        .endif
        ld b,a                          ; 4     no channel is withheld
        jp nz,ct_mix                    ; 10
      .endif
    .endif
    .ifeq CT_MIXER
ct_update:
ct_deferred_update:
      .if CT_MUSIC&(1-WAITS_UNASKED)
        ld a,(ct_mode)                  ; 13
        or a                            ; 4
        ret nz                          ; 11/5
      .endif
    .endif

    .if CT_MUSIC
; ct_music_frame: play one tick of the music.   In: B, the channels to leave alone, if there is a mixer.
ct_music_frame:
      .if COUNTS_LAPS
        ld hl,#ct_lap_wait              ; 10
        dec (hl)                        ; 11
        jp z,ct_end_lap                 ; 10
ct_in_lap:
      .endif
    .else
      .if CT_EFFECTS
        ld a,(ct_mode)                  ; 13
        .if CT_PSGLIB
        bit READY,a                     ; 8
        ret z                           ; 11/5
        .endif
        and #1 << LOCKED                ; 7
        jp nz,ct_defer                  ; 10
        sit_out
      .else
        ret                             ; 10
      .endif
    .endif
