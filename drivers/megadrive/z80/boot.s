
; The variables, the rest of memory, and starting up.

; booted: tell the 68000 that it may write over `boot`.   In: A 1.
booted: ld (z_ready),a
        ei
        jp main

z_blank_clock: .dw 0                      ; the clock at the last interrupt
coarse: .db 1
song_bank: .db 0, 0                     ; and the segment's last
song_address: .dw 0
song_end: .dw 0                         ; in this bank
song_last_end: .dw 0

z_reading:: .db 0                       ; 1 while a burst may read ROM
z_level:: .db 0x80                      ; that a song or a drum starts from
z_ready:: .db 0                         ; 1 once `boot` is done
FIRST_WINDOW = 0xF03C                   ; far from the blank at any speed that the Z80 may start with
; A speed: the turns of the long delays; where the two delays start, and where they go on if they are long; the
; fraction; the pairs from the interrupt until the window opens, and minus its length; and the middle sled's last byte.
z_speed:: .db 1
        .db z_middle_sled - origin, z_outer_sled - origin, z_middle_sled - origin, z_outer_sled - origin
        .dw 0, FIRST_WINDOW
        .db 0xB7
z_new_speed:: .db 0
; The 68000 reads and writes these in their order.
z_quiet:: .db 1                         ; 1 once the song's ring has been played to its end
z_state:: .db WAITING
z_taken:: .db 0                         ; the ticket of the last segment that has been taken
z_ticket:: .db 0                        ; differs from z_taken while the mailbox is full
z_mailbox:: .db 0, 0, 0, 0, 0, 0, 0, 0, 0

; The volumes get the pages that are left. The last is that of silence.
SONG_TABLES = (. - origin + 255) >> 8
EFFECT_TABLE = SONG_TABLES + CT_TABLE_PAGES
VOLUMES = EFFECT_TABLE
        .if CT_EFFECT_VOICES
EFFECT_RING_2 = EFFECT_TABLE + 2
VOLUMES = EFFECT_RING_2 + CT_EFFECT_VOICES - 1
        .endif
z_volume_count == TOP - VOLUMES
        .ifgt z_volume_count - 16
z_volume_count == 16
        .endif
        .iflt z_volume_count - 9
        .error 1
        .endif
ZEROS = VOLUMES + z_volume_count - 1
z_song_tables == SONG_TABLES << 8
z_effect_table == EFFECT_TABLE << 8
z_volumes == VOLUMES << 8

; What follows runs once, and the song's tables are then written over it.

; write_ym: write a register of the YM2612, once that is not busy.
; In: HL, the address port of one of its halves; B, the register; C, the value.   Clobbers: A, flags.
write_ym:
        ld a,(YM_ADDRESS)
        rla
        jr c,write_ym
        ld (hl),b
        inc l
        nop
        ld (hl),c
        dec l
        ret

; boot: turn the DAC on, and time ROM reads against timer A, as some emulators do not make them wait. The 68000 is
; waiting for z_ready, so no DMA runs meanwhile.
TIMER_TICKS = 64
TURNS_WITHOUT_WAITS = 42                ; at least; the loop below makes 37 turns with waits, and 47 without
boot:   ld sp,#STACK
        ld b,#9                         ; nine bits of 0 choose bank 0
        xor a
1$:     ld (BANK),a
        djnz 1$
        .if CT_EFFECT_VOICES
        ld (z_effect_table),a           ; byte 0 is played before the 68000 has sent the table
        ld (z_effect_table + 0x100),a
        .endif
        .if CT_HAS_FM
        ld (z_fm_queue),a
        .endif
        ld hl,#YM_ADDRESS + 2
        ld bc,#0xB6C0                   ; channel 6 on both sides
        call write_ym
        ld l,#0
        ld bc,#0x2A80
        call write_ym
        inc b                           ; 0x2B turns the DAC on
        call write_ym
        ld bc,#0x2400 | ((1024 - TIMER_TICKS) / 4)      ; the reset has cleared its low bits
        call write_ym
        ld bc,#0x2715                   ; start timer A, with its flag clear
        call write_ym
        ld de,#WINDOW
        ld c,#0
2$:     .rept 8
        ld a,(de)                       ; 7 + 3
        .endm
        inc c                           ; 4
        jr z,3$                         ; 7
        bit 0,(hl)                      ; 12
        jr z,2$                         ; 12
3$:     ld a,c
        cp #TURNS_WITHOUT_WAITS
        jr c,4$
        ld a,#0xCF                      ; rst 0x08
        .irp n,0,1,2,3
        .iflt n - SLOW_PAIRS
        ld (copy_pair_'n),a
        .endif
        .endm
4$:     ld bc,#0x2730                   ; stop timer A
        call write_ym
        ld bc,#0x2A80                   ; leaves the DAC's register selected
        call write_ym
        ld hl,#QUIET
        ld (z_decoder),hl
        ld hl,#z_volumes + 0x80
        .if CT_EFFECT_VOICES
        ld bc,#0
        ld ix,#SONG_RING << 8
        .else
        ld bc,#SONG_RING << 8
        .endif
        ld iy,#ZEROS << 8
        exx
        ld b,#0
        ld a,#1
        jp booted
        .ifgt . - origin - (EFFECT_TABLE << 8)
        .error 1
        .endif
