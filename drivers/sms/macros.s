; Small macros that the players, the mixer and the calls share. A name after a backslash is a macro's argument.

; write_period: write a period to the tone whose latch is \latch.   In: DE.   Clobbers: AF.   T-states: 37.
.macro write_period latch
        ld a,e                          ; 4
        or latch                        ; 7
        out (PSG),a                     ; 11
        ld a,d                          ; 4
        out (PSG),a                     ; 11
.endm

; skip_if_withheld: go to \other if the player must not write \channel.   In: B, the mask of withheld channels.
.macro skip_if_withheld channel, other
    .if CT_MIXER
        bit MASK_'channel,b             ; 8
        jr nz,other                     ; 12/7
    .endif
.endm

; call_keeping_mask: call a routine that clobbers B, and keep the mask of withheld channels there if it is needed.
.macro call_keeping_mask routine
    .if CT_MIXER&WRITES_CHIP
        push bc                         ; 11
    .endif
        call routine                    ; 17
    .if CT_MIXER&WRITES_CHIP
        pop bc                          ; 10
    .endif
.endm

; music_level: keep a level for the music's \channel, and write it if the player may. \done must be the label that
; follows.   In: A, the level below LATCH_n; B, the mask of withheld channels.   Clobbers: F.
.macro music_level channel, done
        ld (ct_level_'channel),a        ; 13
    .if WRITES_CHIP
        skip_if_withheld channel, done
        out (PSG),a                     ; 11
    .endif
.endm

; write_noise: write the noise's register, or go to \same if the chip already has that value.
; In: A.   Clobbers: AF, HL.   T-states: 49, or 29 to \same.
.macro write_noise same
        ld hl,#ct_noise                 ; 10
        cp (hl)                         ; 7
        jr z,same                       ; 12/7
        out (PSG),a                     ; 11
        and #~(1 << NOISE_RESTART)      ; 7
        ld (hl),a                       ; 7
.endm

; music_noise: keep the music's noise register for the mixer, and write it if the player may. \done must be the label
; that follows.   In: A; B, the mask of withheld channels.   Clobbers: AF, HL.
.macro music_noise done
    .if YIELDS_NOISE
        ld hl,#ct_reserved              ; 10
        bit MASK_2,(hl)                 ; 12
        call nz,ct_yield_noise          ; 17/10
    .endif
    .if CT_MIXER
        ld (ct_music_noise),a           ; 13
    .endif
    .if WRITES_CHIP
        skip_if_withheld 3, done
        write_noise done
      .if CT_MIXER
        ld (ct_music_noise),a           ; 13    now without NOISE_RESTART, as the restart is done
      .endif
    .endif
.endm

; music_stereo: the same for the Game Gear's stereo.   In: A; B, the mask of withheld channels.   Clobbers: F.
.macro music_stereo done
    .if CT_MIXER
        ld (ct_music_stereo),a          ; 13
    .endif
        skip_if_withheld 4, done
        out (STEREO_PORT),a             ; 11
.endm

; load_level: get the music's level on \channel.   Out: A, padded.   Clobbers: F, HL.
.macro load_level channel
    .if READS_ENVELOPES
        ld hl,(pl_envelope_'channel)    ; 16
        ld a,(hl)                       ; 7
        or #0xF0                        ; 7
    .else
        ld a,(ct_level_'channel)        ; 13
      .ifne LATCH_'channel-0xF0
        or #0xF0                        ; 7
      .endif
    .endif
.endm

; count_loop: count one of the loops that PSGlib's calls have left the song, or go to \none if there are no more.
; Clobbers: AF, DE.
.macro count_loop none
        ld de,(ct_loop_step)            ; 20    D is ct_loops_left
        ld a,d                          ; 4
        or a                            ; 4
        jp z,none                       ; 10
        sub e                           ; 4
        ld (ct_loops_left),a            ; 13
.endm

; lock: run the rest of the routine under the lock, in a build that has one. See ct_lock.   Clobbers: IY.
.macro lock
    .if HAS_LOCK
        call ct_lock
    .endif
.endm

; with_effects_bank: run the rest of the routine with the effects' bank mapped, if they have one. It calls the code
; that follows, and puts the game's bank back when that returns.
; Keeps A, DE and HL both ways, C on the way in, and the flags on the way out.
.macro with_effects_bank
    .if CT_EFFECT_BANK
        ld b,a                          ; 4
        ld a,(SLOT_2_BANK)              ; 13
        push af                         ; 11
        ld a,#CT_EFFECT_BANK            ; 7
        ld (SLOT_2_BANK),a              ; 13
        ld a,b                          ; 4
        call 9$                         ; 17
        pop bc                          ; 10
        ld c,a                          ; 4
        ld a,b                          ; 4
        ld (SLOT_2_BANK),a              ; 13
        ld a,c                          ; 4
        ret                             ; 10
9$:
    .endif
.endm
