; SFXplay's calls, as thin layers over the driver's own.

SFX_init = ct_init
SFX_route = ct_update

    .if CT_EFFECTS
; SFX_play_fixed: start an effect at priority 10.   In: A, the effect.
; SFX_play: start one at another priority.   In: A, the effect; C, the priority.
; Out and clobbers: as ct_play_effect.
SFX_play_fixed:
        ld c,#10
SFX_play:
      .ifgt CT_EFFECT_COUNT-256
        ld l,a
        ld h,#0
      .endif
        jp ct_play_effect_at_c
    .else
SFX_play_fixed = ct_play_effect
SFX_play = ct_play_effect
    .endif
