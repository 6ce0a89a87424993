; The game clears all of this to 0 at power-on. A pair of bytes has one for each channel.
    .if EFFECTS
ct_step:        .res 2          ; the step before the effect's next; 0 while the channel has no effect
    .endif
    .if LONG_STEPS
ct_hold:        .res 2          ; frames until that step
    .endif
    .if PRIORITIES
ct_priority:    .res 2          ; of the effect, if there is one
    .endif
    .if MUSIC
ct_place:       .res 2          ; of the next code, in its page of the stream; 0 once the channel has ended
ct_wait:        .res 2          ; frames until the next note
ct_pitch:       .res 2          ; the note's; the top three bits flip its tone, or are its envelope's page
ct_frame:       .res 2          ; the envelope's next
    .endif
    .if CALLS
ct_back:        .res 2          ; where the phrase returns to
    .endif
    .if NESTED_CALLS
ct_far_back:    .res 2          ; and the phrase around it
    .endif
    .if PAGES
ct_pages:       .res 2          ; the pages of those places, the current one lowest
    .endif
    .if SHARED_1
ct_shared_1:    .res 2          ; for the song's player, which has its own name for it
    .endif
    .if SHARED_2
ct_shared_2:    .res 2          ; likewise
    .endif
    .if SHARED_3
ct_shared_3:    .res 2          ; likewise
    .endif
    .if PLAYER_BYTE
ct_player:      .res 1          ; the one that plays the song
    .endif
    .if FLOW
ct_node:        .res 1          ; what follows this section; the game may store an entry here
    .endif
    .if INTENSITY
ct_intensity:   .res 1          ; the game's, from 0 to 15
    .endif
    .if CHANCE
ct_dice:        .res 2          ; the game may store a seed here
    .endif
    .if POINTER
ct_pointer:     .res 2          ; scratch: the game may use it between calls
    .endif
