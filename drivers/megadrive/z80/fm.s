
; Writing the YM2612's registers for the 68000's FM player.
;
; The queue has pairs of a register and its value. In place of a register, 0 says that there is no more yet, and 1 and
; 3 choose the first port and the second. The chip is busy for up to 39 cycles after a value, and takes one write of
; keys in 67.2. It has one latch for the register's number, so the DAC's is chosen again before each pair of samples.

FIRST_REGISTER = 4

; write_register: write the queue's next pair, or go to `command` after 26 cycles.
; In and out: DE the queue, HL the port.   Cycles: 68; the number is written at 28, and the value at 50.
        .macro write_register command
        ld a,(de)                       ; 7
        cp #FIRST_REGISTER              ; 7
        jr c,command                    ; 7/12
        ld (hl),a                       ; 7
        inc e                           ; 4
        ld a,(de)                       ; 7
        inc l                           ; 4
        ld (hl),a                       ; 7
        dec l                           ; 4
        inc de                          ; 6
        res 1,d                         ; 8
        .endm

; choose_dac: select the DAC's register.   Cycles: 20.
        .macro choose_dac
        ld a,#0x2A                      ; 7
        ld (YM_ADDRESS),a               ; 13
        .endm

        entry write_fm
        step 37
        ld de,(z_fm_next)
fm_port = . + 1
        ld hl,#YM_ADDRESS
        ld c,#10                        ; with effects, `main` gets a turn after so many slots
        arrive SLOT-10
        jp fm_pair

COUNTING = 4 * CT_EFFECT_VOICES         ; the cycles that it takes to count a slot

fm_written:
        choose_dac
fm_pair:
        rst 0x10
        write_register fm_command
        write_register fm_late_command
fm_slot_end:
        .ifeq CT_EFFECT_VOICES
        jp fm_written                   ; 10
        .else
        dec c                           ; 4
        jp nz,fm_written                ; 10
        choose_dac
        rst 0x10
t = 0
        step 20
        ld (z_fm_next),de
        goto main
        .endif

fm_late_command:
        pad SLOT-68-26-10-COUNTING-10-20
        jp fm_slot_end                  ; 10

fm_command:
t = 26 + 20 + 14
        ld (z_fm_next),de
        or a
        goto_unless nz, main
t = t + 4 + 4 + 13 + 18
        dec a
        ld l,a
        ld (fm_port),a
        inc e
        inc de
        res 1,d
        .if CT_EFFECT_VOICES
        arrive SLOT-10-COUNTING-10-20   ; this slot counts too
        jp fm_slot_end
        .else
        arrive SLOT-10
        jp fm_pair
        .endif
