
; The jobs that keep time and take the 68000's orders. Each ends by going back to `main`.

; keep_paused: during a pause, keep B from running out.
        .macro keep_paused
        step 25
        ld a,(paused)
        dec a
        and b
        ld b,a
        .endm

; take_speed: the window has closed. The speed only changes here, so that the next window can be counted in pairs.
is_rough = 0
        entry take_speed
        step 59
        xor a
        ld (z_new_speed),a
        dec a
        ld (speed_taken),a
        ld hl,#z_settling
        res 7,(hl)
        latch z_speed+0, coarse
        latch z_speed+1, middle_delay
        .if CT_EFFECT_VOICES
        latch z_speed+1, clipped_middle_delay
        .endif
        .if IS_TIGHT
        step 128
        ld hl,#0xC005                   ; dec b, ret nz
        ld a,(z_speed+2)
        cp #z_outer_sled - origin
        ld a,#0xC3                      ; the opcode of the jump after them
        jr z,1$
        ld hl,#0xC3 | ((z_long_outer - origin) << 8)
        xor a
        jr 2$
1$:     pad 21
2$:     ld (outer_delay-1),hl
        ld (outer_delay+1),a
        ld (clipped_outer_delay-1),hl
        ld (clipped_outer_delay+1),a
        .else
        latch z_speed+2, outer_delay
        .if CT_EFFECT_VOICES
        latch z_speed+2, clipped_outer_delay
        .endif
        .endif
        latch z_speed+3, middle_fine
        latch z_speed+4, outer_fine
        step 32
        ld hl,(z_speed+5)
        ld (fraction),hl
        step 32
        ld hl,(z_speed+7)
        ld (next_window),hl
        decide 51
        ld hl,(z_speed+9)
        ld a,l
        ld (z_middle_sled-1),a
        ld a,h                          ; z_new_speed: the 68000 may have written another meanwhile
        or a
        goto_unless nz, main
        goto take_speed

; blank: an interrupt has come. Place the window by the clock, and take up the volume and the pause.
        entry blank
t = t + INTERRUPT                       ; this slot wins back its time
        step 53
next_window = . + 1
        ld hl,#FIRST_WINDOW             ; when it opens, and minus its length
        ld a,(z_blank_clock)
        add a,l
        ld (z_gate_opens),a
        ld (z_window_opens),a
        step 30
        ld a,h
        ld (window_length),a
        ld (z_gate_length),a
        step 52
        ld hl,#z_settling
        ld a,(hl)
        rla
        sbc a,a
        ld (hl),a
        ld a,#0xFF                      ; if the last window has not been seen to close, the speed must wait
        ld (speed_taken),a
        step 19
z_volume == . + 1
        ld a,#z_volumes >> 8
        exx
        ld h,a
        exx
        .if CT_EFFECT_VOICES
        step 45
        ld a,(z_cut)                    ; a new song waits its turn like a new effect, but a drum does not
        neg
        sbc a,a
        and #z_order * (1 - CT_HAS_FM)
        ld (z_song_sated),a
        .endif
        .ifeq IS_PLAIN
        keep_paused
        .endif
        step 4
        ei                              ; the interrupt's pulse is over by now
        decide 24
paused = . + 1
        ld a,#0
z_paused == . + 1
        cp #0
        goto_unless nz, main
        decide 27
        ld a,(paused)
        or a
        goto_unless z, resume

is_rough = 1
; A pause keeps the decoder and the count of the run, so it may come at any pair.
        step 10
        ld de,#QUIET
        step 47
        ld hl,(z_decoder)
        ld (z_decoder),de
        ld c,b
        ld b,#0
        step 33
        ld (paused_decoder),hl
        ld a,c
        ld (paused_count),a
        step 20
        ld a,#1
        ld (paused),a
        goto main

        entry resume
        step 21
        xor a
        ld b,a
        ld (paused),a
        step 33
