; The sound-test ROM: a song list, level meters and a CPU meter.               SPDX-License-Identifier: MIT-0
;
; The compiler defines the driver's addresses, SONGS, EFFECTS, TOP_INTENSITY, REGION, TEXT_COLUMNS and the TILE_
; numbers; and EXPANSION_CHANNELS, with a bit for each expansion lane that sounds. It also appends `texts`: the title,
; the author and each song's and effect's name, TEXT_COLUMNS tiles each.
;
; Each frame sends a queue of rows to the PPU in the vblank, runs the driver, reads the pad, and queues the next rows.
; The CPU meter is a real measurement. The driver starts when the vblank ends, and a loop then counts the time that is
; left until sprite 0 meets the rule under the heading.
;
; A routine here may clobber A, X, Y, `pointer` and `number`, unless its header says otherwise.

.export nmi, reset, irq

PPU_CONTROL     = $2000
PPU_MASK        = $2001
PPU_STATUS      = $2002
OAM_ADDRESS     = $2003
PPU_SCROLL      = $2005
PPU_ADDRESS     = $2006
PPU_DATA        = $2007
APU_DPCM_RATE   = $4010
OAM_DMA         = $4014
APU_STATUS      = $4015
PAD             = $4016

BUTTON_A        = $80
BUTTON_B        = $40
BUTTON_SELECT   = $20
BUTTON_START    = $10
BUTTON_UP       = $08
BUTTON_DOWN     = $04
BUTTON_LEFT     = $02
BUTTON_RIGHT    = $01

WHITE           = $00           ; add to a glyph's tile
GREY            = $40
ACCENT          = $80
END_OF_ROWS     = $FF

NAMETABLE       = $2000
LEFT            = 3
METER_LEFT      = 13
METER_TILES     = 16
FULL_LEVEL      = 13            ; of the triangle and the DPCM, which are on or off
RULE_ROW        = 3             ; no lower, or count_time would overflow
TITLE_ROW       = 5
LIST_ROW        = 8
LIST_ROWS       = 7
METER_ROW       = 16
CPU_ROW         = 22
STATUS_ROW      = 23
INTENSITY_ROW   = 24
EFFECT_ROW      = 25
HELP_ROW        = 26
ANY_REGION      = 3
METERS          = 5 + (EXPANSION_CHANNELS <> 0) ; the sixth is for the loudest expansion channel

; The list has the songs, or the effects if there are none.
.if SONGS
LISTED          = SONGS
.else
LISTED          = EFFECTS
.endif
FIRES_EFFECTS   = SONGS && EFFECTS

sprites         = $0200

.segment "ZEROPAGE"
variables:
frame_count:    .res 1
envelope:       .res 2          ; scratch
held:           .res 1          ; the buttons that were down in the last frame
song:           .res 1
list_top:       .res 1          ; the first song shown
stale_rows:     .res 1          ; how many rows of the list are still to be redrawn
effect:         .res 1
intensity:      .res 1
idle_time:      .res 1          ; what count_time finds when nothing else has run
load:           .res 1          ; the driver's time in this frame, in units of 16 cycles
peak:           .res 1          ; the highest load since the song started
meters:         .res METERS     ; in pixels
pointer:        .res 2
number:         .res 2
colour:         .res 1
variables_end:

.segment "BSS"
rows:           .res 160        ; for the next vblank: (address hi, address lo, count, tiles)*, END_OF_ROWS

; glyphs: assemble a string as tiles in the colour `ink`.
.macro glyphs string, ink
    .repeat .strlen(string), i
        .byte .strat(string, i) - ' ' + ink
    .endrepeat
.endmacro

; text: assemble a string at a place on the screen, in the format of `rows`.
.macro text row, column, string, ink
        .dbyt NAMETABLE + (row) * 32 + (column)
        .byte .strlen(string)
        glyphs string, ink
.endmacro

; point_at: set `pointer`.   Clobbers: A.
.macro point_at address
        lda #<(address)
        sta pointer
        lda #>(address)
        sta pointer+1
.endmacro

.segment "CODE"

nmi:    inc frame_count
irq:    rti

