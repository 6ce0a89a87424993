
; The sound test: a menu of songs and effects, with a meter of the driver's time.
;
; It keeps the interrupts off and follows the V counter. The driver runs from the first line of the picture, so the
; counter afterwards is its time in lines, and the screen is changed in the blanking. All that it shows lies within
; the Game Gear's window. The compiler adds test_font and test_names, in which bit 7 marks a name's last glyph.
;
; A routine here may clobber AF, BC, DE and HL, unless its header says otherwise.

VDP_DATA = 0xBE
VDP_CONTROL = 0xBF
PAD = 0xDC
GAME_GEAR_START = 0x00
NAME_TABLE = 0x3800
FIRST_COLUMN = 7
COLUMNS = 18
FIRST_BLANK_LINE = 0xC1
; Bits of the pad.
UP = 0
DOWN = 1
LEFT_KEY = 2
RIGHT_KEY = 3
BUTTON_1 = 4
BUTTON_2 = 5
; The numbers of the names that come before the tracks'.
TITLE_NAME = 0
SONG_LABEL = 1
EFFECT_LABEL = 2
INTENSITY_LABEL = 3
METER_LABEL = 4
FIRST_TRACK_NAME = 5

        .area _DATA
test_song:      .ds 1
test_effect:    .ds 2
test_intensity: .ds 1
test_pad:       .ds 1           ; the keys that were down in the last frame
test_pauses:    .ds 1           ; bit 0: Pause has been pressed, and is yet to be handled
test_lines:     .ds 1           ; the most lines that the driver has taken
test_names_at:  .ds 4           ; the addresses of the song's name and the effect's

; at_row: point the video chip at the first column of \row.   Clobbers: AF, DE.
.macro at_row row
        ld de,#0x4000+NAME_TABLE+(64*row)+(2*FIRST_COLUMN)
        call test_address
.endm

; show_label: print the name numbered \name on \row.
.macro show_label row, name
        at_row row
        ld hl,#name
        call test_find_name
        call test_print
.endm

        .area _HOST
test_reset:
        di
        im 1
        ld sp,#0xDFF0
        jp test_start

; test_address: set the video chip's address, or one of its registers.   In: DE, the command.   Clobbers: A.
test_address:
        ld a,e
        out (VDP_CONTROL),a
        ld a,d
        out (VDP_CONTROL),a
        ret

; test_print: print a name, and blanks up to the end of its row.   In: HL, the name.
test_print:
        ld b,#COLUMNS
1$:     ld a,(hl)
        and #0x7F
        call test_glyph
        bit 7,(hl)
        inc hl
        jr z,2$
        ld hl,#test_blank
2$:     djnz 1$
        ret
test_blank:
        .db 0x80

; test_number: print two decimal digits.   In: A, under 100.
test_number:
        ld b,#0x10-1            ; 0x10 is the glyph of 0
1$:     inc b
        sub #10
        jr nc,1$
        ld c,a
        ld a,b
        call test_glyph
        ld a,c
        add a,#0x10+10
; test_glyph: write A and then 0 to the video chip, which makes one entry of the name table.   Clobbers: AF.
test_glyph:
        out (VDP_DATA),a
        xor a
        push af                 ; the chip needs time between writes
        pop af
        out (VDP_DATA),a
        ret

        .ds 0x66-(.-test_reset)
; The Pause button's NMI, at 0x66.
test_pause_button:
        push hl
        ld hl,#test_pauses
        set 0,(hl)
        pop hl
        retn

; test_find_name: find a name.   In: HL, its number.   Out: HL, its address.
test_find_name:
        ex de,hl
        ld hl,#test_names
1$:     ld a,d
        or e
        ret z
2$:     bit 7,(hl)
        inc hl
        jr z,2$
        dec de
        jr 1$

; Registers 0 to 10: mode 4, the screen off, and the usual tables.
test_registers:
        .db 0x04, 0x80, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0x00, 0x00, 0x00, 0xFF

; test_prepare_screen: set the video chip up, load the font and the colours, print the labels, and turn the screen on.
test_prepare_screen:
        in a,(VDP_CONTROL)
        ld hl,#test_registers
        ld d,#0x80
1$:     ld e,(hl)
        inc hl
        call test_address
        inc d
        ld a,d
        cp #0x8B
        jr nz,1$
        ld de,#0x4000
        call test_address
        ; Fill the video RAM four bytes at a time, while DE counts down: first the font's 512 rows, and then zeros.
        ld hl,#test_font
        ld de,#0x4000/4
2$:     ld a,d
        cp #(0x4000/4-512)/256
        ld a,#0
        jr c,3$
        jr nz,4$
        or e
        jr z,3$
4$:     ld a,(hl)
        inc hl
3$:     call test_glyph
        call test_glyph
        dec de
        ld a,d
        or e
        jr nz,2$
        ld de,#0x7F00           ; no sprites
        call test_address
        ld a,#0xD0
        out (VDP_DATA),a
        ld de,#0xC000           ; colour 1 is white, and the others black
        call test_address
        ld b,#32+(32*CT_IS_GAME_GEAR)
