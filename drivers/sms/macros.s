; What the players, the mixer and the calls share.

; Writes the period in DE to the tone whose latch is \latch.   Clobbers: AF.   T-states: 37.
.macro write_period latch
        ld a,e                          ; 4
        or latch                        ; 7
        out (PSG),a                     ; 11
        ld a,d                          ; 4
        out (PSG),a                     ; 11
.endm

; Goes on unless the mixer or an effect writes this channel.   In: B, the mask of those channels.
.macro unless_withheld channel, other
    .if CT_MIXER
        bit MASK_'channel,b             ; 8
        jr nz,other                     ; 12/7
    .endif
.endm

; Keeps the level in A for the music's \channel, and writes it if the channel is the music's.
.macro music_level channel, done
        ld (ct_level_'channel),a        ; 13
    .if WRITES_CHIP
        unless_withheld channel, done
        out (PSG),a                     ; 11
    .endif
.endm

; Writes the noise's register if A differs from it.   Clobbers: AF, HL.   T-states: 47, or 29 if not.
.macro write_noise same
        ld hl,#ct_noise                 ; 10
        cp (hl)                         ; 7
        jr z,same                       ; 12/7
        out (PSG),a                     ; 11
        and #~(1 << NOISE_RESTART)      ; 7
        ld (hl),a                       ; 7
.endm

; The same for the music, whose register the mixer must know.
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
        unless_withheld 3, done
        write_noise done
      .if CT_MIXER
        ld (ct_music_noise),a           ; 13
      .endif
    .endif
.endm

; The same for the stereo.
.macro music_stereo done
    .if CT_MIXER
        ld (ct_music_stereo),a          ; 13
    .endif
        unless_withheld 4, done
        out (STEREO_PORT),a             ; 11
.endm

; A = the music's attenuation on \channel, below four ones.   Clobbers: F, HL.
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

; Takes a lap from those that PSGlib's calls have left the song, or goes to \none.   Clobbers: AF, DE.
.macro count_lap none
        ld de,(ct_lap_step)             ; 20    and ct_laps
        ld a,d                          ; 4
        or a                            ; 4
        jp z,none                       ; 10
        sub e                           ; 4
        ld (ct_laps),a                  ; 13
.endm

; Runs the rest of a call with the lock, in a build that has one.   Clobbers: IY.
.macro lock
    .if HAS_LOCK
        call ct_lock
    .endif
.endm

; Runs the code that follows, up to its return, with the effects' bank in slot 2, if they have one.
; Keeps A, DE and HL both ways, and C on the way in and the flags on the way out.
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
