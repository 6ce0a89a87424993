
; Filling the rings from ROM. A voice reads a *segment*: from a bank and an address to a last bank and an end address.
; The 68000 puts the next in the voice's mailbox, and gives that a new ticket. A *burst* copies what the ring has room
; for, a granule at a time, until the window closes or the 68000 sets z_bus_flag.

; After a cut, the voice rests until its ring has FIRST_BURST bytes.
        .if CT_EFFECT_VOICES
SHORTEST_BURST = 64
SHORT_BURST = 96
LONGEST_BURST = 192                     ; `main` must see an effect in its opening and closing silence
FIRST_BURST = 128 - 64 * CT_HAS_FM
        .else
SHORTEST_BURST = 32
        .if CT_HAS_FM
LONGEST_BURST = 64                      ; FM writes wait for a burst to end
FIRST_BURST = 32
        .else
LONGEST_BURST = 240
FIRST_BURST = 112
        .endif
        .endif

; The window opens so many pairs early, as it takes longer than that from there to the first read.
; With FM, holds that are won back can put the clock ahead by more.
z_head_start == (1 + IS_TIGHT + 2 * IS_PLAIN) * (1 - CT_HAS_FM)

; A mailbox. A voice has a copy of the first three fields, which it moves on.
MAIL_BANKS = 0                          ; the first bank and the last
MAIL_ADDRESS = 2
MAIL_END = 4                            ; in the last bank; 0 for that bank's end
MAIL_LOOP_BANK = 6
MAIL_LOOP_ADDRESS = 7                   ; its high byte is 0 if the segment does not loop

; map_bank: shift a bank into the register, which takes one of its 9 bits at each write.   Clobbers: DE, HL.
        .macro map_bank bank
        .ifge SLOT - 121
        step 121
        ld hl,#BANK
        ld a,(bank)
        .rept 8
        ld (hl),a
        rrca
        .endm
        .else
        step 27
        ld hl,#BANK
        ld a,(bank)
        ld e,a
        .rept 2
        step 52
        ld a,e
        .rept 4
        ld (hl),a
        rrca
        .endm
        ld e,a
        .endm
        step 10
        .endif
        ld (hl),#0
        .endm

; check_room: go to `full` if a ring has little room.   In: A its free bytes.   Out: C what to copy at most.
; The caller counts its 53 cycles in a `decide`.
        .macro check_room full
        and #-CT_GRANULE & 0xFF         ; 7
        lesser c                        ; 25
        ld c,a                          ; 4
        cp #SHORTEST_BURST              ; 7
        goto_unless nc, full            ; 10
        .endm

