; The calls for the volume, fades and muting. They only set variables, which the mixer applies in each frame.

    .if CT_MUTE
; ct_mute: silence channels of the music.   In: A, a bit for each.   Clobbers: AF, HL, IY.
ct_mute:
        lock
        and #15
        ld (ct_muted),a
        ret
    .endif

    .if CT_VOLUME&(CT_MUSIC|CT_EFFECTS)
; ct_volume_to_attenuation: convert a volume.
; In: A, the volume, of which 15 or more is full.   Out: A, 15 less that, or 0.   Clobbers: F.
ct_volume_to_attenuation:
        cpl
        add a,#16               ; this is 15 - A, which carries unless it is negative
        ret c
        xor a
        ret
    .endif

    .if CT_VOLUME&CT_EFFECTS
; ct_set_effect_volume: set the effects' volume.   In: A, 0 to 15.   Clobbers: AF, HL, IY.
ct_set_effect_volume:
        call ct_volume_to_attenuation
      .if CT_PSGLIB
        lock                    ; this wakes the mixer, for an effect that is holding its level
      .endif
        ld (ct_effect_attenuation),a
        ret
    .endif

    .if CT_VOLUME&CT_MUSIC
; ct_get_volume: get the music's volume now.   Out: A, 0 to 15.   Clobbers: F.
ct_get_volume:
        ld a,(ct_attenuation)
        cpl
        and #15
        ret

; ct_set_volume: set the music's volume, as a fade of 0 frames.   In: A, 0 to 15.   Clobbers: AF, C, HL, IY.
ct_set_volume:
        ld l,#0
; ct_fade: move the music's volume, a step at a time.   In: A, 0 to 15; L, the frames of a step.
; Clobbers: AF, C, HL, IY.
ct_fade:
        lock
        call ct_volume_to_attenuation
        ld (ct_attenuation_goal),a
        ld h,l
        ld (ct_fade_wait),hl    ; H goes to ct_fade_frames
        inc l                   ; inc, dec: is L 0?
        dec l
        ret nz
        ld hl,#ct_attenuation
      .if MODE_SHARES_BYTE
        ld c,a                  ; go there by single steps, as an update may set a bit of ct_mode between a load and a
                                ; store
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
        rlca                    ; rlca, sla, rra: the new value, with bit 7 kept for a pause
        sla (hl)
        rra
        ld (hl),a
        ret
      .endif
    .endif
