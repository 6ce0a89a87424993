; Two bats and a ball, for NTSC. Up and Down move a bat, and the button makes it dash. The right bat plays itself
; until its stick is touched.                                                    SPDX-License-Identifier: MIT-0
;
; Each player has a sound channel. The walls' bounce is heard only if a channel is idle, and a miss is an explosion
; on both.
        processor 6502
        include "cartune.inc"

VSYNC   = $00
VBLANK  = $01
WSYNC   = $02
COLUP0  = $06
COLUP1  = $07
COLUPF  = $08
COLUBK  = $09
CTRLPF  = $0A
INPT4   = $0C
RESP0   = $10
GRP0    = $1B
GRP1    = $1C
ENABL   = $1F
HMP0    = $20
HMOVE   = $2A
SWCHA   = $280
INTIM   = $284
TIM64T  = $296

BALL    = 4                     ; after the players and the missiles, among the TIA's objects
ROWS    = 96                    ; of two lines each, counted from the bottom
BAT_ROWS = 14
BALL_ROWS = 2
LEFT    = 20                    ; where the ball meets the bats
RIGHT   = 140
DASH_FRAMES = 20

        seg.u variables
        org $80
bat_y   ds 2                    ; a pair has a byte for each player
dash    ds 2                    ; frames left
button  ds 2
ball_x  ds 1
ball_y  ds 1
ball_dx ds 1
ball_dy ds 1
stick   ds 1                    ; the moving player's, with Up in bit 0 and Down in bit 1; 0 is pressed
has_two ds 1                    ; someone holds the right stick
flash   ds 1
CT_RAM  ds CT_RAM_BYTES

        seg code
        org $F000
reset:
        cld
        ldx #0                  ; clears the TIA and all of RAM, the driver's too
        txa
clear:
        dex
        txs
        pha
        bne clear
        lda #$46
        sta COLUP0
        lda #$96
        sta COLUP1
        lda #$0E
        sta COLUPF
        lda #$20                ; a ball of four pixels
        sta CTRLPF
        lda #ROWS/2
        sta bat_y
        sta bat_y+1
        sta ball_y
        lda #80
        sta ball_x
        inc ball_dx
        inc ball_dy

frame:
        lda #%1110              ; three lines of sync
sync:
        sta WSYNC
        sta VSYNC
        lsr
        bne sync
        lda #43
        sta TIM64T
        jsr move_bats
        jsr move_ball
        jsr ct_update
        jsr place_objects
wait:
        lda INTIM
        bne wait
        sta WSYNC
        sta VBLANK
        jsr draw
        lda #2
        sta VBLANK
        ldx #30
overscan:
        sta WSYNC
        dex
        bne overscan
        beq frame

; move_bats: follow both sticks.   Clobbers: A, X, Y.
move_bats:
        lda SWCHA
        lsr
        lsr
        lsr
        lsr
        ldx #0
        jsr move_bat
        ldx #1
        lda SWCHA
        and #%11
        cmp #%11
        beq untouched
        stx has_two
untouched:
        ldy has_two
        bne move_bat
        lda bat_y+1
        clc
        adc #BAT_ROWS/2
        cmp ball_y
        lda #%10
        bcc move_bat
        lsr

; move_bat: move one bat, twice as far while it dashes.   In: X, the player; A, the stick.   Clobbers: A, Y.
move_bat:
        sta stick
        lda INPT4,x
        tay
        eor #$FF
        and button,x            ; bit 7: down now, and up before
        sty button,x
        bpl not_pressed
        lda #DASH_FRAMES
        sta dash,x
        ldy #CT_SFX_DASH        ; the player's number is the channel
        jsr ct_play
not_pressed:
        lda dash,x
        beq step_bat
        dec dash,x
        jsr step_bat
step_bat:
        ldy bat_y,x
        lda stick
        lsr
        bcs not_up
        cpy #ROWS-BAT_ROWS
        beq not_up
        inc bat_y,x
not_up:
        lsr
        bcs not_down
        tya
        beq not_down
        dec bat_y,x
not_down:
        rts

; move_ball: move it, and turn it at a wall or a bat.   Clobbers: A, X, Y.
move_ball:
        lda ball_y
        clc
        adc ball_dy
        sta ball_y
        beq at_wall
        cmp #ROWS-BALL_ROWS
        bne past_walls
at_wall:
        lda ball_dy
        eor #$FE                ; 1 and -1 swap
        sta ball_dy
        ldy #CT_SFX_BOUNCE
        jsr ct_play_if_idle
past_walls:
        lda ball_x
        clc
        adc ball_dx
        sta ball_x
        ldx #0
        cmp #LEFT
        beq at_bat
        inx
        cmp #RIGHT
        beq at_bat
        rts
at_bat:
        lda ball_dx
        eor #$FE
        sta ball_dx
        ldy #CT_SFX_HIT
        lda ball_y
        sec
        sbc bat_y,x
        cmp #BAT_ROWS
        bcc sound_it
        lda #14
        sta flash
        ldy #CT_SFX_EXPLOSION   ; takes both channels, whatever X is
sound_it:
        jmp ct_play

; place_objects: set the bats' and the ball's columns, and fade the flash.   Clobbers: A, X.   Lines: 4.
place_objects:
        lda flash
        sta COLUBK
        beq faded
        dec flash
faded:
        lda #LEFT-5
        ldx #0
        jsr place
        lda #RIGHT+3
        inx
        jsr place
        lda ball_x
        ldx #BALL
        jsr place
        sta WSYNC
        sta HMOVE
        rts

; place: position an object.   In: A, the column; X, the object.   Clobbers: A.   Lines: 1.
place:
        sta WSYNC
        sec
divide:
        sbc #15
        bcs divide
        eor #7
        asl
        asl
        asl
        asl
        sta HMP0,x
        sta RESP0,x
        rts

; draw: the picture. One line of a row sets the ball, and the other the bats.   Clobbers: A, X, Y.   Lines: 192.
draw:
        ldy #ROWS-1
draw_row:
        tya
        sec
        sbc ball_y
        cmp #BALL_ROWS
        lda #0
        sbc #0                  ; all ones within the object, and else 0
        sta WSYNC
        sta ENABL
        tya
        sec
        sbc bat_y
        cmp #BAT_ROWS
        lda #0
        sbc #0
        and #$F0
        tax
        tya
        sec
        sbc bat_y+1
        cmp #BAT_ROWS
        lda #0
        sbc #0
        and #$F0
        sta WSYNC
        stx GRP0
        sta GRP1
        dey
        bpl draw_row
        rts

        include "cartune.asm"

        org $FFFC
        .word reset,reset
