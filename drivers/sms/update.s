; The start of ct_update, as far as the music's tick.
;
; This code decides quickly whether the frame is a usual one, and leaves for the mixer if not. It falls into what
; follows this file: flow.s, or else the one player's code, or without music the mixer.

; skip_spare_frame: return in 44 frames of 256, if data for 50 Hz is playing at 60 Hz.   Clobbers: AF.
.macro skip_spare_frame
    .if CT_REGIONS&CT_DATA_IS_PAL
        ld a,(ct_pace)                  ; 13
        or a                            ; 4
        jr z,.+8                        ; 12/7  to the end of this macro
        add a,#44                       ; 7     ct_pace is odd, so it never becomes 0
        ld (ct_pace),a                  ; 13
        ret c                           ; 11/5
    .endif
.endm

; ct_update: play one frame. Where the players never write the chip, ct_update is in mixer.s instead.
; ct_deferred_update is the entry for an update that has had to wait for a call (ct_lock).
; Clobbers: AF, BC, DE, HL, IY.   T-states: the build's README has the peak.
    .if CT_MIXER&WRITES_CHIP
ct_update:
      .if PSGLIB_EFFECTS&CT_REGIONS&CT_DATA_IS_PAL
        ld a,#1 << READY                ; 7
        ld (ct_updated),a               ; 13
      .endif
        skip_spare_frame
ct_deferred_update:
      .if PSGLIB_EFFECTS
        ld bc,(ct_mode)                 ; 20    B is ct_reserved
        ld a,c                          ; 4
        ld (ct_updated),a               ; 13
        and #(1 << MIXING)|(1 << LOCKED) ; 7
        jp nz,ct_mix                    ; 10
        .if CT_SHORTCUT
        or b                            ; 4     A is 0, so this tests whether an effect is playing
        jr z,ct_unless_halted           ; 12/7
        play_steady_record
ct_unless_halted:
        .endif
        ld a,c                          ; 4
        cp #1 << READY                  ; 7     any other value is halted, or not yet set up
        ret nz                          ; 11/5
      .else
        ld a,(ct_mode)                  ; 13
        .if CT_PSGLIB
        xor #1 << READY                 ; 7
        .else
        or a                            ; 4
        .endif
        ld b,a                          ; 4     A is 0 from here on, so no channel is withheld
        jp nz,ct_mix                    ; 10
      .endif
    .endif
    .ifeq CT_MIXER
ct_update:
ct_deferred_update:
      .if CT_MUSIC&(1-WAITS_IGNORE_MODE)
        ld a,(ct_mode)                  ; 13
        or a                            ; 4
        ret nz                          ; 11/5
      .endif
    .endif

    .if CT_MUSIC
; ct_music_ticks: play the ticks that the tempo gives this frame. Without a tempo, this is ct_music_frame.
ct_music_ticks:
      .if CT_TEMPO
        play_early_ticks
      .endif
; ct_music_frame: play one tick of the music.
; In: B, the mask of withheld channels, if there is a mixer.   Clobbers: AF, BC, DE, HL, IY.
ct_music_frame:
      .if COUNTS_LOOPS
        ld hl,#ct_loop_wait             ; 10
        dec (hl)                        ; 11
        jp z,ct_check_loop              ; 10
ct_loop_checked:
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
        skip_spare_frame
      .else
        ret                             ; 10
      .endif
    .endif
