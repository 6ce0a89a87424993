
; Playing: `pair` sends two samples to the DAC.
;
; A byte of a ring picks a row of a table. The row's deltas, one on each of the table's pages, are added in turn to
; the voice's level. The song's level goes through a table of its volume. With effects, that table and the effects'
; levels are signed, and are summed with saturation.
;
; Each sample is followed by a delay, which sets the speed. `t` here counts the cycles from one write to the next.

FM_SLOT = 166
MIXING_FM_SLOT = 170                    ; with effects, the writes are counted too
; Effects at their highest rates need every cycle. Beside FM there is only one, at the rate of two.
        .if CT_EFFECT_VOICES
IS_TIGHT = (1 - HAS_LONG_CODES) * (1 - CT_HAS_FM)
        .else
IS_TIGHT = 0
        .endif

; fetch: point DE at the first delta of the song's next byte. `site` names the table's page.   Cycles: FETCH.
        .if CT_EFFECT_VOICES
FETCH = 34
        .else
FETCH = 22
        .endif
        .macro fetch site
        .if CT_EFFECT_VOICES
        ld e,0(ix)                      ; 19
        .db 0xDD, 0x2C                  ; 8     inc ixl
        .else
        ld a,(bc)                       ; 7
        inc c                           ; 4
        ld e,a                          ; 4
        .endif
site == . + 1
        ld d,#0                         ; 7
        .endm

; add_delta: add the delta at DE to a level.   Cycles: 15.
        .macro add_delta level
        ld a,(de)                       ; 7
        add a,level                     ; 4
        ld level,a                      ; 4
        .endm

; keep_first: keep the song's first sample in A'.   Cycles: 11.
        .macro keep_first
        ld a,(hl)                       ; 7
        ex af,af'                       ; 4
        .endm

; two_deltas: the song's two samples from one row.   Cycles: 45.
        .macro two_deltas
        add_delta l
        keep_first
        inc d                           ; 4
        add_delta l
        .endm

; then: name the decoder of the next pair, and go on to mix this one.   Cycles: 30.
        .macro then decoder
        ld a,#decoder - origin          ; 7
        ld (z_decoder),a                ; 13
        jp decoded                      ; 10
        .endm

; mix: add an effect's level to A, or go to `clipped` with the carry set if the sum is too low and clear if it is too
; high. Each such path has its own copy of what follows, so that it takes as long.   Cycles: 14.
        .macro mix level, clipped
        add a,level                     ; 4
        jp pe,clipped                   ; 10
        .endm

; write_dac: play A.   Cycles: WRITE_DAC.
        .macro write_dac
        .if CT_EFFECT_VOICES
        xor #0x80                       ; 7
WRITE_DAC = 20
        .else
WRITE_DAC = 13
        .endif
        ld (YM_DATA),a                  ; 13
        .endm

; write_clipped: play the lowest level or the highest.   Cycles: 21.
        .macro write_clipped
        ccf                             ; 4
        sbc a,a                         ; 4
        ld (YM_DATA),a                  ; 13
        .endm

; second_effect: the first effect's second delta, and the second effect's first. `ring` names its page.   Cycles: 67.
        .macro second_effect ring
        inc d                           ; 4
        add_delta b
        .db 0xFD, 0x5D                  ; 8     ld e,iyl
ring = . + 1
        ld d,#ZEROS                     ; 7
        ld a,(de)                       ; 7
        ld e,a                          ; 4
        ld d,#EFFECT_TABLE              ; 7
        add_delta c
        .endm

; end_pair: all that follows the first sample. `delay` names the place of the outer delay's jump.
        .macro end_pair delay
t = 14
        .ifeq CT_EFFECT_VOICES - 2
        inc d                           ; 4
        add_delta c
t = t + 19
        .endif
        .if CT_EFFECT_VOICES
        .if HAS_LONG_CODES
        pop de                          ; 10
t = t + 10
        .endif
        .db 0xFD, 0x2C                  ; 8     inc iyl
t = t + 8
        .endif
        exx                             ; 4
