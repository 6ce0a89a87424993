; Macros for playing on a console of either region.
;
; In the other region a frame is 1.206 times as long or as short, and the chip's clock is 0.92% off. For the pitch,
; each period is moved by about that share as it is written. For the time, 50 Hz data skips some frames (update.s),
; and 60 Hz data plays two ticks in some frames, while its effects leave out marked records.

; refine: add an eighth to a period's high six bits, which turns retune's 1/128 into 9/1024. Only with RETUNES_FINELY.
; In: A and H, those bits.   Out: A; carry clear.
.macro refine
    .if RETUNES_FINELY
        rrca                            ; 4
        rrca                            ; 4
        rrca                            ; 4
        and #7                          ; 7
        add a,h                         ; 4
    .endif
.endm

; retune: in the other region, move a period by 1/128 of itself. H is the period over 16, so that is H over 8.
; In: L, the period's low four bits; H, its high six.   Out: A and H, the same two parts.   Clobbers: F.
; T-states, without refine: 68 for 60 Hz data. For 50 Hz data, 33 in its own region; in the other, at most 81, or 107
; with CT_LOWEST_PERIODS.
.macro retune ?home, ?within, ?done
    .if CT_DATA_IS_PAL
        ld a,(ct_pace)                  ; 13
        or a                            ; 4
        ld a,l                          ; 4
        jr z,done                       ; 12/7
        ld a,h                          ; 4
        refine
        rra                             ; 4
        srl a                           ; 8
        srl a                           ; 8
        adc a,l                         ; 4     the carry is the last bit shifted out, which rounds
        cp #16                          ; 7
        jr c,done                       ; 12/7
        and #15                         ; 7
        inc h                           ; 4
      .if CT_LOWEST_PERIODS
        bit 6,h                         ; 8     past the chip's longest period?
        jr z,done                       ; 12/7
        dec h                           ; 4
        ld a,#15                        ; 7
      .endif
    .else
        ld a,(ct_other_region)                ; 13
        and h                           ; 4     0 in the data's own region, which then changes nothing
      .if RETUNES_FINELY
        jr z,home                       ; 12/7
      .endif
        refine
home:   cpl                             ; 4     with the shifts and the carry, this gives -A/8, rounded
        sra a                           ; 8
        sra a                           ; 8
        sra a                           ; 8
        adc a,l                         ; 4
        jr c,within                     ; 12/7
        dec h                           ; 4
within: and #15                         ; 7
    .endif
done:
.endm

; leave_out_record: step past the code before a record that 50 Hz consoles leave out, and on such a console past that
; record too. The code is the record's length.
; In: HL, the code's address; A, the code; IY, ct_ram.   Out: HL, the record to play.   Clobbers: AF.
.macro leave_out_record
        and ct_other_region-ct_ram(iy)        ; 19
        add a,l                         ; 4
        ld l,a                          ; 4
        jr nc,.+3                       ; 12/7  skips the inc h
        inc h                           ; 4
        inc hl                          ; 6
.endm

; unless_due: leave for ct_caught_up if the countdown at \address has fewer than \ticks to run. 0 stands for 256.
; Clobbers: AF.
.macro unless_due address, ticks
        ld a,(address)                  ; 13
        dec a                           ; 4
    .ifgt ticks-2
        cp #ticks-1                     ; 7
        jr c,ct_caught_up               ; 12/7
    .else
        jr z,ct_caught_up               ; 12/7
    .endif
.endm

; catch_up: play an extra tick of the music if one is owed and this frame is light enough. Each 50 Hz frame adds 14/68
; of a tick to the debt in ct_pace. The compiler defines unless_busy as a list of unless_due tests, which it has
; chosen so that a frame that passes them is light, and comes soon enough. With a tempo, that keeps the music's
; time (tempo.s), and only the fade is left to do here.   Clobbers: AF, BC, DE, HL, IY.
.macro catch_up
  .if CT_VOLUME|(1-CT_TEMPO)
        ld a,(ct_other_region)                ; 13
        and #14                         ; 7
        ld hl,#ct_pace                  ; 10
        add a,(hl)                      ; 7
        ld (hl),a                       ; 7
        sub #68                         ; 7
        jr c,ct_caught_up               ; 12/7
        ld c,a                          ; 4     the debt once the tick is paid
        unless_busy
ct_extra_tick:
        ld (hl),c                       ; 7
    .if CT_VOLUME
        ld hl,#ct_fade_wait             ; 10    a fade keeps its time too, but takes at most one step in a frame
        dec (hl)                        ; 11
        jr nz,.+3                       ; 12/7
        inc (hl)                        ; 11
    .endif
  .endif
  .ifeq CT_TEMPO
    .if WRITES_CHIP
        ld b,#0xFF                      ; 7     every channel is withheld, as the mixer writes them
    .endif
        call ct_music_frame             ; 17
        ld a,(ct_mode)                  ; 13
    .if MODE_SHARES_BYTE
        rla                             ; 4
    .else
        rra                             ; 4
    .endif
        jr c,ct_mix_rest                ; 12/7  the carry is STOPPED: that tick was the song's last
  .endif
ct_caught_up:
.endm

; find_region: count the lines of a frame, of which there are 262 or 313. It takes up to two frames, and has the
; interrupts off meanwhile.   Out: carry set in the other region.   Clobbers: AF, BC, HL.
.macro find_region
        ld a,i                  ; P/V tells whether interrupts are on; one just here spoils that, so ask twice
        jp pe,11$
        ld a,i
11$:    push af
        di
12$:    in a,(V_COUNTER)
        cp #0x80                ; the count passes this once a frame, in any mode
        jr nz,12$
        ld hl,#-288                     ; halfway between the two counts
13$:    ld c,a
14$:    in a,(V_COUNTER)
        cp c
        jr z,14$
        inc hl
        cp #0x80
        jr nz,13$
        pop af
        jp po,15$
        ei
15$:    sla h                   ; HL is still negative at 60 Hz, which sets the carry
    .ifeq CT_DATA_IS_PAL
        ccf
    .endif
.endm
