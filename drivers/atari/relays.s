; The player's branches reach only this far back.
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

