; Playing on a console of either region. The other one's frames are 1.206 times as long or as short, and its
; clock is 0.92% off.

; Makes the high part of a period, in A and H, an eighth more, where the frames have time for that.
.macro refine
    .if RETUNES_FINELY
        rrca                            ; 4
        rrca                            ; 4
        rrca                            ; 4
        and #7                          ; 7
        add a,h                         ; 4
    .endif
.endm

; Moves the period in HL by a 128th, or refined by 9 1024ths, if this is the other region.
; Out: A and H, its two parts.   T-states, unrefined: 68 for 60 Hz data; for 50 Hz data 33 in its own region, and in
; the other 81, or 107 with the lowest notes.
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
        adc a,l                         ; 4
        cp #16                          ; 7
        jr c,done                       ; 12/7
        and #15                         ; 7
        inc h                           ; 4
      .if CT_LOWEST_PERIODS
        bit 6,h                         ; 8
        jr z,done                       ; 12/7
        dec h                           ; 4
        ld a,#15                        ; 7
      .endif
    .else
        ld a,(ct_abroad)                ; 13
        and h                           ; 4
      .if RETUNES_FINELY
        jr z,home                       ; 12/7
      .endif
        refine
home:   cpl                             ; 4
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

; Passes the code before a record that a 50 Hz console leaves out, and on such a console that record too.
; In: HL, the code; A, its value.   Out: HL, the record to play.   Clobbers: AF.
.macro leave_out_record
        and ct_abroad-ct_ram(iy)        ; 19
        add a,l                         ; 4
        ld l,a                          ; 4
        jr nc,.+3                       ; 12/7
        inc h                           ; 4
        inc hl                          ; 6
.endm

; Goes on only if the countdown at \address has at least \ticks to run; one that is 0 has 256.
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

; A 50 Hz frame adds 14 68ths of a tick to what the music is owed. This plays a tick that is owed, in a frame that has
; room for it: the compiler has chosen the countdowns to ask, so that such a frame is light and comes soon enough.
; Clobbers: AF, BC, DE, HL, IY.
.macro catch_up
        ld a,(ct_abroad)                ; 13
        and #14                         ; 7
        ld hl,#ct_pace                  ; 10
        add a,(hl)                      ; 7
        ld (hl),a                       ; 7
        sub #68                         ; 7
        jr c,ct_caught_up               ; 12/7
        ld c,a                          ; 4
        unless_busy
ct_extra_tick:
        ld (hl),c                       ; 7
    .if CT_VOLUME
        ld hl,#ct_fade_wait             ; 10    a fade keeps its time too, but takes no more than a step in a frame
        dec (hl)                        ; 11
        jr nz,.+3                       ; 12/7
        inc (hl)                        ; 11
    .endif
    .if WRITES_CHIP
        ld b,#0xFF                      ; 7
    .endif
        call ct_music_frame             ; 17
        ld a,(ct_mode)                  ; 13
    .if MODE_IN_DIM
        rla                             ; 4
    .else
        rra                             ; 4
    .endif
        jr c,ct_mix_rest                ; 12/7  that tick was the song's last
ct_caught_up:
.endm

; Counts the lines of a frame, of which there are 262 or 313. Takes up to two frames, with the interrupts off.
; Out: carry in the other region.   Clobbers: AF, BC, HL.
.macro find_region
        ld a,i                  ; an interrupt just here would read as none allowed, so ask twice
        jp pe,11$
        ld a,i
11$:    push af
        di
12$:    in a,(V_COUNTER)
        cp #0x80                ; the count passes this once a frame, in any mode
        jr nz,12$
        ld hl,#-288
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
15$:    sla h                   ; carry at 60 Hz
    .ifeq CT_DATA_IS_PAL
        ccf
    .endif
.endm
