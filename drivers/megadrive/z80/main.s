
; The slots' main loop, and its smaller jobs. Each job ends by going back to it.

z_order == 0x8F                         ; in z_no_order_N, which is otherwise 0xFF
FRACTION_PAIRS = 64                     ; between two corrections of the time

; in_window: A = 0 if the clock is within the window, else 0xFF.   Cycles: 26.
        .macro in_window opens, length
        read_clock
opens = . + 1
        sub #0                          ; 7
length = . + 1
        add a,#0xFF                     ; 7     minus its length
        sbc a,a                         ; 4
        .endm

; latch: copy a byte of the 68000's.
        .macro latch from, to
        step 26
        ld a,(from)
        ld (to),a
        .endm

; watch_effect: go to effect n's `tend` if its ring has fewer bytes than it needs. Then put how long it can wait into a
; register: those bytes plus CT_GRANULE, or 255 if there is nothing to copy, or z_order if it has a new sample.
        .macro watch_effect n, register
        decide 45+18
t = t - 18
        ld a,(filled_'n)
        .db 0xFD, 0x95                  ; sub iyl
        add a,#CT_GRANULE               ; the clock may be ahead
z_needed_'n = . + 1
        cp #0
        goto_unless nc, tend_'n
tended_'n = .
TENDED_'n = t
t = t + 18
z_sated_'n == . + 1
        or #0xFF
z_no_order_'n == . + 1
        and #0xFF
        ld register,a
        .endm

; watch_fm: go to write_fm if the queue has a write. With effects, a ring that is low comes first, or it would run dry.
; In: with an effect, its rank in C, and the song's in E.
LOW_BYTES = 128
        .macro watch_fm
        .if CT_EFFECT_VOICES
        step 19
        ld a,#LOW_BYTES + CT_GRANULE
        cp c
        sbc a,a
        ld l,a                          ; 0xFF if FM may go on
        .if CT_HAS_STREAMS              ; drums are short, and would only make the notes late
        step 23
        ld a,#LOW_BYTES
        cp e
        sbc a,a
        and l
        ld l,a
        .endif
        .endif
        decide 27
z_fm_next == . + 1
        ld a,(z_fm_queue)
        .if CT_EFFECT_VOICES
        and l
        .else
        or a
        .endif
        goto_unless z, write_fm
        .endm

; watch_holds, watch_fraction: go to the jobs that keep the time, if one is due.
        .macro watch_holds
        decide 24
z_holds == . + 1                        ; each hold's time is added here, in steps of 4 cycles
        ld a,#0
won_back = . + 1
        sub #0
        goto_unless z, win_back
        .endm

        .macro watch_fraction
        decide 32
        read_clock
corrected_at = . + 1
        sub #0
        cp #FRACTION_PAIRS
        goto_unless c, add_fraction
        .endm

; choose: go to an effect's `fill` if its rank is below the song's in E, and else to the song's.
; Out: E the effect's rank.
        .macro choose rank, fill
        decide 18
        ld a,rank
        cp e
        goto_unless c, fill_song
        decide 25
        ld a,rank
        ld e,a
        cp #256 - SHORTEST_BURST
        goto_unless c, idle
        goto fill
        .endm

; watch_blank: go to `blank` if an interrupt has come.
        .macro watch_blank
        decide 19
        ld a,i                          ; P/V is clear if it has
        goto_unless pe, blank
        .endm

; Copying comes first, and the time is put right when there is nothing to copy. FM brings many holds, which cannot
; wait as the drums would be distorted, and may keep `main` from getting as far as the window.
        entry closed
        .ifeq CT_HAS_FM
        watch_blank
        .endif
        decide 21
speed_taken = . + 1                     ; 0 once the window has been open
        ld a,#0xFF
        or a
        goto_unless nz, take_speed
        .if CT_HAS_FM * CT_EFFECT_VOICES
        decide 37                       ; no ring can be filled now, so FM need not wait for one
        ld hl,(z_fm_next)
        ld a,(hl)
        or a
        goto_unless z, write_fm
        .endif
idle_jobs:
IDLE_TIME = t
        .if CT_HAS_FM
        decide 40
        ld a,(z_holds)
        ld hl,#won_back
        cp (hl)
        goto_unless z, main
        .else
        watch_holds
        .endif
        watch_fraction
        go_on_at main
        .if CT_HAS_FM
        watch_blank
        watch_holds
time_kept = .
TIME_KEPT = t
        .endif
        decide 21
z_restart == . + 1                      ; bit 1: drop what the song's voice has; bit 0: then glide to z_level
        ld a,#2
        or a
        goto_unless z, restart
        .if CT_EFFECT_VOICES
        watch_effect 1, c
        .endif
        .ifeq CT_EFFECT_VOICES - 2
        watch_effect 2, d
        .endif
        .ifeq CT_HAS_FM - 1 - CT_EFFECT_VOICES
        watch_fm
        .endif
        decide 36
        in_window z_window_opens, window_length
        goto_unless z, closed
t = t + 13
        ld (speed_taken),a

; Fill the ring that has least. The song's counts as a granule less than an effect's, as it must never run dry.
        .if CT_EFFECT_VOICES
        step 44
        ld hl,#song_filled
        read_ring_place
        cpl
        scf
        adc a,(hl)
z_song_sated == . + 1                   ; 0xFF until the next blank, if there is nothing to copy
        or #0
        ld e,a
        .if CT_HAS_FM
        watch_fm
        step 53
        ld a,(z_song_sated)             ; a drum comes first, unless it has been found to be too late
        ld l,a
        ld a,(z_cut)
        sub #1
        sbc a,a
        or l
        and e
        ld e,a
        .endif
        .ifeq CT_EFFECT_VOICES - 2
        decide 18+18+25
t = t - 18 - 25
        ld a,d
        cp c
        jp c,second_first
CHOICE_TIME = t
        .endif
        choose c, fill_1
        .ifeq CT_EFFECT_VOICES - 2
second_first:
t = CHOICE_TIME
        choose d, fill_2
        .endif
        .endif
