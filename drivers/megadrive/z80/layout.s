; The Z80's half of the Mega Drive's driver: an overview, its memory, and the macros that keep its time.
;
; There is no timer, so the sample rate comes from counting cycles. `pair` (play.s) decodes and mixes two samples from
; rings of compressed bytes. Between two pairs comes a *slot* of SLOT cycles for all other work: following the song's
; tables (runs.s), filling the rings from ROM (fill.s), writing FM registers (fm.s) and taking orders (main.s). That
; work is written as plain code, and the macros below put in the calls of `pair` and the padding.
;
; Terms:
;   voice    The song, or one sampled effect. Each has a ring of 256 bytes. An FM song's drums use the song's.
;   granule  What is copied from ROM in one go. Places and lengths in ROM are multiples of it.
;   window   The part of each frame in which ROM may be read. It keeps well clear of the vertical blank and its DMA.
;   hold     A stop by the 68000. It tells how long that was, and the Z80 wins the time back.
;
; Registers of `pair`:                        Registers of the slots, in the other set:
;   H    the page of the song's volume          B    pairs until `next_run`
;   L    the song's level                       C, DE, HL  free, and kept across `pair`
;   DE   a delta in a table                     A and the flags are lost in each `pair`
;   BC   the song's ring; with effects, their levels, and the ring is in IX
;   IYL  the clock, which counts pairs, and is also the place in the effects' rings
;   IYH  the page of the first effect's ring
;
; Names that start with z_ are what the 68000 reads and writes. Many variables are operands of instructions. The
; assembler lacks the instructions for IXL, IYH and IYL, so those are bytes. cartune defines the CT_ names.
        .area DRIVER
origin:

YM_ADDRESS = 0x4000
YM_DATA = 0x4001
BANK    = 0x6000
WINDOW  = 0x8000

HAS_LONG_CODES = CT_HAS_3_A_BYTE | CT_HAS_4_A_BYTE
IS_PLAIN = (1 - CT_HAS_FM) * (1 - (CT_EFFECT_VOICES + 1) / 2)           ; it plays only songs

; Memory from the top down, by pages. boot.s lays out the rest, which follows the code.
SONG_RING = 0x1F
TOP = SONG_RING
        .if CT_EFFECT_VOICES
EFFECT_RING_1 = 0x1E
TOP = EFFECT_RING_1
        .endif
        .if CT_HAS_FM
TOP = 0x1C
z_fm_queue == 0x1C00                    ; 512 bytes, so that clearing bit 9 wraps an address
        .endif

WAITING = 0                             ; values of z_state: the song has no segment to read
TAKING  = 1                             ; the Z80 is reading z_mailbox, so the 68000 must leave it alone
READING = 2                             ; a segment is being read

; ---- Time. `t` is the cycles that the present slot has used, and `slots` counts the slots. ----

LATENESS = 12                           ; by which a slot may run over; the next is then that much shorter
is_rough = 0                            ; 1 in code that seldom runs, whose padding is shorter for being 2 cycles out
may_rest = 1                            ; 0 where `boot` must find each pair's rst
ENTRY = 10                              ; `t` at every label that `goto` leads to

; can_pad: set `paddable` to 1 if `pad` can spend n cycles.
        .macro can_pad n
paddable = 1
        .iflt (n) - 7 * (1 - is_rough)
paddable = 0
        .ifeq (n) * ((n) - 4)
paddable = 1
        .endif
        .endif
        .endm

; spend_odd_cycles: one instruction of 9, 10 or 7 cycles, if that is needed to make `left` a multiple of 4.
        .macro spend_odd_cycles
        .ifeq (left & 3) - 1
        ld i,a
left = left - 9
        .endif
        .ifeq (left & 3) - 2
        jp .+3
left = left - 10
        .endif
        .ifeq (left & 3) - 3
        ld a,#0
left = left - 7
        .endif
        .endm

; set_left: set `left` to n, rounded if that is allowed.
        .macro set_left n
left = n
        .if is_rough
left = (left + 1) & ~3
        .endif
        .endm

; pad: spend n cycles, or fail to assemble.   Clobbers: A. Keeps the flags.
        .macro pad n
        can_pad n-27
        .if paddable
        set_left n-27
        spend_odd_cycles
        call wait - left / 4
        .else
        can_pad n
        .if paddable
        set_left n
        spend_odd_cycles
        .rept left / 12
        jr .+2
        .endm
        .rept (left % 12) / 4
        nop
        .endm
        .else
        .error 1
        .endif
        .endif
        .endm

; yield: end the slot, and play a pair. A few cycles too many or too few are carried over.
        .macro yield
        can_pad SLOT-t-16
        .if paddable & may_rest
        set_left SLOT-t-16
        spend_odd_cycles
        call rest - left / 4
t = SLOT
        .else
        can_pad SLOT-t
        .if paddable
        pad SLOT-t
t = SLOT
        .endif
last_yield = .
        rst 0x10
        .endif
t = t - SLOT
slots = slots + 1
        .endm

; step: the instructions that follow take n cycles, and must not be parted by a pair.
        .macro step n
        .ifgt t + n - SLOT - LATENESS
        yield
        .endif
t = t + n
        .endm

; decide: like `step`, for instructions that end in a `goto_unless`, whose 10 cycles n includes.
        .macro decide n
        .ifgt t + n - SLOT
        yield
        .endif
t = t + n
        .endm

; arrive: spend time until `t` is exactly n, in this slot or a later one.
        .macro arrive n
        .rept 2
        can_pad n-t
        .ifeq paddable
        yield
        .endif
        .endm
        pad n-t
t = n
        .endm

; goto: end the slot, and go on at an `entry`.
        .macro goto label
        .rept 2
        can_pad SLOT-t
        .ifeq paddable
        yield
        .endif
        .endm
        yield
        .ifne t
        .error 1
        .endif
        jp label
        .endm

; goto_unless: the same, unless a condition holds.
        .macro goto_unless condition, label, ?stay
        jp condition,stay
kept_t = t
kept_slots = slots
        goto label
goto_slots = slots
t = kept_t
slots = kept_slots
stay:
        .endm

; entry: a label for `goto`. The code before it must end in one too.
        .macro entry label
label:
t = ENTRY
        .endm

; go_on_at: an `entry` that the code before it leads to.
        .macro go_on_at label
        goto label
        entry label
        .endm

; ---- Small things ----

; at: go on at a fixed address, or fail to assemble.
        .macro at address
        .ifgt . - origin - address
        .error 1
        .endif
        .ds address - (. - origin)
        .endm

; lesser: A = the lesser of A and a register.   Cycles: 25.
        .macro lesser register, ?less, ?done
        cp register                     ; 4
        jr c,less                       ; 7/12
        ld a,register                   ; 4
        jp done                         ; 10
less:   ld i,a                          ; 9     only spends time
done:
        .endm

; read_clock: A = the clock.   Cycles: 8.
        .macro read_clock
        .db 0xFD, 0x7D                  ; ld a,iyl
        .endm

; read_ring_place, set_ring_place: A from and to the place where the song's ring is played.   Cycles: RING_PLACE.
        .if CT_EFFECT_VOICES
RING_PLACE = 8
        .else
RING_PLACE = 12
        .endif
        .macro read_ring_place
        .if CT_EFFECT_VOICES
        .db 0xDD, 0x7D                  ; ld a,ixl
        .else
        exx
        ld a,c
        exx
        .endif
        .endm

        .macro set_ring_place
        .if CT_EFFECT_VOICES
        .db 0xDD, 0x6F                  ; ld ixl,a
        .else
        exx
        ld c,a
        exx
        .endif
        .endm
