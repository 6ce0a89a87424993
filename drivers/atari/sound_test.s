; The sound test: a menu of two lines of text, above a grid of every tone and pitch.
;
; Up and Down choose a row: the songs, the effects, the intensity, the entries, and then the grid's 16 tones. Left and
; Right choose within the row. The button pauses the song, plays the effect again, or turns the grid's tone on and
; off. The driver is not called while the cursor is in the grid. The compiler adds the driver, the font and the menu's
; tables, and defines TEST_GRID as the number of the grid's first row.
        processor 6502

VSYNC   = $00
VBLANK  = $01
WSYNC   = $02
NUSIZ0  = $04
NUSIZ1  = $05
COLUP0  = $06
COLUP1  = $07
COLUPF  = $08
INPT4   = $0C
PF0     = $0D
PF1     = $0E
PF2     = $0F
RESP0   = $10
GRP0    = $1B
GRP1    = $1C
ENAM0   = $1D
HMP0    = $20
VDELP0  = $25
VDELP1  = $26
HMOVE   = $2A
SWCHA   = $280
INTIM   = $284
TIM64T  = $296

TEST_TEXT_X = 59                ; as test_position takes them
TEST_GRID_X = 14
TEST_COLOUR = $0E
    .if PAL_COLOURS
TEST_GRID_COLOUR = $D2
    .else
TEST_GRID_COLOUR = $82
    .endif
TEST_FIRST_REPEAT = 20          ; frames, while the stick is held
TEST_NEXT_REPEAT = 5

CT_RAM          = $80
test_row        = $A0
test_values     = $A1           ; one for each row of the menu, and then the grid's pitch
test_paused     = $A6
test_muted      = $A7           ; bit 0 silences the grid's tone
test_stick      = $A8           ; right, left, down, up and the button, from bit 7 down
test_repeat     = $A9
test_line       = $AA
test_spare      = $AB
test_checker    = $AC
test_glyphs     = $B0           ; two lines of six glyphs, each an offset in the font
test_pointers   = $C0           ; six pointers, to the glyphs of the line that is being drawn
    .if BANKS
test_gates      = $CC           ; 30 bytes of code that switches banks, which must run from RAM
test_do_update  = test_gates
test_do_start   = test_gates+10
test_do_play    = test_gates+20
TEST_DRIVER_BANK = $1FF8        ; to read one of these is to choose that bank
TEST_OWN_BANK   = $1FF9
    .else
test_do_update  = ct_update
    .if MUSIC
test_do_start   = ct_start
    .endif
    .if EFFECTS
test_do_play    = ct_play
    .endif
    .endif

        org $1000
@DRIVER@
    .if BANKS
        org $1B00
@FONT@
        org $1C00

; test_gate_code: call ct_update, ct_start or ct_play in the driver's bank. It runs as a copy at test_gates.
; In, out and clobbers: as the routine that is called.
test_gate_code:
        bit TEST_DRIVER_BANK
        jsr ct_update
        bit TEST_OWN_BANK
        rts
        bit TEST_DRIVER_BANK
        jsr ct_start
        bit TEST_OWN_BANK
        rts
        bit TEST_DRIVER_BANK
        jsr ct_play
        bit TEST_OWN_BANK
        rts
    .else
        org $1C60
    .endif

; test_skip: wait.   In: X, the lines.   Clobbers: X.
test_skip:
        sta WSYNC
        dex
        bne test_skip
        rts

; test_reset: clear the RAM and the TIA, set the picture up, start the first song or effect, and fall into test_frame.
test_reset:
        cld
        ldx #0
        txa
test_clear:
        dex
        txs
        pha                     ; the stack covers both the RAM and the TIA
        bne test_clear
    .if BANKS
        ldx #29
test_copy_gates:
        lda test_gate_code,x
        sta test_gates,x
        dex
        bpl test_copy_gates
    .endif
        ldx #11
        lda #>test_font
test_set_pointers:
        sta test_pointers,x
        dex
        bpl test_set_pointers
        lda #TEST_COLOUR
        sta COLUP0
        sta COLUP1
        lda #TEST_GRID_COLOUR
        sta COLUPF
        lda #$23                ; three close copies, and a missile of four pixels
        sta NUSIZ0
        sta NUSIZ1
        sta VDELP0
        sta VDELP1
        inx
        inc test_values
        jsr test_choose

; test_frame: the main loop. The sound and the text are made in the vertical blank, and then the picture is drawn.
test_frame:
        lda #%1110              ; three lines of sync
