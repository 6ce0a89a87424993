; The calls that change how loud things are. The mixer does the rest.

    .if CT_MUTE
; ct_mute: silence channels of the music.   In: A, a bit for each.   Clobbers: AF, HL, IY.
ct_mute:
        lock
        and #15
        ld (ct_muted),a
        ret
    .endif

    .if CT_VOLUME&(CT_MUSIC|CT_EFFECTS)
; ct_volume_to_dim: In: A, a volume, of which 15 or more is full.   Out: A, the attenuation that it adds.
ct_volume_to_dim:
        cpl
        add a,#16
        ret c
        xor a
        ret
    .endif

    .if CT_VOLUME&CT_EFFECTS
; ct_set_effect_volume: In: A, 0 to 15.   Clobbers: AF, HL, IY.
ct_set_effect_volume:
        call ct_volume_to_dim
      .if CT_PSGLIB
        lock                    ; which wakes the mixer, for an effect that is holding its level
      .endif
        ld (ct_effect_dim),a
        ret
    .endif

    .if CT_VOLUME&CT_MUSIC
; ct_get_volume: Out: A, the music's volume now.
ct_get_volume:
        ld a,(ct_dim)
        cpl
        and #15
        ret

; ct_set_volume: In: A, 0 to 15.   Clobbers: AF, C, HL, IY.
ct_set_volume:
        ld l,#0
; ct_fade: move the music's volume, a step at a time.   In: A, 0 to 15; L, the frames of a step.
; Clobbers: AF, C, HL, IY.
ct_fade:
        lock
        call ct_volume_to_dim
        ld (ct_dim_goal),a
        ld h,l
        ld (ct_fade_wait),hl    ; and ct_fade_frames
        inc l
        dec l
        ret nz
        ld hl,#ct_dim
      .if MODE_IN_DIM
        ld c,a                  ; by steps, as an update may set a bit between a load and a store
1$:     ld a,(hl)
        and #15
        cp c
        ret z
        jr c,2$
        dec (hl)
        jr 1$
2$:     inc (hl)
        jr 1$
      .else
        rlca
        sla (hl)                ; keeps the bit of a pause
        rra
        ld (hl),a
        ret
      .endif
    .endif
