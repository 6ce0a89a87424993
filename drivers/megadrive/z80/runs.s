
; Following the song's ring. It holds blocks: a header, and then up to 16 chunks of 8 bytes that use one table. A
; *run* is as much of a block as the ring has, and `pair` plays it without looking.

PADDING = 0xC0                          ; from here on, a header only says how many bytes to skip

; resume_slots: give the slots back to the code that next_run has taken them from.
        .macro resume_slots
        arrive SLOT+1
        jp pair                         ; 10, and not the 11 of rst
        .endm

; next_run: B has run out, so the run ends in RUN_LEAD pairs. Take those slots to find the next one, and start it at
; that very pair.   Out: B.   Clobbers: A, flags.
next_run:
t = 4                                   ; the ret nz that was not taken, and the jump
slots = 0
        step 21
        push hl
run_end = . + 1
        ld hl,#SONG_RING << 8
        decide 39
song_filled = . + 1
        ld a,#0
        sub l
        sub #1
        sbc a,a                         ; not 0 if the ring is empty
block_left = . + 1
        or #0
        jp nz,same_block
SAME_BLOCK_TIME = t
        step 34
        ld a,(hl)
        cp #PADDING
        jr c,1$
        sub #PADDING                    ; this comes once in a clip, so its 17 cycles are not counted
        add a,l
        ld l,a
        ld a,(hl)
1$:     ld h,a
        inc l
        step 40
        ld a,h
        and #0x0F
        inc a
        add a,a
        add a,a
        add a,a
        ld (block_left),a
        step 64
        ld a,h
        rrca
        rrca
        rrca
        rrca
        and #0x0F
        add a,#SONG_TABLES
        ld (run_page),a
        ld a,(block_left)
        ld h,a
measure_run:
MEASURE_SLOT = slots
MEASURE_TIME = t
        decide 34+29
t = t - 29
        ld a,(song_filled)
        sub l
        and #0xF8
        goto_unless nz, ring_is_empty
t = t + 29
        lesser h
        ld h,a                          ; the run's bytes
EMPTY_SLOT = goto_slots
        step 30
        ld a,(block_left)
        sub h
        ld (block_left),a
        step 21
        ld a,l
        add a,h
        ld (run_end),a
        .if HAS_LONG_CODES
        step 30
        ld a,h                          ; a byte has 1, 1.5 or 2 pairs
z_halve:: rrca                          ; or nop
z_more_pairs == . + 1
        and #0
        add a,h
        .else
        step 15
        ld a,h
        .endif
        sub #slots
        ld b,a

; The pair after this slot is the run's first.
        step RING_PLACE+4+20+26
t = t - (RING_PLACE + 4 + 20 + 26)
        .iflt slots - EMPTY_SLOT
        yield
        .endif
t = t + RING_PLACE + 4 + 20 + 26
RUN_LEAD = slots
        ld a,l
        set_ring_place
run_page = . + 1
        ld a,#0
z_page_site == . + 1
        ld (z_page_2),a
z_first_decoder == . + 1
        ld hl,#PLAYING
        ld (z_decoder),hl
        .if CT_HAS_3_A_BYTE
        step 26
        ld a,(run_page)
        ld (z_later_page),a
        .endif
        step 10
        pop hl
        resume_slots
        .ifgt slots - 8 + 1             ; the shortest run must outlast all this
        .error 1
        .endif

same_block:
t = SAME_BLOCK_TIME + 17
slots = 0
        ld a,(block_left)
        ld h,a
        .rept MEASURE_SLOT
        yield
        .endm
        arrive MEASURE_TIME-10
        jp measure_run
        .ifne slots - MEASURE_SLOT
        .error 1
        .endif

is_rough = IS_PLAIN
        entry ring_is_empty
        step 17
        ld a,l
        ld (run_end),a
        .rept RUN_LEAD - EMPTY_SLOT
        yield
        .endm
t = t + 26
        ld hl,#QUIET
        ld (z_decoder),hl
        step 37
        ld a,#1
        ld (z_quiet),a
        ld b,#0                         ; wake_song starts the voice again
        pop hl
        resume_slots
is_rough = 0
