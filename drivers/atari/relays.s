; Trampolines for the music's player, whose branches cannot reach their targets directly. A channel whose stream has
; ended comes to ct_rest.
    .if EFFECTS
ct_rest:
        jmp ct_tick             ; 3
    .else
ct_rest = *-1                   ; the rts above
    .endif
    .if FLOW
ct_to_join:
        jmp ct_join             ; 3
    .endif