reset:  sei
        cld
        ldx #$FF
        txs
        inx
        stx PPU_CONTROL
        stx PPU_MASK
        stx APU_DPCM_RATE
        stx APU_STATUS
        txa
        ldx #variables_end - variables - 1
@clear: sta variables,x
        dex
        bpl @clear
        bit PPU_STATUS
        ldx #3                  ; the PPU needs two frames to warm up
@warm:  bit PPU_STATUS
        bpl @warm
        dex
        bne @warm
.if REGION = ANY_REGION
        jsr ct_detect_region
.else
        lda #REGION
.endif
        jsr ct_init
        jsr draw_screen
        lda #$80                ; NMI on
        sta PPU_CONTROL
        jsr wait_for_vblank
        stx OAM_ADDRESS
        lda #>sprites
        sta OAM_DMA
        jsr show_rows
        lda #$1E                ; background and sprites on
        sta PPU_MASK
        jsr wait_for_vblank
        jsr wait_for_picture
        jsr count_time
        stx idle_time
        jsr start_song

main:   jsr wait_for_vblank
        jsr show_rows
        jsr wait_for_picture
        jsr ct_update
        jsr count_time
        stx load
        lda idle_time
        sec
        sbc load
        bcs @took
        lda #0
@took:  sta load
        cmp peak
        bcc @input
        sta peak
@input: jsr handle_pad
        jsr queue_rows
        jmp main

; wait_for_vblank: wait for the next NMI.   Out: X = 0.   Keeps Y.
wait_for_vblank:
        ldx #0
        lda frame_count
@wait:  cmp frame_count
        beq @wait
        rts

; wait_for_picture: wait until the PPU clears the last frame's sprite 0 flag, as vblank ends.
wait_for_picture:
        bit PPU_STATUS
        bvs wait_for_picture
        rts

; count_time: wait for sprite 0, in a loop of 16 cycles.   Out: X, the number of turns.
count_time:
        ldx #0
@count: inx                     ; 2
        nop                     ; 2
        nop                     ; 2
        bit frame_count         ; 3
        bit PPU_STATUS          ; 4
        bvc @count              ; 3
        .assert >* = >@count, lderror, "count_time: the loop crosses a page, which costs a cycle"
        rts

; ---- The pad ----

; read_pad: read controller 1 once.   Out: A, the buttons.   Keeps X and Y.
read_pad:
        lda #1
        sta PAD
        sta number              ; this bit falls into the carry after eight buttons
        lsr a
        sta PAD
@bit:   lda PAD
        and #3                  ; a Famicom's plug-in pad answers on bit 1
        cmp #1
        rol number
        bcc @bit
        lda number
        rts

; handle_pad: act on a button that has just gone down.
handle_pad:
        jsr read_pad
@again: sta number+1            ; a DPCM fetch can spoil a reading, so two must agree
        jsr read_pad
        cmp number+1
        bne @again
        tax
        eor held
        stx held
        and held                ; the buttons that have just gone down
.if TOP_INTENSITY
        ldx intensity
        cmp #BUTTON_UP
        bne :+
        inx
:       cmp #BUTTON_DOWN
        bne :+
        dex
:       cpx #TOP_INTENSITY + 1  ; also refuses $FF, from going below 0
        bcs :+
        stx intensity
        tay
        txa
        jsr ct_set_intensity
        tya
:
.endif
.if FIRES_EFFECTS
        cmp #BUTTON_A
        beq fire_effect
        cmp #BUTTON_SELECT
        beq next_effect
.else
        cmp #BUTTON_A
        beq start_song
.endif
        cmp #BUTTON_B
        beq @stop
        cmp #BUTTON_START
        beq @pause
        ldx song
        cmp #BUTTON_RIGHT
        beq @next
        cmp #BUTTON_LEFT
        beq @previous
        rts
@stop:
.if EFFECTS
        lda #$FF
        jsr ct_stop_effect
.endif
        jmp ct_stop
@pause: lda ct_state
        beq start_song
        bmi @hold
        jmp ct_resume
@hold:  jmp ct_pause
@next:  inx
        cpx #LISTED
        bcc @chosen
        ldx #0
        beq @chosen             ; always
@previous:
        txa
        bne @back
        ldx #LISTED
@back:  dex
@chosen:
        stx song

