; Playing on a console of either region. The other one's frames are 1.206 times as long or as short, and its
; clock is 0.92% off.

; ct_put_split_period: write the nearest period on this console's clock.
; In: DE, the period; L, the tone's latch.   Clobbers: AF, DE, H.
ct_put_split_period:
        ld a,e
        add a,a
        add a,a
        add a,a
        add a,a
        ld e,a
; ct_put_period: the same for 16 times the period.
ct_put_period:
        ld a,(ct_pace)
        or a
        jr z,1$
        ld a,d                  ; 0.92% of DE is 2.375 times D
        add a,a
        add a,d
        rrca
        rrca
        rrca
        and #0x1F
        add a,d
        add a,d
        add a,#9
        and #0xF0
    .if CT_DATA_IS_PAL
        add a,e
        ld e,a
        jr nc,1$
        inc d
        bit 6,d
        jr z,1$
        ld de,#0x3FF0
    .else
        ld h,a
        ld a,e
        sub h
        ld e,a
        jr nc,1$
        dec d
    .endif
1$:     write_scaled_period l
        ret

; ct_find_pace: count the lines of a frame, of which there are 262 or 313. Takes up to two frames, with the
; interrupts off.   Out: A, the value for ct_pace.   Clobbers: AF, BC, HL.
ct_find_pace:
        ld a,i                  ; an interrupt just here would read as none allowed, so ask twice
        jp pe,1$
        ld a,i
1$:     push af
        di
2$:     in a,(V_COUNTER)
        cp #0x80                ; the count passes this once a frame, in any mode
        jr nz,2$
        ld hl,#-288
3$:     ld c,a
4$:     in a,(V_COUNTER)
        cp c
        jr z,4$
        inc hl
        cp #0x80
        jr nz,3$
        pop af
        jp po,5$
        ei
5$:     sla h                   ; carry at 60 Hz
        sbc a,a
    .if CT_DATA_IS_PAL
        and #44                 ; 256ths of the frames
    .else
        cpl
        and #53
    .endif
        ret