; burst: copy up to C bytes to a voice's ring, or go to `spent` if its bank or its segment has been read.
        .macro burst voice, ring, filled, spent
        step 36
        ld hl,(voice'_end)
        ld de,(voice'_address)
        decide 29
        or a
        sbc hl,de
        goto_unless nz, spent
        step 45
        xor a
        cp h
        sbc a,a
        or l                            ; the bytes that are left, or 255 if there are more
        lesser c
        ld c,a
        .if CT_EFFECT_VOICES
        map_bank voice'_bank
        step 36
        ld hl,(voice'_address)
        ld a,#ring
        ld (gate_ring),a
        .else
        step 4
        ex de,hl
        .endif
        step 37
        ld a,(filled)
        ld e,a
        ld a,#1
        ld (z_reading),a
        .ifge GATE_TIME - 17 - 19
        arrive GATE_TIME-17
        .else
        arrive SLOT+GATE_TIME-17        ; too few cycles to pad, so they are carried over
        rst 0x10
        .endif
        call gate                       ; 17
t = ENTRY
        step 17
        xor a
        ld (z_reading),a
        step 16
        ld (voice'_address),hl
        .if CT_EFFECT_VOICES
        step 17
        ld a,e
        ld (filled),a
        .endif
        .endm

; take: copy a mailbox's segment to a voice.
        .macro take voice, mailbox
        step 32
        ld hl,(mailbox+MAIL_BANKS)
        ld (voice'_bank),hl
        step 32
        ld hl,(mailbox+MAIL_ADDRESS)
        ld (voice'_address),hl
        step 32
        ld hl,(mailbox+MAIL_END)
        ld (voice'_last_end),hl
        .endm

; take_loop: go back to the segment's loop, or to `none` if it has none.
        .macro take_loop voice, mailbox, none
        decide 34
        ld hl,(mailbox+MAIL_LOOP_ADDRESS)
        ld a,h
        or a
        goto_unless nz, none
        step 16
        ld (voice'_address),hl
        latch mailbox+MAIL_LOOP_BANK, voice'_bank
        .endm

; next_bank: if the segment goes on, move to its next bank; else go to `ended`. Then comes the voice's entry
; `entered`, which sets the end for the bank that it is in, and goes to `then`.
        .macro next_bank voice, ended, entered, then
        decide 34
        ld hl,(voice'_bank)
        ld a,l
        cp h
        goto_unless nz, ended
        step 46
        inc l
        ld (voice'_bank),hl
        ld hl,#WINDOW
        ld (voice'_address),hl
        go_on_at entered
        step 39
        ld hl,(voice'_bank)
        ld a,l
        sub h
        sub #1
        sbc a,a
        ld c,a                          ; 0xFF in the last bank
        step 56
        ld hl,(voice'_last_end)
        ld a,l
        and c
        ld l,a
        ld a,h
        and c
        ld h,a
        ld (voice'_end),hl
        .ifeq CT_EFFECT_VOICES
        map_bank voice'_bank
        .endif
        goto then
        .endm

; check_early: go to `late` unless the window's first half is still running. A drum that started later than that
; could not store enough for the blank.
        .macro check_early late
        step 33
        ld hl,(z_speed+7)
        ld a,(z_window_opens)
        ld l,a
        .ifeq CT_HAS_FM - 1 - CT_EFFECT_VOICES
        decide 58
        ld a,(z_speed+7)                ; a drum may be late behind FM, and alone it needs only a little more time
        add a,#12                       ; than the blank takes
        add a,h
        ld h,a
        .else
        decide 38
        scf
        rr h
        .endif
        read_clock
        sub l
        add a,h
        goto_unless nc, late
        .endm

; empty_ring: stop the song's voice, and drop what its ring has. next_run leaves it alone for 256 pairs.
        .macro empty_ring
        step 33
        ld b,#0
        ld hl,#QUIET
        ld (z_decoder),hl
        step RING_PLACE+26
        ld a,(song_filled)
        ld (run_end),a
        set_ring_place
        step 30
        xor a
        ld (block_left),a
        ld (paused),a
        .endm

; wake_song: if L is 0 and the song's voice rests without a pause, have next_run start it at once.
        .macro wake_song
        step 21
        ld a,(paused)
        or l
        ld l,a
        step 55
        ld a,(z_decoder)
        sub #QUIET & 0xFF
        or l
        sub #1
        sbc a,a
        ld l,a
        cpl
        and b
        sub l
        ld b,a
        .endm

GATE_TIME = SLOT - 54                   ; `t` at `gate`

; ---- The song's voice. `main` falls into this if it is the only one. ----

; z_cut is 1 if the mailbox's segment does not follow the last but replaces it, and 2 once that has been taken.
        .if CT_EFFECT_VOICES
        entry song_is_sated
        step 20
        ld a,#0xFF
        ld (z_song_sated),a
        goto idle

        entry fill_song
after_song = song_is_sated
        .else
after_song = idle
        .endif
        decide 21
z_cut == . + 1
        ld a,#0
        or a
        goto_unless z, cut
        step RING_PLACE+21
        read_ring_place
        ld hl,#song_filled
        sub (hl)
        ld e,a
        .if CT_EFFECT_VOICES
        step 33
        ld a,e                          ; the song only gets a burst at its end, so a low ring takes a short one
        add a,#72
        sbc a,a
        and #LONGEST_BURST ^ SHORT_BURST
        xor #LONGEST_BURST
        ld c,a
        .else
        step 7
        ld c,#LONGEST_BURST
        .endif
        decide 61
        ld a,e
        dec a
        check_room idle
song_burst = .
SONG_BURST_TIME = t
        burst song, SONG_RING, song_filled, song_spent
        step RING_PLACE+40
        xor a
        ld (z_quiet),a
        read_ring_place
        sub e
        dec a
        add a,#FIRST_BURST
        sbc a,a                         ; 0 if the ring has that much
        ld l,a
        wake_song
        goto main

; cut: start the mailbox's segment in place of what the voice has, from z_level.
is_rough = 1
        entry cut
        decide 27
        ld a,(z_cut)
        dec a
        goto_unless z, start_song
        .if CT_HAS_FM
        decide 27
        ld a,(z_bus_flag)
        or a
        goto_unless z, main
        check_early after_song
        .endif
        decide 34
        ld hl,(z_taken)
        ld a,l
        cp h
        goto_unless nz, after_song
        decide 30
        ld a,(paused)
z_settling = . + 1                      ; a new song waits for take_speed, which clears bit 7, and then for `blank`
        or #0
        goto_unless z, after_song
        step 20
        ld a,#2
        ld (z_cut),a
        goto song_ended

        entry start_song
        step 25
        ld hl,#z_cut
        res 1,(hl)
        .if CT_EFFECT_VOICES
        step 17
        xor a
        ld (z_song_sated),a
        .endif
        empty_ring
        step 32
        ld a,(z_level)
        exx
        ld l,a
        exx
        ld c,#FIRST_BURST
        arrive SONG_BURST_TIME-10
        jp song_burst

is_rough = IS_PLAIN
        entry song_spent
        next_bank song, song_ended, song_entered, main

; The ticket is looked at twice, so that the 68000 seldom finds z_state at TAKING.
        entry song_ended
        decide 34
        ld hl,(z_taken)
        ld a,l
        cp h
        goto_unless nz, no_segment
        .if CT_HAS_FM
        decide 27
        ld a,(z_cut)                    ; a drum that has come since `cut` looked is for that to take
        dec a
        goto_unless nz, main
        .endif
        step 20
        ld a,#TAKING
        ld (z_state),a
        decide 34
        ld hl,(z_taken)
        ld a,l
        cp h
        goto_unless nz, no_segment
        step 17
        ld a,h
        ld (z_taken),a
        take song, z_mailbox
        step 20
        ld a,#READING
        ld (z_state),a
        goto song_entered

        entry no_segment
        step 34
        xor a
        ld (z_state),a
        ld a,(z_quiet)                  ; no more will come, so what the ring has is enough
        ld l,a
        wake_song
        .if CT_HAS_FM
        take_loop song, z_mailbox, after_song
        goto song_entered
        .else
        goto after_song
        .endif

is_rough = 0
        entry idle
        pad IDLE_TIME-ENTRY-10
        jp idle_jobs                    ; 10

; ---- Copying ----

may_rest = 0

; note_copy_pair: name the first pairs of the copying loop, for `boot`.
        .macro note_copy_pair
        .irp n,1,2,3
        .ifeq slots - n
copy_pair_'n = last_yield
        .endif
        .endm
        .endm

; gate: copy granules while there are bytes to copy and ROM may be read.
; In: HL ROM, E the place in the ring, C the bytes.   Out: HL and E, moved on; `t` is ENTRY.   Clobbers: C, D.
copy:   rst 0x10
copy_pair_0 = copy
t = 0
slots = 0
        .rept CT_GRANULE
        step 19
        note_copy_pair
        ldi                             ; 16 + 3
        .endm
        .ifeq CT_EFFECT_VOICES
        step 17
        note_copy_pair
        ld a,e                          ; these bursts are long, so the song may play each granule at once
        ld (song_filled),a
        .endif
        .if CT_EFFECT_VOICES
        .iflt (GATE_TIME - t) * (GATE_TIME - t) - 10
t = GATE_TIME                           ; 3 cycles astray in each granule cost less than a slot more would
        .endif
        .endif
        arrive GATE_TIME
        note_copy_pair
SLOW_PAIRS = 4
        .iflt slots - 3
SLOW_PAIRS = slots + 1
        .endif
MISSING_WAITS = 3 * CT_GRANULE / SLOW_PAIRS
gate:
gate_ring = . + 1
        ld d,#SONG_RING                 ; 7
        in_window z_gate_opens, gate_length
z_gate_length == gate_length            ; the 68000 closes this, so that z_restart is seen sooner
z_bus_flag == . + 1
        sub #0                          ; 7
        cp c                            ; 4
        jp c,copy                       ; 10
        rst 0x10
        ret                             ; 10
may_rest = 1
