; Namco's 163: up to eight voices that play waves. See kinds.s.                SPDX-License-Identifier: MIT-0
;
; A timbre is a row of the tables ct_n163_starts and so on, and ct_n163_timbre is the one that a voice has been given.
; If lengths differ, and not all are CT_N163_LENGTH, ct_chip_state is its register of length and top pitch bits.
; ct_registers has its first register's address, with bit 7
; set, so that no address is ever one that opens the cartridge's save RAM. A command is a row of ct_n163_phase_flags,
; with a bit for each byte of the phase to write, and of ct_n163_phases.
;
; If all the waves fit the chip, they are its first CT_N163_RESIDENT bytes. Otherwise each is loaded into its row's slot
; when a voice needs it there; the compiler has seen to it that no voice that sounds loses its wave by that. Most
; are loaded ahead: as a song starts, or by the loader, a lane whose level is 1 + a timbre.

N163_DATA       = $4800         ; never indexed, since the read before such a store steps the address
N163_ADDRESS    = $F800
N163_STEPS      = $80           ; in N163_ADDRESS: it goes up after each access
N163_OPEN_RAM   = $40           ; in N163_ADDRESS: all of the save RAM takes writes
NO_TIMBRE       = $FF

; select_n163: select one of a voice's registers.   In: X, the lane.   Clobbers: A.   Cycles: 10.
.macro select_n163 register
        lda ct_registers,x      ; 4
    .if register
        ora #register           ; 2
    .endif
        sta N163_ADDRESS        ; 4
.endmacro

; guard_n163: give the port back the value with which the game guards its save RAM.   Clobbers: A.
.macro guard_n163
    .if CT_N163_GUARDS
        lda ct_n163_guard       ; 4
        sta N163_ADDRESS        ; 4
    .endif
.endmacro

; forget_n163_timbres: have each voice look for its wave again.   In: A = NO_TIMBRE.
.macro forget_n163_timbres
    .repeat CT_N163_VOICE_COUNT, voice
        sta ct_n163_timbre+CT_N163_VOICE_LANE+4*voice ; 4
    .endrepeat
.endmacro

.macro init_n163
        .local copy, clear, slot
    .if CT_N163_RESIDENT
        ldy #N163_STEPS
        sty N163_ADDRESS
copy:   lda ct_n163_waves-N163_STEPS,y
        sta N163_DATA
        iny
        cpy #N163_STEPS + CT_N163_RESIDENT
        bcc copy
    .endif
        ldy #256 - 8 * CT_N163_COUNT
        sty N163_ADDRESS
clear:
    .if CT_N163_LENGTH >= 0
        tya
        and #7
        eor #4                  ; the register of length
        beq :+
        lda #CT_N163_LENGTH
:       eor #CT_N163_LENGTH
    .else
        lda #0
    .endif
        sta N163_DATA
        iny
        cpy #$FF
        bcc clear
        lda #(CT_N163_COUNT - 1) << 4
        sta N163_DATA
    .if CT_N163_COUNT_VARIES
        sta ct_n163_count
    .endif
        lda #NO_TIMBRE
        forget_n163_timbres
    .if CT_N163_RESIDENT = 0 && CT_N163_VOICE_VOICES
        ldy #CT_N163_SLOTS
slot:   dey
        sta ct_n163_loaded,y
        bne slot
    .endif
    .if CT_N163_GUARDS
        lda #N163_OPEN_RAM
        sta ct_n163_guard
        sta N163_ADDRESS
    .endif
.endmacro

.segment CT_CODE_SEGMENT

.if CT_N163_VOICE_VOICES
; rotate_pitch: rotate a pitch left by a bit.   In and out: A, its high byte; ct_scratch, its low.   Cycles: 9.
.macro rotate_pitch
        cmp #$80                ; 2
        rol ct_scratch          ; 5
        rol a                   ; 2
.endmacro

