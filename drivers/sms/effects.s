; Effects: a record for each frame, on one of three slots, each of which is a tone channel. A record says all
; that it wants of the noise, so that the strongest effect can take that over in any frame.

EFFECT_END = 0                  ; where a slot that is free points
EFFECT_LOOP = 1
EFFECT_FORK = 2
; Bits of any other record's first byte, above the tone's attenuation.
HOLDS_TONE = 4
HAS_CLOCK = 5
HAS_NOISE = 6
HAS_PERIOD = 7

; Adds the effects' volume to the attenuation in A's low nibble.
.macro dim_effect
    .if CT_VOLUME
        ld hl,(ct_effect_dim)
        call ct_add_dim
    .else
        or #0xF0
    .endif
.endm

; Runs the code that follows, up to its return, with the effects' bank in slot 2, if they have one.
; Keeps A, DE and HL both ways, and C on the way in and the flags on the way out.
.macro with_effects_bank
    .if CT_EFFECT_BANK
        ld b,a
        ld a,(SLOT_2_BANK)
        push af
        ld a,#CT_EFFECT_BANK
        ld (SLOT_2_BANK),a
        ld a,b
        call 9$
        pop bc
        ld c,a
        ld a,b
        ld (SLOT_2_BANK),a
        ld a,c
        ret
9$:
    .endif
.endm

; Plays one record of the effect on tone \n.
; In and out: DE, the noise bytes of the strongest effect so far, or D = 0; B, its priority.
; Out: C, the record's first byte.   T-states: 78 if the slot is free.
.macro play_slot n
ct_play_slot_'n:
        ld hl,(ct_slots+(3*n))
    .ifeq CT_MIXER*(2-n)
        ld c,#15
    .endif
        ld a,(hl)
        or a
    .if CT_MIXER
        jr z,5$
    .else
        jr z,4$
    .endif
    .if CT_EFFECT_LOOPS
        cp #EFFECT_LOOP
        call z,ct_loop_effect
    .endif
        ld c,a
        inc hl
        ld a,(ct_slots+(3*n)+2)
        add a,#1
        sbc a,#0
        ld (ct_slots+(3*n)+2),a
    .if CT_EFFECT_NOISE
        bit HAS_NOISE,c
        jr z,2$
      .if n
        scf
        sbc a,b                 ; no carry if it is weaker
        jr nc,1$
      .endif
      .ifeq n-1
        adc a,b
      .endif
      .iflt n-2
        ld b,a
      .endif
        ld d,h
        ld e,l
1$:     inc hl
      .if CT_EFFECT_CLOCK_BYTES
        bit HAS_CLOCK,c
        jr z,2$
        inc hl
        .ifeq CT_EFFECT_CLOCK_BYTES-2
        inc hl
        .endif
      .endif
2$:
    .endif
        bit HAS_PERIOD,c
        jr z,3$
    .if CT_REGIONS
        push de
        ld e,(hl)
        inc hl
        ld d,(hl)
        inc hl
        push hl
        ld l,#0x80+(32*n)
        call ct_put_split_period
        pop hl
        pop de
    .else
        ld a,(hl)
        inc hl
        or #0x80+(32*n)
        out (PSG),a
        ld a,(hl)
        inc hl
        out (PSG),a
    .endif
3$:     ld (ct_slots+(3*n)),hl
    .if CT_MIXER
        ld hl,#ct_held
        set EFFECTS_ACTIVE,(hl)
        bit HOLDS_TONE,c
        jr z,5$
        set n,(hl)
    .endif
4$:     ld a,c
        dim_effect
        and #0x9F+(32*n)
        out (PSG),a
5$:
.endm

; ct_effects_frame: play one frame of the effects.   Out: ct_held.   Clobbers: AF, BC, DE, HL.
ct_effects_frame:
        with_effects_bank
    .if CT_MIXER
        xor a
        ld (ct_held),a
    .endif
    .if CT_EFFECT_NOISE
        ld b,#255
        ld d,#0
    .endif
        play_slot 0
        play_slot 1
        play_slot 2
ct_effects_noise:
    .if CT_EFFECT_NOISE
        ld a,d
        or a
      .if CT_MIXER
        ret z
        ld hl,#ct_held
        set 3,(hl)
      .else
        jr z,4$
      .endif
        ex de,hl
        ld b,(hl)
      .if CT_EFFECT_CLOCK_BYTES
        ld a,b
        cpl
        and #0x30
        jr nz,2$
        inc hl
        ld a,(hl)
        .ifeq CT_EFFECT_CLOCK_BYTES-2
        and #0xF0
        ld e,a
        inc hl
        ld d,(hl)
        or d
        .else
        and #15
        ld d,a
        xor (hl)
        ld e,a
        or d
        .endif
        jr z,2$                 ; it follows the effect's own tone
        ld a,c
        cpl
        and #15
        jr z,1$
        ld a,b                  ; tone 2 sounds, so the nearest fixed rate has to do
        and #0xCF
        ld b,a
        ld hl,#-23*16
        add hl,de
        jr nc,2$
        set 4,b
        ld hl,#-46*16
        add hl,de
        jr nc,2$
        add a,#0x20
        ld b,a
        jp 2$
1$:
        .if CT_MIXER
        ld a,#0xDF
        out (PSG),a
        ld hl,#ct_held
        set 2,(hl)
        .endif
        .if CT_REGIONS
        ld l,#0xC0
        call ct_put_period
        .else
        write_scaled_period #0xC0
        .endif
      .endif