5$:     ld a,b
    .if CT_IS_GAME_GEAR
        dec a
        or #1
    .endif
        cp #31+(30*CT_IS_GAME_GEAR)
        ld a,#0
        jr nz,6$
        dec a
6$:     out (VDP_DATA),a
        djnz 5$
        show_label 4, TITLE_NAME
    .if CT_MUSIC
        show_label 7, SONG_LABEL
    .endif
    .if CT_EFFECTS
        show_label 10, EFFECT_LABEL
    .endif
    .if CT_INTENSITY
        show_label 13, INTENSITY_LABEL
    .endif
        show_label 17, METER_LABEL
        ld de,#0x81C0
        jp test_address

; test_start: set everything up, and fall into the main loop, test_frame.
test_start:
    .if CT_BANKS|CT_EFFECT_BANK
        ld hl,#0x0000           ; no cartridge RAM, and banks 0, 1 and 2
        ld (0xFFFC),hl
        ld hl,#0x0201
        ld (0xFFFE),hl
    .endif
        call ct_init
        ld hl,#0
        ld (test_effect),hl
        ld (test_intensity),hl
        ld (test_pauses),hl
        call test_prepare_screen
        call test_name_effect
        xor a
        call test_choose_song
    .ifeq CT_MUSIC
        call test_fire
    .endif
test_frame:
1$:     in a,(V_COUNTER)
        or a
        jr nz,1$
        call ct_update
        in a,(V_COUNTER)
        inc a
        ld hl,#test_lines
        cp (hl)
        jr c,2$
        ld (hl),a
2$:     call test_handle_pad
3$:     in a,(V_COUNTER)
        cp #FIRST_BLANK_LINE
        jr c,3$
    .if CT_MUSIC
        at_row 8
        ld hl,(test_names_at)
        call test_print
    .endif
    .if CT_EFFECTS
        at_row 11
        ld hl,(test_names_at+2)
        call test_print
    .endif
    .if CT_INTENSITY
        at_row 14
        ld a,(test_intensity)
        call test_number
    .endif
        at_row 18
        ld a,(test_lines)
        call test_number
        jr test_frame

; test_handle_pad: act on a key that has just gone down.
test_handle_pad:
        in a,(PAD)
        or #0xC0
    .if CT_IS_GAME_GEAR
        ld b,a
        in a,(GAME_GEAR_START)
        res 7,b
        and #0x80
        or b
    .endif
        cpl
        ld hl,#test_pad
        ld b,(hl)
        ld (hl),a
        xor b
        and (hl)
        ld b,a                  ; the keys that have just gone down
        inc hl                  ; to test_pauses
        rlca                    ; Start, in bit 7, counts as a press of Pause
        or (hl)
        ld (hl),#0
        rrca
        jr c,test_toggle_pause
    .if CT_INTENSITY
        ld a,(test_intensity)
        inc a
        bit UP,b
        jr nz,test_set_intensity
        sub #2
        bit DOWN,b
        jr nz,test_set_intensity
    .endif
    .if CT_EFFECTS
        bit BUTTON_1,b
        jr nz,test_fire
        bit BUTTON_2,b
        jr nz,test_next_effect
    .else
        bit BUTTON_2,b
        jp nz,ct_stop
        ld a,(test_song)
        bit BUTTON_1,b
        jr nz,test_choose_song
    .endif
        ld a,(test_song)
        inc a
        bit RIGHT_KEY,b
        jr nz,1$
        bit LEFT_KEY,b
        ret z
        dec a
        sub #1
        jr nc,1$
        add a,#CT_SONG_COUNT
1$:     cp #CT_SONG_COUNT
        jr c,test_choose_song
        xor a
; test_choose_song: show a song's name, clear the meter, and play the song.   In: A, the song.
test_choose_song:
        ld (test_song),a
        push af
        ld l,a
        ld h,#0
        ld de,#FIRST_TRACK_NAME
        add hl,de
        call test_find_name
        ld (test_names_at),hl
        xor a
        ld (test_lines),a
        pop af
        jp ct_play

; test_toggle_pause: pause the song, or resume it.
test_toggle_pause:
    .if CT_MUSIC
        ld a,(ct_mode)
        bit PAUSED,a
        jp nz,ct_resume
    .endif
        jp ct_pause

    .if CT_INTENSITY
; test_set_intensity: set the intensity, if it is in range.   In: A.
test_set_intensity:
        cp #TOP_INTENSITY+1
        ret nc
        ld (test_intensity),a
        jp ct_set_intensity
    .endif

; test_fire: play the chosen effect at the usual priority.
test_fire:
        ld hl,(test_effect)
        ld e,#10
    .ifle CT_EFFECT_COUNT-256
        ld a,l
        ld l,e
    .endif
        jp ct_play_effect

; test_next_effect: choose the next effect, and fall into test_name_effect, which finds its name.
test_next_effect:
        ld hl,(test_effect)
        inc hl
        ld de,#CT_EFFECT_COUNT
        or a
        sbc hl,de
        jr z,1$
        add hl,de
1$:     ld (test_effect),hl
test_name_effect:
        ld hl,(test_effect)
        ld de,#FIRST_TRACK_NAME+CT_SONG_COUNT
        add hl,de
        call test_find_name
        ld (test_names_at+2),hl
        ret