; A coarse pitch comes with its bits 4 to 17 lowest, and bits 2 and 3 above them. Four rotations bring the middle byte
; into A, and leave the top two bits below the low byte's six.
ct_n163_voice_period:
        sta ct_scratch          ; 3
    .if CT_N163_IS_COARSE
        tya                     ; 2
        rotate_pitch
        rotate_pitch
      .if CT_ALL_REGIONS
        tay                     ; 2
        lda ct_scratch          ; 3
        retune_by ct_raise_frequency
        sta ct_scratch          ; 3
        tya                     ; 2
      .endif
        rotate_pitch
        rotate_pitch
        tay                     ; 2
    .endif
        select_n163 2           ; 10
        sty N163_DATA           ; 4
        eor #2                  ; 2
        sta N163_ADDRESS        ; 4
    .if CT_N163_IS_HIGH
        ora #4                  ; 2
        tay                     ; 2
        lda ct_scratch          ; 3
        and #$FC                ; 2
        sta N163_DATA           ; 4
        sty N163_ADDRESS        ; 4
      .if CT_N163_LENGTH >= 0
        eor ct_scratch          ; 3     leaves the top two bits
        ora #CT_N163_LENGTH     ; 2
      .else
        lda ct_chip_state,x     ; 4
        eor ct_scratch          ; 3     eor, and, eor: the length as it was, and the top two bits
        and #$FC                ; 2
        eor ct_scratch          ; 3
        sta ct_chip_state,x     ; 4
      .endif
    .else
        lda ct_scratch          ; 3
    .endif
        sta N163_DATA           ; 4
        guard_n163
        rts                     ; 6

ct_n163_voice_silence:
        lda #0                  ; 2
ct_n163_voice_level:
        tay                     ; 2
        select_n163 7           ; 10
        tya                     ; 2
    .if CT_N163_COUNT_VARIES
        eor ct_n163_count       ; 3     eor, and, eor: the volume, below the count
        and #$0F                ; 2
        eor ct_n163_count       ; 3
      .if CT_N163_VOICE_VOICES & 1
        cpx #CT_N163_VOICE_LANE ; 2
        bne :+                  ; 3, or 2
        sta ct_n163_count       ; 3
:
      .endif
    .else
        ora #(CT_N163_COUNT - 1) << 4 ; 2     only the first voice's register heeds that
    .endif
        sta N163_DATA           ; 4
        tya                     ; 2
        beq ct_n163_is_written  ; 2, or 3  a silent voice needs no wave, and has no command
    .if CT_N163_VOICE_COMMANDS
        take_command @timbre
        lda ct_n163_phase_flags,y ; 4
        sta ct_scratch+1        ; 3
      .repeat 3, byte
        lsr ct_scratch+1        ; 5
        bcc :+                  ; 2, or 3
        select_n163 2 * byte + 1 ; 10
        .if byte = 2
        lda ct_n163_phases,y    ; 4
        .else
        lda #0                  ; 2
        .endif
        sta N163_DATA           ; 4
:
      .endrepeat
    .endif
@timbre:
        lda ct_scratch          ; 3
        cmp ct_n163_timbre,x    ; 4
        bne ct_n163_set_timbre  ; 2, or 3
ct_n163_is_written:
        guard_n163
        rts                     ; 6

; find_n163_row: In: A, a timbre.   Out: Y, its row.   Clobbers: A.   Cycles: 14 at most.
.macro find_n163_row
    .if CT_N163_VOICE_TIMBRES & $0F
        unswap                  ; 12
    .else
      .repeat 4
        lsr a                   ; 2
      .endrepeat
    .endif
        tay                     ; 2
.endmacro

; ct_n163_set_timbre: give a voice another wave.   In: A and ct_scratch, the timbre; X, the lane.
ct_n163_set_timbre:
    .if CT_N163_COUNT_VARIES
        lda #NO_TIMBRE          ; 2     a voice that rests may have a timbre with another count
        forget_n163_timbres
        lda ct_scratch          ; 3
    .endif
        sta ct_n163_timbre,x    ; 4
        find_n163_row
        select_n163 6           ; 10
        lda ct_n163_starts,y    ; 4
        sta N163_DATA           ; 4
    .if CT_N163_LENGTH < 0
        select_n163 4           ; 10
      .if CT_N163_IS_HIGH
        lda ct_chip_state,x     ; 4
        and #3                  ; 2
        ora ct_n163_lengths,y   ; 4
        sta ct_chip_state,x     ; 4
      .else
        lda ct_n163_lengths,y   ; 4
      .endif
        sta N163_DATA           ; 4
    .endif
    .if CT_N163_COUNT_VARIES
        lda #$FF                ; 2     the first voice's volume
        sta N163_ADDRESS        ; 4
        lda ct_n163_count       ; 3
        and #$0F                ; 2
        ora ct_n163_counts,y    ; 4
        sta ct_n163_count       ; 3
        sta N163_DATA           ; 4
    .endif
    .if CT_N163_RESIDENT
        guard_n163
        rts                     ; 6
    .else
