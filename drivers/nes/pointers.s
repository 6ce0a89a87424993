; Macros that read streams and envelopes, wherever their pointers are.         SPDX-License-Identifier: MIT-0
;
; The compiler picks one of three modes for each kind of list:
;   CT_BY_INDEX     All the lists of the kind fit 256 bytes, so a place in them is one byte.
;   CT_BY_POINTER   A place is an address, kept in the zero page.
;   CT_BY_PAGE      A place is an address, kept in other RAM. Its high byte is copied to ct_page, a pointer in the
;                   zero page whose low byte stays 0, and its low byte goes into Y.
;
; The same source serves for one lane's own code and for code that lanes share. It writes a lane's variable as
; `variable+VOICE`, where VOICE is defined as the lane's number, or as "0,x" in shared code. INDEXED is 1 there.

; advance: move a place on by one byte.   Keeps A and the carry.   Cycles: 5 by index, else 8.
.macro advance place, mode
        .local @advanced
        inc place+VOICE         ; 5
    .if mode <> CT_BY_INDEX
        bne @advanced           ; 3
        inc place+1+VOICE
@advanced:
    .endif
.endmacro

; load_byte: read the byte at a place. `base` is the address that an index counts from.
; Out: A, with N and Z set from it.   Clobbers: Y.   Cycles: 7 by index or by pointer, and 16 by page.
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

; loop_back: jump back in an envelope, and go on at `read`.   In: A, the distance, which is negative.
.macro loop_back place, mode, read
        clc                     ; 2
        adc place+VOICE         ; 3
        sta place+VOICE         ; 3
    .if mode = CT_BY_INDEX
        jmp read                ; 3
    .else
        bcs read                ; 3     adding a negative distance carries, unless it leaves the page
        dec place+1+VOICE
        bcc read                ; always, as the carry is still clear
    .endif
.endmacro

; store_y: store Y in a lane's variable. The 6502 has `sty variable,x` only for the zero page.
; In: X, the lane.   Clobbers: A, outside the zero page.
.macro store_y variable, in_zero_page
    .if in_zero_page
        sty variable,x          ; 4
    .else
        tya                     ; 2
        sta variable,x          ; 5
    .endif
.endmacro

; open_stream: prepare to read a lane's stream. Like the three macros after it, this takes the lane in X.
; By page it sets ct_page, which advance_stream then keeps up to date.   Clobbers: A.
.macro open_stream
    .if CT_STREAM_MODE = CT_BY_PAGE
        lda ct_stream+1,x       ; 4
        sta ct_page+1           ; 3
    .endif
.endmacro

; advance_stream: move the stream on by one byte.   Keeps A, Y and the carry.   Cycles: 9.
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

; load_stream: read the stream's current byte.   Out: A.   Clobbers: Y, by page.
.macro load_stream
    .if CT_STREAM_MODE = CT_BY_PAGE
        ldy ct_stream,x         ; 4
        lda (ct_page),y         ; 5
    .else
        lda (ct_stream,x)       ; 6
    .endif
.endmacro

; read_operand: read the byte after a code.   Out: A.   Keeps Y, the code.   Clobbers: ct_scratch, by page.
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

; assemble: expand the macro `body`, with one argument or with two.
.macro assemble body, first, second
    .ifblank second
        body first
    .else
        body first, second
    .endif
.endmacro

; for_lane_in_x: expand `body` as code that lanes share, which takes its lane in X.
.macro for_lane_in_x body, first, second
        .define VOICE 0,x
        .define INDEXED 1
        assemble body, first, second
        .undefine VOICE
        .undefine INDEXED
.endmacro

; for_one_lane: expand `body` as one lane's own code. The body must define LANE as that lane's number.
.macro for_one_lane body, first, second
        .define VOICE LANE
        .define INDEXED 0
        assemble body, first, second
        .undefine VOICE
        .undefine INDEXED
.endmacro

; select_lane: put the lane in X before calling a shared routine. Shared code has it there already.
.macro select_lane
    .if INDEXED = 0
        ldx #LANE               ; 2
    .endif
.endmacro

; previous_lane: step X down to the lane before.   Out: N set after lane 0.
.macro previous_lane
        dex                     ; 2
        dex                     ; 2
        dex                     ; 2
        dex                     ; 2
.endmacro