; start_song: play `song`, and show the page of the list that has it. handle_pad falls into this.
start_song:
        lda #0
        sta peak
@page:  sta list_top
        clc
        adc #LIST_ROWS
        bcs @found
        cmp song
        bcc @page
        beq @page
@found: lda #LIST_ROWS + FIRES_EFFECTS
        sta stale_rows
.if SONGS
        lda song
        jmp ct_play
.else
        lda #$FF
        jsr ct_stop_effect
        lda song
        ldx #0
        jmp ct_play_effect
.endif

.if FIRES_EFFECTS
; next_effect: stop the chosen effect, choose the next, and fall into fire_effect, which plays it.
next_effect:
        lda effect
        jsr ct_stop_effect      ; it may be one that loops
        ldx effect
        inx
        cpx #EFFECTS
        bcc @chosen
        ldx #0
@chosen:
        stx effect
        lda #LIST_ROWS + 1
        sta stale_rows
fire_effect:
        lda effect
        ldx #0
        jmp ct_play_effect
.endif

; ---- The screen ----

; draw_screen: draw everything that never changes. Rendering must be off.
draw_screen:
        lda #>NAMETABLE
        sta PPU_ADDRESS
        ldx #0
        stx PPU_ADDRESS
@blank: lda #$FF                ; below the screen
        sta sprites,x
        lda #0
    .repeat 4
        sta PPU_DATA
    .endrepeat
        inx
        bne @blank
        ldx #3
@sprite:
        lda sprite_0,x
        sta sprites,x
        dex
        bpl @sprite
        point_at colours
        jsr show_rows_at
        point_at labels
        jsr show_rows_at
        ldx #0
        point_at texts
        lda #TITLE_ROW
        ldy #WHITE
        jsr queue_text
        point_at texts + TEXT_COLUMNS
        lda #TITLE_ROW + 1
        ldy #GREY
        jsr queue_text
        jmp end_rows

; show_rows: send `rows` to the PPU, and set the scroll again. show_rows_at does so for the list at `pointer`.
; Cycles: at most about 2000, of the vblank's 2270.
show_rows:
        point_at rows
show_rows_at:
        ldy #0
@row:   lda (pointer),y
        bmi @done
        sta PPU_ADDRESS
        iny
        lda (pointer),y
        sta PPU_ADDRESS
        iny
        lda (pointer),y
        tax
        iny
@tile:  lda (pointer),y         ; 5
        sta PPU_DATA            ; 4
        iny                     ; 2
        dex                     ; 2
        bne @tile               ; 3
        beq @row                ; always
@done:  lda #>NAMETABLE
        sta PPU_ADDRESS
        lda #0
        sta PPU_ADDRESS
        sta PPU_SCROLL
        sta PPU_SCROLL
        rts

; The queue_ routines append to `rows` at X, and leave X after what they have added.

; queue_place: start a row.   In: A, the screen row; Y, the column; `number`, the count of tiles.
queue_place:
        pha
        lsr a
        lsr a
        lsr a
        ora #>NAMETABLE
        sta rows,x
        tya
        sta rows+1,x
        pla
    .repeat 5
        asl a
    .endrepeat
        ora rows+1,x
        sta rows+1,x
        lda number
        sta rows+2,x
        inx
        inx
        inx
        rts

; queue_text: queue a name.   In: `pointer`, its tiles; A, the screen row; Y, the colour.
queue_text:
        sty colour
        ldy #TEXT_COLUMNS
        sty number
        ldy #LEFT
        jsr queue_place
        ldy #0
queue_glyphs:                   ; queues the tiles from Y up to `number`, in `colour`
        lda (pointer),y
        ora colour
        sta rows,x
        inx
        iny
        cpy number
        bne queue_glyphs
        rts

; queue_bar: queue a meter.   In: A, the screen row; `number+1`, the length in pixels.
queue_bar:
        ldy #METER_TILES
        sty number
        ldy #METER_LEFT
        jsr queue_place
@tile:  lda number+1
        tay
        sec
        sbc #8
        bcc @last
        ldy #8
        bne @put                ; always
@last:  lda #0
@put:   sta number+1
        tya
        clc
        adc #TILE_BARS
        sta rows,x
        inx
        dec number
        bne @tile
        rts