test_sync:
        sta WSYNC
        sta VSYNC
        lsr
        bne test_sync
        lda #62                 ; runs out in the middle of a line, so polling never costs another
        sta TIM64T
        jsr test_read_stick
        jsr test_sound
        jsr test_spell
        lda test_values+TEST_GRID
        asl
        asl
        adc #TEST_GRID_X
        ldx #2
        jsr test_position
        dex
        lda #TEST_TEXT_X+8
        jsr test_position
        dex
        lda #TEST_TEXT_X
        jsr test_position
        sta WSYNC
        sta HMOVE
test_wait:
        lda INTIM
        bne test_wait
        sta WSYNC
        sta VBLANK
        lda #$23
        sta NUSIZ0
        ldx #TEST_LINES_ABOVE
        jsr test_skip
        ldx #5
        jsr test_show
        ldx #11
        jsr test_show
        lda #$20                ; one copy of the missile
        sta NUSIZ0
        ldx #8
        jsr test_skip
        jsr test_draw_grid
        ldx #TEST_LINES_BELOW
        lda #2
        sta VBLANK
        jsr test_skip
        beq test_frame          ; always taken, as test_skip ends with X = 0

; test_slot: find which of test_values the cursor's row has.   Out: X; carry set if the row is in the grid.
test_slot:
        ldx test_row
        cpx #TEST_GRID
        bcc test_slotted
        ldx #TEST_GRID
test_slotted:
        rts

; test_read_stick: act on a new press, or on a direction that is held.   Clobbers: A, X, Y.
test_read_stick:
        lda SWCHA
        ora #$0F
        bit INPT4
        bmi test_have_stick
        lda #$F7                ; the button, which hides the stick
test_have_stick:
        eor #$FF
        ldy #TEST_FIRST_REPEAT
        cmp test_stick
        sta test_stick
        bne test_press
        and #$F0                ; the button does not repeat
        dec test_repeat
        bne test_slotted
        ldy #TEST_NEXT_REPEAT
test_press:
        sty test_repeat
        jsr test_slot
        ldy test_values,x
        asl                     ; each shift puts one direction in the carry, and the next in the sign
        bcs test_right
        bmi test_left
        asl
        asl
        bcs test_down
        bmi test_up
        beq test_slotted
        cpx #TEST_GRID
        beq test_flip
    .if MUSIC
        txa                     ; Z is set only in the songs' row, which is row 0
    .endif
        bne test_choose
        lda #1
        eor test_paused
        sta test_paused
        rts
test_flip:
        inc test_muted
        rts
test_up:
        ldy test_row
        beq test_slotted
        dec test_row
        cpy #TEST_GRID
        bne test_slotted
test_silence:
        lda #0
        sta CT_AUDV
        sta CT_AUDV+1
        rts
test_down:
        ldy test_row
        cpy #TEST_GRID+15
        beq test_slotted
        inc test_row
        rts
test_left:
        tya
        bne test_lower
        ldy test_highest,x
        iny
test_lower:
        dey
        jmp test_change
test_right:
        tya
        iny
        cmp test_highest,x
        bne test_change
        ldy #0
test_change:
        sty test_values,x

; test_choose: act on a row's value.   In: X, the row.   Clobbers: A, X, Y.
test_choose:
        ldy test_values,x
        lda #0
        sta test_paused
    .if MUSIC
        cpx #TEST_SONG_ROW
        bne test_not_song
        jmp test_do_start
test_not_song:
    .endif
    .if EFFECTS
        cpx #TEST_EFFECT_ROW
        bne test_not_effect
        lda test_effects,y
        tay
        bne test_play
        ldx #0                  ; an effect may have taken both channels
        jsr test_do_play
        ldy #0
test_play:
        ldx #1
        jmp test_do_play
test_not_effect:
    .endif
    .if INTENSITY
        lda test_values+TEST_LEVEL_ROW
        sta ct_intensity
    .endif
    .if ENTRIES
        cpx #TEST_ENTRY_ROW
        bne test_chosen
        tya
        beq test_chosen
        lda test_entries,y
        sta ct_node
test_chosen:
    .endif
        rts

; test_sound: the frame's sound, from the driver or the grid.   Clobbers: A, X, Y.
test_sound:
        lda test_row
        sec
        sbc #TEST_GRID
        bcs test_sound_grid
        lda test_paused
        bne test_silence
        jmp test_do_update
test_sound_grid:
        sta CT_AUDC
        lda test_values+TEST_GRID
        sta CT_AUDF
        lda test_muted
        lsr
        bcs test_silence
        lda #8
        sta CT_AUDV
        lda #0
        sta CT_AUDV+1
        rts

; test_spell: fill test_glyphs with both lines of text.   Clobbers: A, X, Y.
test_spell:
        jsr test_slot
        bcs test_spell_grid
        ldy #TEST_GRID+2        ; a blank
        lda test_values,x
        pha
        beq test_name
        lda test_first_names,x
        beq test_name
        adc test_values,x
        tay
test_name:
        ldx #6
        jsr test_copy
        ldy test_row
        bpl test_spell_top      ; always taken