paused_decoder = . + 1
        ld hl,#0
        ld (z_decoder),hl
paused_count = . + 1
        ld b,#0
        goto main

is_rough = 0
; add_fraction: the delays are whole cycles. Put what they have left out since last time into the balance of time.
        entry add_fraction
        .if IS_PLAIN
        keep_paused                     ; its frames can have more than 256 pairs
        .endif
        step 33
        ld a,(corrected_at)
        add a,#FRACTION_PAIRS
        ld (corrected_at),a
        step 31
fraction_sum = . + 1
        ld hl,#0
fraction = . + 1
        ld de,#0                        ; signed, in 1/256 of 4 cycles
        add hl,de
        step 17
        ld a,l
        ld (fraction_sum),a
        step 30
        ld a,(won_back)
        add a,h
        ld (won_back),a

; win_back: make one slot shorter by the time that is owed, as far as it can be; or longer, if time is owed to it.
MOST_AHEAD = 16                         ; that the fraction can put the Z80 ahead by, in steps of 4 cycles
LONG_HOLD = 14                          ; in the same steps
MOST_WON = (SLOT - 16) / 4
        go_on_at win_back
        step 34
        ld hl,#MOST_AHEAD + MOST_WON
        ld a,(won_back)
        sub #MOST_AHEAD
        ld e,a
        step 46
        ld a,(z_holds)
        sub e
        lesser l
        ld l,a
        step 31
        ld a,l
        sub #MOST_AHEAD - MOST_EXTRA
        ld l,a
        sbc a,a
        cpl
        and l
        ld l,a                          ; the nops to leave out
        step 28
        ld a,l
        add a,e
        add a,#MOST_AHEAD - MOST_EXTRA
        ld (won_back),a
        step 37
        ld de,#rest - MOST_WON - MOST_EXTRA
        add hl,de
        ld (shortened),hl
        arrive SLOT+SLOT%4
        rst 0x10
shortened = . + 1
        call rest                       ; 16 + 4 * MOST_WON, if nothing is owed
        .if CT_HAS_FM
t = 0
        .ifeq CT_EFFECT_VOICES
        decide 54                       ; the holds of a long buffer come first, as each distorts the drums until then
        ld a,(z_holds)
        ld hl,#won_back
        sub (hl)
        sub #LONG_HOLD
        cp #256 - LONG_HOLD - 2 * MOST_AHEAD
        goto_unless nc, win_back
        .endif
        arrive TIME_KEPT-10             ; the other jobs get their turn, however many short holds come
        jp time_kept
        .else
        jp main
        .endif

; restart: drop the song, or move its level in steps to z_level, so that the next does not click.
GLIDE = 8
is_rough = 1
        entry restart
        decide 32
        ld hl,#z_restart
        bit 1,(hl)
        goto_unless nz, glide
        empty_ring
        step 30
        xor a
        ld (z_taken),a
        ld (z_state),a
        step 32
        ld hl,(song_address)
        ld (song_end),hl
        step 26
        ld a,(song_bank+1)
        ld (song_bank),a
        step 33
        ld a,#1
        ld (z_quiet),a
        ld (z_cut),a
        latch window_length, z_gate_length
        step 25
        ld hl,#z_restart
        res 1,(hl)                      ; from here on, the 68000 trusts the other variables
        goto main

        entry glide
        step 33
        exx
        ld a,l
        exx
        ld l,a
        ld a,(z_level)
        ld h,a
        decide 25
        ld a,h
        xor l
        and #-GLIDE & 0xFF
        goto_unless nz, glided
        step 49
        ld a,h
        sub l
        sbc a,a
        and #-2 * GLIDE & 0xFF
        add a,#GLIDE
        add a,l
        exx
        ld l,a
        exx
        goto glide

        entry glided
        step 16
        ld a,h
        exx
        ld l,a
        exx
        step 25
        ld hl,#z_restart
        res 0,(hl)
        goto main