delay = . + 1
        .if IS_TIGHT
        dec b                           ; 4     `blank` puts a jump here for long delays; there are no short ones
        ret nz                          ; 11/5
        jp next_run                     ; 10
t = t - 10
        .else
        jp z_outer_sled                 ; 10
        .endif
        .endm

        di
        im 1
        jp boot

; Where ROM reads do not wait, `boot` has some of the copying loop's pairs start here, to take as long as if they did.
        at 0x08
        jr pair - (MISSING_WAITS - 12) / 4
        at 0x0D
        nop
        nop
        nop

; pair: play the second sample of the last pair, and the first of a new one.
; Clobbers: A, flags, and the slots' B.   Cycles: PAIR with rst, plus the delays.
pair:   exx                             ; 4
        ld a,(hl)                       ; 7
        .ifeq CT_EFFECT_VOICES - 2
        mix b, second_clipped_early
        .endif
        .if CT_EFFECT_VOICES
        mix c, second_clipped
        .endif
        write_dac
middle_delay = . + 1
        jp z_middle_sled                ; 10
        .if CT_EFFECT_VOICES
second_clipped:
        write_clipped
clipped_middle_delay = . + 1
        jp z_middle_sled                ; 10
        .endif
z_second_written::                      ; the second sample is written before this address, and the first after it

; The stack lies in the gap.
        at 0x2A
        at 0x38
STACK = .

; The vertical blank's interrupt. It leaves interrupts disabled, which `main` notices.   Cycles: 43.
INTERRUPT = 43
        ld (z_blank_clock),iy             ; 20
        ret                             ; 10

; A delay of up to a sled's length starts within the sled. A longer one first takes 16 * coarse + 18 cycles here.
        .macro long_delay fine, sled, ?again
        ld a,(coarse)                   ; 13
again:  dec a                           ; 4
        jr nz,again                     ; 12/7
fine = . + 1
        jp sled                         ; 10
        .endm

z_long_middle::
        long_delay middle_fine, z_middle_sled
z_long_outer::
        long_delay outer_fine, z_outer_sled

        .rept 9
        nop
        .endm
z_outer_sled::
        dec b                           ; 4
        ret nz                          ; 11/5
        jp next_run                     ; 10

; The last byte of this sled may be a `ret c` that is never taken, for 1 cycle more, `inc de`, for 2, or
; `cp (hl)`, for 3.
        .rept 23
        or a
        .endm
z_middle_sled::

; The song's decoders. The word at z_decoder says which is next, and is QUIET while the song does not play. With long
; codes the decoders take turns, and DECODE is their mean.
        .if HAS_LONG_CODES
DECODE = 10 + (2 * (FETCH + 75) + 79) / 3
z_decoder == . + 1
        jp quiet                        ; 10
z_quiet_decoder == quiet - origin
quiet:  pad DECODE-10-11-10
        keep_first
        jp decoded                      ; 10

        .if CT_HAS_3_A_BYTE
z_decoder_3::
        fetch z_page_3
        two_deltas
        then three_b
three_b:
        inc d                           ; 4
        add_delta l
        keep_first
        fetch z_later_page
        add_delta l
        then three_c
three_c:
        inc d                           ; 4
        two_deltas
        then z_decoder_3
        .endif

        .if CT_HAS_4_A_BYTE
z_decoder_4::
        fetch z_page_4
        two_deltas
        then four_b
four_b: inc d                           ; 4
        two_deltas
        .if CT_EFFECT_VOICES
        pad 10
        .else
        inc de                          ; 6     only spends time
        .endif
        then z_decoder_4
        .endif

z_decoder_2::
        fetch z_page_2
        .ifgt . - origin - 0x100        ; only the low bytes of these addresses are ever written
        .error 1
        .endif
        two_deltas
        pad DECODE-10-FETCH-45
PLAYING = z_decoder_2 - origin

        .else

; With one decoder there is no jump: QUIET is a jr in place of its first two bytes.
DECODE = FETCH + 45
z_decoder::
        fetch z_page_2
        two_deltas
        .if CT_EFFECT_VOICES
PLAYING = 0x5EDD                        ; ld e,0(ix)
        .else