2$:     ld a,b
        rrca
        rrca
        rrca
        rrca
        and #15
        or #0xE0
        write_noise 3$
3$:     ld a,b
        dim_effect
        out (PSG),a
      .ifeq CT_MIXER
        ret
4$:     dec a
        out (PSG),a
      .endif
    .endif
        ret

    .if CT_EFFECT_LOOPS
; ct_loop_effect: jump back.   In: HL, the jump.   Out: HL, the record; A, its first byte.
ct_loop_effect:
        push de
        inc hl
        ld e,(hl)
        inc hl
        ld d,(hl)
        add hl,de
        pop de
        ld a,(hl)
        ret
    .endif

ct_no_effect:
        .db EFFECT_END

; HL = the address of ct_effects' entry for the effect in A, or in HL if there are over 256; or carry clear
; if there is none.   Clobbers: AF, DE.
ct_find_effect:
    .ifle CT_EFFECT_COUNT-256
        ld l,a
        ld h,#0
    .endif
        ld de,#CT_EFFECT_COUNT
        or a
        sbc hl,de
        ret nc
        add hl,hl
        ld de,#ct_effects+(2*CT_EFFECT_COUNT)
        add hl,de
        scf
        ret

; Makes tone \n's slot the one to take if it is free, or the weakest so far.
.macro weigh_slot n
ct_weigh_slot_'n:
        ld hl,(ct_slots+(3*n))
        ld a,(hl)
        or a
        ld hl,#ct_slots+(3*n)+2
        ld a,#n
        jr z,ct_take_slot
        ld a,(hl)
        cp b
        jr c,1$
        ld b,a
        ld iy,#256*n
1$:
.endm

; ct_play_effect: start an effect on a free channel, or on the weakest if that is no stronger than the effect.
; In: A, the effect, and L, its priority; with over 256 effects, HL and E.
; Out: A, the channel, or 255 if it is dropped.   Clobbers: AF, BC, DE, HL, IY.
ct_play_effect:
    .ifle CT_EFFECT_COUNT-256
        ld c,l
    .else
        ld c,e
    .endif
ct_play_effect_at_c:
        call ct_find_effect
        ld a,#255
        ret nc
ct_play_listed_effect:
        with_effects_bank
        ld e,(hl)
        inc hl
        ld d,(hl)
    .if CT_EFFECT_FORKS
; An effect with several tones has a strand for each. All but the last start with the distance to the next.
1$:     ld a,(de)
        cp #EFFECT_FORK
        jr nz,ct_start_strand
        ex de,hl
        inc hl
        ld e,(hl)
        inc hl
        ld d,(hl)
        inc hl
        ex de,hl
        add hl,de
        push hl
        call ct_start_strand
        pop de
        jr 1$
    .endif

; In: DE, the first record; C, the priority.
ct_start_strand:
    .if CT_EMPTY_EFFECTS
        ld a,(de)
        sub #1
        ret c
    .endif
        ld b,c
        ld iy,#0xFFFF
    .if CT_EFFECT_CLOCK_BYTES
        weigh_slot 1            ; tone 2 is kept for the noise as long as it can be
        weigh_slot 0
        weigh_slot 2
    .else
        weigh_slot 2            ; melodies tend to be on the lower ones
        weigh_slot 1
        weigh_slot 0
    .endif
        push iy
        pop af
        cp #255
        ret z
        push bc
        ld c,a
        ld b,#0
        ld hl,#ct_slots+2
        add hl,bc
        add hl,bc
        add hl,bc
        pop bc
; An update may come between any two instructions, so the address goes in whole.
ct_take_slot:
        ld (hl),c
        cp #1
        jr nc,1$
        ld (ct_slots),de
1$:     jr nz,2$
        ld (ct_slots+3),de
2$:     cp #2
        jr nz,3$
        ld (ct_slots+6),de
3$:
    .if CT_MIXER
        ld hl,#ct_mode
        set MIXING,(hl)
    .endif
        ret

.macro stop_slot n
        ld hl,(ct_slots+(3*n))
        call ct_stop_within
        jr nc,.+5
        ld (ct_slots+(3*n)),hl
.endm

; ct_stop_effect: end an effect, wherever it plays, from the next frame on.
; In: A, the effect or CT_EVERY_EFFECT; with over 256 effects, HL.   Clobbers: AF, BC, DE, HL.
ct_stop_effect:
    .iflt CT_EFFECT_COUNT-256
        cp #255
        jr z,ct_stop_effects
    .endif
    .ifgt CT_EFFECT_COUNT-256
        ld a,h
        and l
        inc a
        jr z,ct_stop_effects
    .endif
        call ct_find_effect
        ret nc
        ld c,(hl)
        inc hl
        ld b,(hl)
        inc hl
        ld e,(hl)
        inc hl
        ld d,(hl)
        stop_slot 0
        stop_slot 1
        stop_slot 2
        ret

; Sets the carry, and gives HL a free slot's address, if HL is from BC up to DE.
ct_stop_within:
        or a
        sbc hl,bc
        ccf
        ret nc
        add hl,bc
        sbc hl,de
        ld hl,#ct_no_effect
        ret

; ct_stop_effects: end them all.   Clobbers: HL.
ct_stop_effects:
        ld hl,#ct_no_effect
        ld (ct_slots),hl
        ld (ct_slots+3),hl
        ld (ct_slots+6),hl
        ret

    .if CT_VOLUME
; ct_set_effect_volume: In: A, 0 to 15.   Clobbers: AF.
ct_set_effect_volume:
        call ct_volume_to_dim
        ld (ct_effect_dim),a
        ret
    .endif