; ct_n163_need_wave: load a row's wave unless it is there.   In: Y, the row; ct_scratch, its timbre.   Keeps X.
ct_n163_need_wave:
        stx ct_scratch+1        ; 3
        ldx ct_n163_slots,y     ; 4
        lda ct_n163_loaded,x    ; 4
        cmp ct_scratch          ; 3
        bne ct_n163_voice_load  ; 2, or 3
        ldx ct_scratch+1        ; 3
        guard_n163
        rts                     ; 6

; Loads the wave of row Y into slot X, in place of that of the timbre in A. A voice that rests with a timbre whose wave
; is lost must look for it again.
N163_VOICE_LOAD_CYCLES = 90 + 16 * CT_N163_VOICE_COUNT + (40 * CT_N163_SLOTS + 14) * CT_N163_OVERLAP + 15 * CT_N163_LONGEST
N163_LOADER_LOAD_CYCLES = N163_VOICE_LOAD_CYCLES
ct_n163_loader_load:
ct_n163_voice_load:
      .if CT_N163_OVERLAP
        tya                     ; 2
        pha                     ; 3
        ldy #CT_N163_SLOTS      ; 2
@slot:  lda ct_n163_slot_starts,x ; 4
        cmp ct_n163_slot_ends-1,y ; 4
        bcs @apart              ; 2, or 3
        lda ct_n163_slot_starts-1,y ; 4
        cmp ct_n163_slot_ends,x ; 4
        bcs @apart              ; 2, or 3
        lda #NO_TIMBRE          ; 2
        sta ct_n163_loaded-1,y  ; 5
@apart: dey                     ; 2
        bne @slot               ; 3
        pla                     ; 4
        tay                     ; 2
        lda #NO_TIMBRE          ; 2
        forget_n163_timbres
      .else
        .repeat CT_N163_VOICE_COUNT, voice
        cmp ct_n163_timbre+CT_N163_VOICE_LANE+4*voice ; 4
        bne :+                  ; 3, or 2
        lda #NO_TIMBRE          ; 2
        sta ct_n163_timbre+CT_N163_VOICE_LANE+4*voice ; 4
        lda ct_n163_loaded,x    ; 4
:
        .endrepeat
      .endif
        lda ct_scratch          ; 3
        sta ct_n163_loaded,x    ; 4
        lda ct_n163_slot_starts,x ; 4
        ora #N163_STEPS         ; 2
        sta N163_ADDRESS        ; 4
        ldx ct_scratch+1        ; 3
        point_at_patch ct_n163_waves_lo+1, ct_n163_waves_hi+1 ; 14
      .if CT_N163_LENGTH >= 0
        ldy #(CT_N163_LENGTH ^ $FF | 3) / 2 ; 2     the last of the bytes
      .else
        lda ct_n163_lengths,y   ; 4
        ora #3                  ; 2
        eor #$FF                ; 2     the samples less 4
        lsr a                   ; 2
        tay                     ; 2
        iny                     ; 2     the last of the bytes
      .endif
@bytes:
      .repeat 2
        lda (ct_scratch),y      ; 5
        sta N163_DATA           ; 4
        dey                     ; 2
      .endrepeat
        bpl @bytes              ; 3
        guard_n163
        rts                     ; 6

ct_n163_loader_level:
        ora ct_scratch          ; 3
        bne :+                  ; 2, or 3
        rts                     ; 6
:       sec                     ; 2
        sbc #1                  ; 2
        sta ct_scratch          ; 3
        find_n163_row
        jmp ct_n163_need_wave   ; 3

      .if CT_SONG_COUNT
; ct_n163_prepare: load the waves that a song starts with.   In and out: A, the song, if there are several.
; Clobbers: X, Y, ct_scratch.
ct_n163_prepare:
        .if CT_SONG_COUNT > 1
        pha
        tay
        ldx ct_n163_song_waves,y
        .else
        ldx ct_n163_song_waves
        .endif
@wave:  lda #0
        sta ct_scratch
        lda ct_n163_first_waves,x
        beq @done
        jsr ct_n163_loader_level
        inx
        bne @wave               ; always, as the lists fit 255 bytes
@done:
        .if CT_SONG_COUNT > 1
        pla
        .endif
        rts
      .endif
    .endif

    .if CT_SCALES
ct_n163_voice_scale = ct_scale_volume
    .endif
.endif
