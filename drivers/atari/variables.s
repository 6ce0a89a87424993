; cartune's driver for the Atari 2600.
;
; An effect is a list of steps, each a tone, a pitch and a volume. A song has a stream of one-byte codes for each of
; the two channels: notes, and calls of phrases. A note starts an envelope, which has a tone and a volume for each
; frame. "Tone" means a value of AUDC. docs/atari/format.md specifies the tables. The compiler has left out what this
; soundtrack does not use, and many routines fall into the next one.
;
; The variables come first. The game clears all of them to 0 at power-on. A pair of bytes has one for each channel.
    .if EFFECTS
ct_step:        .res 2          ; the step before the effect's next one; 0 while the channel has no effect
    .endif
    .if LONG_STEPS
ct_hold:        .res 2          ; frames until that next step
    .endif
    .if PRIORITIES
ct_priority:    .res 2          ; the effect's priority, if there is an effect
    .endif
    .if PITCH
ct_bend:        .res 2          ; the game stores here how many pitches a bent effect is raised by, from -128 to 127
ct_base:        .res 2          ; the step's own pitch; the top three bits are all set only if the effect is bent
    .endif
    .if MUSIC
ct_place:       .res 2          ; the next code's offset in its page of the stream; 0 once the channel has ended
ct_wait:        .res 2          ; frames until the next note
ct_pitch:       .res 2          ; the note's pitch; the top three bits flip its tone, or are its envelope's page
ct_frame:       .res 2          ; the offset of the envelope's next frame
    .endif
    .if CALLS
ct_back:        .res 2          ; the place that the phrase returns to
    .endif
    .if NESTED_CALLS
ct_far_back:    .res 2          ; the place that the phrase around it returns to
    .endif
    .if PAGES
ct_pages:       .res 2          ; a stack of the pages of those places, with the current one in the lowest bits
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
ct_player:      .res 1          ; which player has the song
    .endif
    .if FLOW
ct_node:        .res 1          ; the node that follows this section; the game may store an entry here
    .endif
    .if INTENSITY
ct_intensity:   .res 1          ; the game stores 0 to 15 here
    .endif
    .if CHANCE
ct_dice:        .res 2          ; the state of the random choices; the game may store a seed here
    .endif
    .if CUES
ct_cue:         .res 1          ; the last cue that the music has passed, until the game takes it; else 0
    .endif
    .if POINTER
ct_pointer:     .res 2          ; scratch: the game may use it between calls
    .endif