test_spell_grid:
        lda test_row
        sbc #TEST_GRID
        pha
        ldy #TEST_GRID+1
        ldx #6
        lda test_values+TEST_GRID
        jsr test_label
        ldy #TEST_GRID
test_spell_top:
        pla
        ldx #0

; test_label: copy a text, and put a number's last two digits in its last two glyphs.
; In: Y, the text; X, the line's first glyph; A, the number.   Clobbers: A, Y.
test_label:
        pha
        jsr test_copy
        pla
        ldy #0
test_count_tens:
        cmp #10
        bcc test_digits
        sbc #10
        iny
        cpy #10
        bne test_count_tens
        ldy #0
        beq test_count_tens     ; always taken
test_digits:
        sty test_spare
        tay
        lda test_digit_places,y
        sta test_glyphs+5,x
        ldy test_spare
        lda test_digit_places,y
        sta test_glyphs+4,x
        rts

; test_copy: copy a text into test_glyphs.   In: Y, the text; X, the line's first glyph.   Clobbers: A.
test_copy:
        lda test_text_0,y
        sta test_glyphs,x
        lda test_text_1,y
        sta test_glyphs+1,x
        lda test_text_2,y
        sta test_glyphs+2,x
        lda test_text_3,y
        sta test_glyphs+3,x
        lda test_text_4,y
        sta test_glyphs+4,x
        lda test_text_5,y
        sta test_glyphs+5,x
        rts

test_digit_places:
        .byte 0,7,14,21,28,35,42,49,56,63

; The timed loops are kept within one page. Their counts are running totals: the cycle of the scanline at which each
; instruction ends.
        org $1E60
; test_show: draw a line of text, six glyphs in three copies of each player.
; In: X, the line's last glyph in test_glyphs.   Clobbers: A, X, Y.   Lines: 9.
test_show:
        sta WSYNC
        ldy #10
test_point:
        lda test_glyphs,x
        sta test_pointers,y
        dex
        dey
        dey
        bpl test_point
        lda #6
        sta test_line
test_show_row:
        ldy test_line
        lda (test_pointers),y
        sta GRP0
        sta WSYNC
        lda (test_pointers+2),y ; 5
        sta GRP1                ; 8
        lda (test_pointers+4),y ; 13
        sta GRP0                ; 16
        lda (test_pointers+6),y ; 21
        sta test_spare          ; 24
        lda (test_pointers+8),y ; 29
        tax                     ; 31
        lda (test_pointers+10),y ; 36
        ldy test_spare          ; 39
        dec test_line           ; 44
        sty GRP1                ; 47
        stx GRP0                ; 50
        sta GRP1                ; 53
        sta GRP0                ; 56
        bpl test_show_row
        lda #0
        sta GRP0
        sta GRP1
        sta GRP0
        rts

; test_position: place a player or a missile.   In: A, the column; X, the object.   Clobbers: A.   Lines: 1.
test_position:
        sta WSYNC
        sec
test_divide:
        sbc #15                 ; each turn takes 5 cycles, which is 15 pixels
        bcs test_divide
        eor #7                  ; the remainder becomes the fine movement
        asl
        asl
        asl
        asl
        sta HMP0,x
        sta RESP0,x
        rts

; test_draw_grid: draw the grid, with a missile as its cursor. Its 32 columns are a repeated playfield, whose outer
; four columns on each side are cleared in mid-line.   In: nothing.   Clobbers: A, X, Y.   Lines: 129.
test_draw_grid:
        ldx #TEST_GRID
        lda #$55
test_grid_row:
        sta test_checker
        ldy #8
test_grid_line:
        sta WSYNC
        lda #0                  ; 2
        sta PF0                 ; 5
        cpx test_row            ; 8
        bne test_no_cursor      ; 10
        lda #2                  ; 12, or 11 without
test_no_cursor:
        sta ENAM0               ; 15
        lda test_checker        ; 18
        eor #$FF                ; 20
        sta PF1                 ; 23
        lda test_checker        ; 26
        sta PF2                 ; 29
        sta PF0                 ; 32
        and #$0F                ; 34
        inc test_spare          ; 39    these two only spend time
        inc test_spare          ; 44
        dey                     ; 46
        sta PF2                 ; 49
        bne test_grid_line      ; 51
        lda test_checker        ; 54
        eor #$FF                ; 56
        inx                     ; 58
        cpx #TEST_GRID+16       ; 60
        bne test_grid_row       ; 63
        sta WSYNC
        sty PF0
        sty PF1
        sty PF2
        sty ENAM0
        rts

    .if BANKS
        org TEST_OWN_BANK
        jmp test_reset
    .else
        org $1F00
@FONT@
    .endif
        org $1FFC
        .word test_reset,test_reset