; queue_cycles: queue a time as four decimal digits, by repeated subtraction.   In: A, in units of 16 cycles.
queue_cycles:
        sta number
        lda #0
        ldy #4
@scale: asl number
        rol a
        dey
        bne @scale
        sta number+1
@digit: lda #'0' - ' ' + WHITE
        sta rows,x
@take:  lda number
        cmp tens_lo,y
        lda number+1
        sbc tens_hi,y
        bcc @next
        sta number+1
        lda number
        sbc tens_lo,y
        sta number
        inc rows,x
        bne @take               ; always
@next:  inx
        iny
        cpy #4
        bne @digit
        rts

; voice_level: find how loud a channel is.   In: Y, its meter.   Out: A, 0 to 15.   Keeps Y.
voice_level:
        cpy #4
.if EXPANSION_CHANNELS
        bcc lane_level
        bne expansion_level
.else
        bne lane_level
.endif
        lda APU_STATUS
        and #$10
        beq :+
        lda #FULL_LEVEL
:       rts

; lane_level: the same for the lane whose number, over 4, is in Y.
lane_level:
        tya
        asl a
        asl a
        tax
.if EFFECTS
        lda ct_owner,x
        beq @music
        lda ct_effect_level,x
        jmp @level
.endif
@music: lda ct_state
        bpl @silent
.if KEEPS_LEVEL
        lda ct_level,x
.elseif WIDE_LEVELS = 0         ; the envelope byte that the driver wrote last
        lda ct_level_at,x
        tax
        lda ct_level_pool,x
.else
        lda ct_level_at,x
        sta envelope
        lda ct_level_at+1,x
        sta envelope+1
        ldx #0
        lda (envelope,x)
.endif
@level: and #$0F
        cpy #2
        bne @done
        cmp #1
        bcc @done
        lda #FULL_LEVEL
@done:  rts
@silent:
        lda #0
        rts

.if EXPANSION_CHANNELS
; expansion_level: the same for the loudest of the expansion chip's channels.
expansion_level:
        lda #0
        sta number
    .repeat 16, lane
      .if (EXPANSION_CHANNELS >> lane) & 1
        ldy #4 + lane
        jsr lane_level
        cmp number
        bcc :+
        sta number
:
      .endif
    .endrepeat
        ldy #METERS - 1
        lda number
        rts
.endif

; queue_rows: queue the level meters, and then one of a row of the list, the status, the CPU's meter and an
; expansion chip's. A vblank has time for no more.
queue_rows:
        ldy #METERS - 1
@level: lda meters,y            ; a meter jumps up and falls slowly
        sec
        sbc #6
        bcs @fall
        lda #0
@fall:  sta meters,y
        jsr voice_level
        asl a
        asl a
        asl a
        cmp meters,y
        bcc @lower
        sta meters,y
@lower: dey
        bpl @level

        ldx #0
        stx pointer
@meter: ldy pointer
        lda meters,y
        sta number+1
        tya
        ora #METER_ROW
        jsr queue_bar
        inc pointer
        lda pointer
        cmp #5
        bne @meter

        lda stale_rows
        bne queue_song
        lda frame_count
        and #7
        beq queue_status
        ldy load
.if EXPANSION_CHANNELS
        lsr a                   ; odd frames are for the chip's meter
        lda #CPU_ROW
        bcc @bar
        ldy meters+5
        lda #METER_ROW + 5
.else
        lda #CPU_ROW
.endif
@bar:   sty number+1
        jsr queue_bar
end_rows:
        lda #END_OF_ROWS
        sta rows,x
        rts

; queue_status: queue the intensity, the load and the peak as numbers, and the driver's state as a word.
queue_status:
.if TOP_INTENSITY
        lda #1
        sta number
        lda #INTENSITY_ROW
        ldy #LEFT + 10
        jsr queue_place
        ldy intensity
        lda digits,y
        sta rows,x
        inx
.endif
        lda #4
        sta number
        lda #CPU_ROW
        ldy #LEFT + 5
        jsr queue_place
        lda load
        jsr queue_cycles
        lda #4 + STATE_GLYPHS
        sta number
        lda #STATUS_ROW
        ldy #LEFT + 5
        jsr queue_place
        lda peak
        jsr queue_cycles
        point_at states
        lda ct_state            ; $00, $40 or $80, which gives an offset of 0, 16 or 32
        lsr a
        lsr a
        tay
        clc
        adc #STATE_GLYPHS
        sta number
        lda #ACCENT
        sta colour
        jsr queue_glyphs
        jmp end_rows

