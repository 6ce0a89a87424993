; Reading lists.                                                               SPDX-License-Identifier: MIT-0
;
; The compiler picks one of three modes for each kind of list:
;   CT_BY_INDEX     all the lists of the kind fit 256 bytes, so a place in them is one byte;
;   CT_BY_POINTER   a place is an address in the zero page;
;   CT_BY_PAGE      it is an address in other RAM, and is read through ct_page, whose low byte stays 0.
;
; VOICE is what finds a lane's variable: its number, or "0,x" where INDEXED is 1.

; Cycles: 5 by index, else 8.
.macro advance place, mode
        .local @advanced
        inc place+VOICE         ; 5
    .if mode <> CT_BY_INDEX
        bne @advanced           ; 3
        inc place+1+VOICE
@advanced:
    .endif
.endmacro

; Loads A and the flags from a place. `base` is what an index counts from.   Clobbers: Y.
; Cycles: 7 by index or by pointer, and 16 by page.
.macro load_byte place, mode, base
    .if mode = CT_BY_INDEX
        ldy place+VOICE         ; 3
        lda base,y              ; 4
    .elseif mode = CT_BY_PAGE
        lda place+1+VOICE       ; 4
        sta ct_page+1           ; 3
        ldy place+VOICE         ; 4
        lda (ct_page),y         ; 5
    .elseif INDEXED
        lda (place,x)           ; 6
    .else
        ldy #0                  ; 2
        lda (place+VOICE),y     ; 5
    .endif
.endmacro

; Adds the negative distance in A to a place, and goes to `read`.
.macro loop_back place, mode, read
        clc                     ; 2
        adc place+VOICE         ; 3
        sta place+VOICE         ; 3
    .if mode = CT_BY_INDEX
        jmp read                ; 3
    .else
        bcs read                ; 3
        dec place+1+VOICE
        bcc read                ; always
    .endif
.endmacro

; The 6502 can index a store of Y only in the zero page.   May clobber: A.
.macro store_y variable, in_zero_page
    .if in_zero_page
        sty variable,x          ; 4
    .else
        tya                     ; 2
        sta variable,x          ; 5
    .endif
.endmacro

; A stream is always read with its lane in X. By page, ct_page follows it from one byte to the next.
.macro open_stream
    .if CT_STREAM_MODE = CT_BY_PAGE
        lda ct_stream+1,x       ; 4
        sta ct_page+1           ; 3
    .endif
.endmacro

.macro advance_stream
        .local @advanced
        inc ct_stream,x         ; 6
        bne @advanced           ; 3
        inc ct_stream+1,x
    .if CT_STREAM_MODE = CT_BY_PAGE
        inc ct_page+1
    .endif
@advanced:
.endmacro

; May clobber: Y.
.macro load_stream
    .if CT_STREAM_MODE = CT_BY_PAGE
        ldy ct_stream,x         ; 4
        lda (ct_page),y         ; 5
    .else
        lda (ct_stream,x)       ; 6
    .endif
.endmacro

; Reads the byte after a code, and keeps that in Y.
.macro read_operand
        advance_stream          ; 9
    .if CT_STREAM_MODE = CT_BY_PAGE
        sty ct_scratch          ; 3
        load_stream             ; 9
        ldy ct_scratch          ; 3
    .else
        load_stream             ; 6
    .endif
.endmacro

; Assembles the macro `body` with those of the arguments that are given.
.macro assemble body, first, second
    .ifblank second
        body first
    .else
        body first, second
    .endif
.endmacro

; What `body` assembles finds its lane in X.
.macro for_lane_in_x body, first, second
        .define VOICE 0,x
        .define INDEXED 1
        assemble body, first, second
        .undefine VOICE
        .undefine INDEXED
.endmacro

; What `body` assembles serves one lane, whose number the body defines as LANE.
.macro for_one_lane body, first, second
        .define VOICE LANE
        .define INDEXED 0
        assemble body, first, second
        .undefine VOICE
        .undefine INDEXED
.endmacro

; Puts the lane in X, for a routine that takes it there.
.macro select_lane
    .if INDEXED = 0
        ldx #LANE               ; 2
    .endif
.endmacro

.macro previous_lane
        dex                     ; 2
        dex                     ; 2
        dex                     ; 2
        dex                     ; 2
.endmacro
