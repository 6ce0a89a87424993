; cartune's driver for the Master System and the Game Gear.                    SPDX-License-Identifier: MIT-0
; It runs from ROM, uses documented opcodes only, and leaves IX, the alternate registers and the interrupts
; alone. Times are in T-states. The CT_ and PL_ constants above say what this soundtrack needs.

PSG = 0x7F
STEREO_PORT = 0x06              ; only on the Game Gear; a Master System has its memory control there
V_COUNTER = 0x7E
SLOT_2_BANK = 0xFFFF            ; the mapper's register, which reads back through RAM

; Bits of ct_mode, which is 0 while the music plays straight to the chip.
STOPPED = 0
PAUSED = 1
MIXING_ALL = 6                  ; and not only the channels that effects have, or have just had
MIXING = 7

; The player of frames can leave ct_mode alone while it waits, if nothing else has work to do then.
WAITS_UNASKED = CT_BY_FRAMES&(1-CT_MIXER)&(1-CT_FLOW)&CT_MUSIC

; Bits of ct_held, after one for each channel that an effect has.
EFFECTS_ACTIVE = 7
; The same in ct_withheld, of what the music must leave to the mixer.
STEREO = 4

; A period is kept as the chip takes it: its low four bits in one byte, and the other six in the next.
; The noise's register is kept as its chip byte. This bit, which the chip ignores, makes it differ from what
; the chip has, and so be written again.
NOISE_RESTART = 3

; A lane's variables lie below its label, and its stack of calls starts there. A lane has as many as it needs.
; HL walks from one to the next, so their order matters.
DEPTH = -1                      ; bytes on the stack
STREAM = -3
LEFT = -4                       ; notes until the phrase returns
DURATION = -5
CODE = -6                       ; of the note that has been read ahead, or from NOT_READ up
WAIT = -7                       ; frames until the next note is read or started
LEVEL_WAIT = -8
NEXT_LEVEL = -10
NEXT_PITCH = -12
LEVEL = -14
PERIOD = -16
PITCH_WAIT = -17
NOTE = -18
PITCH = -20
NOT_READ = 0xFD

; Writes the period in DE to the tone whose latch is \latch.   Clobbers: AF.   T-states: 37.
.macro write_period latch
        ld a,e
        or latch
        out (PSG),a
        ld a,d
        out (PSG),a
.endm

; The same for 16 times the period.   T-states: 53.
.macro write_scaled_period latch
        ld a,e
        rrca
        rrca
        rrca
        rrca
        or latch
        out (PSG),a
        ld a,d
        out (PSG),a
.endm

; Goes on unless the mixer writes this channel.   In: B, ct_withheld.
.macro unless_withheld channel, other
    .if CT_MIXER
        bit channel,b
        jr nz,other
    .endif
.endm

; Writes the noise's register if A differs from it.   Clobbers: AF, HL.   T-states: 47, or 29 if not.
.macro write_noise same
        ld hl,#ct_noise
        cp (hl)
        jr z,same
        out (PSG),a
        and #~(1 << NOISE_RESTART)
        ld (hl),a
.endm

; The same for the music, whose register the mixer must know.
.macro music_noise done
    .if CT_MIXER
        ld (ct_music_noise),a
    .endif
        unless_withheld 3, done
        write_noise done
    .if CT_MIXER
        ld (ct_music_noise),a
    .endif
.endm

; HL = the word at \table + 2 * A.   Clobbers: AF, DE.
.macro look_up table
        ld l,a
        ld h,#0
        add hl,hl
        ld de,#table
        add hl,de
        ld a,(hl)
        inc hl
        ld h,(hl)
        ld l,a
.endm
