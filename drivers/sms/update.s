; ct_update: play one frame.   Clobbers: AF, BC, DE, HL, IY.
; What a frame needs next follows this file: the flow or else the one player, or the effects if they are alone.
ct_update:
    .if CT_REGIONS
        ld hl,#ct_pace
        ld a,(hl)
        inc hl
        add a,(hl)
        ld (hl),a
      .if CT_DATA_IS_PAL
        ret c                   ; a 60 Hz console sits out about one frame in six
      .else
        call c,1$               ; a 50 Hz console plays about one in five twice
      .endif
1$:
    .endif
    .if CT_MUSIC
      .ifeq WAITS_UNASKED
        ld a,(ct_mode)          ; 13
        or a                    ; 4
        .if CT_MIXER
        ld b,a                  ; 4
        jp nz,ct_mix            ; 10
        .else
        ret nz                  ; 5
        .endif
      .endif
ct_music_frame:
    .else
      .ifeq CT_EFFECTS
        ret
      .endif
    .endif