; point_at_name: move `pointer` on by Y names.   Keeps X.
point_at_name:
        tya
        beq @found
@skip:  lda pointer
        clc
        adc #TEXT_COLUMNS
        sta pointer
        bcc @same
        inc pointer+1
@same:  dey
        bne @skip
@found: rts

; queue_song: queue one stale row of the list, or the effect's name.
queue_song:
        dec stale_rows
.if FIRES_EFFECTS
        lda stale_rows
        cmp #LIST_ROWS
        bcc @song
        point_at texts + (2 + SONGS) * TEXT_COLUMNS
        ldy effect
        jsr point_at_name
        lda #EFFECT_ROW
        ldy #ACCENT
        bne @queue              ; always
.endif
@song:  point_at blank
        lda stale_rows
        clc
        adc list_top
        bcs @draw
        cmp #LISTED
        bcs @draw
        sta number
        tay
        point_at texts + 2 * TEXT_COLUMNS
        jsr point_at_name
        ldy #ACCENT
        lda number
        cmp song
        beq @lit
@draw:  ldy #GREY
@lit:   lda stale_rows
        ora #LIST_ROW
@queue: jsr queue_text
        jmp end_rows

.segment "RODATA"

STATE_GLYPHS = 16
states: glyphs " STOPPED        ", 0
        glyphs " PAUSED         ", 0
        glyphs " PLAYING        ", 0
blank:  .res TEXT_COLUMNS

.if TOP_INTENSITY
digits: glyphs "0123456789ABCDEF", ACCENT
.endif
tens_lo: .lobytes 1000, 100, 10, 1
tens_hi: .hibytes 1000, 100, 10, 1

sprite_0:
        .byte RULE_ROW * 8 - 1, TILE_RULE, $20, LEFT * 8    ; behind the rule

colours:
        .dbyt $3F00
        .byte 16
        .byte $0F, $30, $00, $28,  $0F, $30, $00, $21,  $0F, $30, $00, $2A,  $0F, $30, $00, $24
        .dbyt NAMETABLE + $3C0 + METER_ROW / 4 * 8
        .byte 16
        .res 8, %10100101       ; the pulses; the triangle and noise
        .res 8, %00001111       ; the DPCM; the CPU
        .dbyt NAMETABLE + RULE_ROW * 32 + LEFT
        .byte TEXT_COLUMNS
        .res TEXT_COLUMNS, TILE_RULE
        .byte END_OF_ROWS

labels: text RULE_ROW - 1, LEFT, "CARTUNE", ACCENT
        text RULE_ROW - 1, LEFT + 16, "SOUND TEST", GREY
        text METER_ROW + 0, LEFT, "PULSE 1", WHITE
        text METER_ROW + 1, LEFT, "PULSE 2", WHITE
        text METER_ROW + 2, LEFT, "TRIANGLE", WHITE
        text METER_ROW + 3, LEFT, "NOISE", WHITE
        text METER_ROW + 4, LEFT, "DPCM", WHITE
.if EXPANSION_CHANNELS
        text METER_ROW + 5, LEFT, "EXPANSION", WHITE
.endif
        text CPU_ROW, LEFT, "CPU", WHITE
        text STATUS_ROW, LEFT, "PEAK", WHITE
.if TOP_INTENSITY
        text INTENSITY_ROW, LEFT, "INTENSITY", WHITE
        text INTENSITY_ROW, LEFT + 13, "UP DOWN", GREY
.endif
.if FIRES_EFFECTS
        text HELP_ROW, LEFT, "A FIRE  SELECT NEXT EFFECT", GREY
        text HELP_ROW + 1, LEFT, "<> SONG START PAUSE B STOP", GREY
.else
        text HELP_ROW - 1, LEFT, "< > CHOOSE   START PAUSE", GREY
        text HELP_ROW, LEFT, "A   AGAIN    B     STOP", GREY
.endif
        .byte END_OF_ROWS