PLAYING = 0x0C0A                        ; ld a,(bc) and inc c
        .endif
        .endif

decoded:
t = 10 + DECODE

; The effects. A voice that is off has the page of zeros for its ring, and byte 0 adds nothing to its level of 0.
        .ifeq CT_EFFECT_VOICES
        .ifne CT_HAS_FM
        pad 133-t                       ; FM_SLOT is so long that this half of the pair has time to spare
t = 133
        .endif
        .db 0xFD, 0x2C                  ; 8     inc iyl
        ex af,af'                       ; 4
        write_dac
MIDDLE = t + 12 + WRITE_DAC
        .else

        .if HAS_LONG_CODES
        push de                         ; 11
t = t + 11
        .endif
        ld e,0(iy)                      ; 19
        ld d,#EFFECT_TABLE              ; 7
        .ifeq CT_EFFECT_VOICES - 1
        ld a,(de)                       ; 7
        add a,c                         ; 4
        ld b,a                          ; 4
        inc d                           ; 4
        ld a,(de)                       ; 7
        add a,b                         ; 4
        ld c,a                          ; 4
        ex af,af'                       ; 4
        mix b, first_clipped
        write_dac
MIDDLE = t + 26 + 38 + 14 + WRITE_DAC
        .else
        add_delta b
        ex af,af'                       ; 4
        mix b, first_clipped_early
        ex af,af'                       ; 4
        second_effect z_second_ring
        ex af,af'                       ; 4
        mix c, first_clipped
        write_dac
MIDDLE = t + 26 + 15 + 22 + 67 + 18 + WRITE_DAC
        .endif
        .endif
        end_pair outer_delay
OUTER = t + 15 + 11 + 11 + 14 * CT_EFFECT_VOICES + WRITE_DAC

        .ifeq CT_EFFECT_VOICES - 2
second_clipped_early:
        nop                             ; 4
        jp second_clipped               ; 10
first_clipped_early:
        ex af,af'                       ; 4
        second_effect clipped_second_ring
        ex af,af'                       ; 4
        nop                             ; 4
        jp first_clipped                ; 10
        .endif
        .if CT_EFFECT_VOICES
first_clipped:
        write_clipped
        end_pair clipped_outer_delay
        .endif

        .ifeq HAS_LONG_CODES
quiet:  pad DECODE-12-11-10
        keep_first
        jp decoded                      ; 10
z_quiet_decoder == 0x18 | ((quiet - z_decoder - 2) << 8)
        .endif
QUIET = z_quiet_decoder

; The slot gets all the time that the highest rate leaves, less the shortest delay. Two FM writes need FM_SLOT. A song
; alone needs PLAIN_SLOT to be copied at its best, and may then be played faster.
PLAIN_SLOT = 75
SLOT = (CT_GRID_STEPS * 1344 + 5) / 10 - MIDDLE - OUTER - 4 * (1 - IS_TIGHT)
        .ifeq CT_EFFECT_VOICES
        .if CT_HAS_FM
SLOT = FM_SLOT
        .else
        .ifgt SLOT - PLAIN_SLOT
SLOT = PLAIN_SLOT
        .endif
        .endif
        .endif
        .if CT_EFFECT_VOICES * CT_HAS_FM
SLOT = MIXING_FM_SLOT
        .endif
z_shortest_pair == MIDDLE + OUTER + SLOT
z_skew == OUTER + SLOT - MIDDLE + 200 * IS_TIGHT        ; by which the middle delay should be the longer
z_short_delay == 4 * (1 - IS_TIGHT)
z_long_cycles == 36 + 10 * IS_TIGHT     ; that the long delays take besides their turns

; wait: a call of n bytes before it takes 27 + 4 * n cycles.
        .rept (SLOT - 27) / 4
        nop
        .endm
wait:   ret

; rest: a call of n bytes before it ends a slot, and takes 16 + 4 * n cycles more than the rst would.
MOST_EXTRA = 8 - 7 * CT_HAS_FM          ; the nops by which `win_back` may make a slot too long
        .rept (SLOT - 16) / 4 + MOST_EXTRA
        nop
        .endm
rest:   jp pair
