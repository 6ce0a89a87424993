; Reset, the frame interrupt, and the little that the game needs of the hardware.      SPDX-License-Identifier: MIT-0
        .module start
        .globl _main, ct_update

VIDEO_DATA = 0xBE
VIDEO_CONTROL = 0xBF
PAD = 0xDC

        .area _HEADER (ABS)
        .org 0
        di
        im 1
        ld sp,#0xDFF0
        jp _main

        .org 0x38
        push af
        push bc
        push de
        push hl
        push iy
        in a,(VIDEO_CONTROL)
        call ct_update
        pop iy
        pop hl
        pop de
        pop bc
        pop af
        ei
        ret

        .org 0x66
        retn

        .area _CODE
_wait_frame::
        ei
        halt
        ret

_read_pad::
        in a,(PAD)
        cpl
        ret

; The interrupt's read of the status would part the two bytes.
_video_at::
        di
        ld a,l
        out (VIDEO_CONTROL),a
        ld a,h
        out (VIDEO_CONTROL),a
        ei
        ret

_video_put::
        out (VIDEO_DATA),a
        ret

        .area _HOME
        .area _DATA
