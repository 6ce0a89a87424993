; cartune's driver for the Master System and the Game Gear.                    SPDX-License-Identifier: MIT-0
; It runs from ROM, uses documented opcodes only, and leaves IX, the alternate registers and the interrupts
; alone. The CT_ and PL_ constants above say what this soundtrack needs.
; What an update runs has its T-states beside it: for a branch, when it is taken and when it is not.

PSG = 0x7F
STEREO_PORT = 0x06              ; only on the Game Gear; a Master System has its memory control there
V_COUNTER = 0x7E
SLOT_2_BANK = 0xFFFF            ; the mapper's register, which reads back through RAM

; The players always keep the music's levels and periods in RAM for a mixer, and may also write the chip themselves
; while it sleeps. If they do not, it sleeps only through the waits of the player of frames.
WRITES_CHIP = CT_PLAYER_WRITES_CHIP
SLEEPS = CT_MIXER&(WRITES_CHIP|CT_BY_FRAMES)
HAS_LOCK = CT_MIXER|CT_EFFECTS
; Music at 60 Hz on a 50 Hz console takes two ticks in some frames.
CATCHES_UP = CT_REGIONS&(1-CT_DATA_IS_PAL)
; For both regions, the player of notes has a second table of periods, unless its slides would then be out of tune.
RETUNES_MUSIC = CT_REGIONS&(1-CT_SECOND_TABLE)
; Effects may have a second set of records likewise.
RETUNES_EFFECTS = CT_REGIONS&CT_EFFECTS&(1-CT_TWIN_EFFECTS)
; Retuning is finer, and slower, in a build that has not both music and effects.
RETUNES_FINELY = 1-(CT_MUSIC&CT_EFFECTS)
; Effects without a second set keep their time at 50 Hz by leaving out marked records.
LEAVES_OUT = RETUNES_EFFECTS&(1-CT_DATA_IS_PAL)
; A mixer that never sleeps finds the levels in their envelopes, which saves RAM, unless there are several players.
READS_ENVELOPES = CT_MIXER&(1-SLEEPS)&(1-CT_PLAYERS)
; The player of frames can leave ct_mode alone while it waits, if nothing else has work to do then.
WAITS_UNASKED = CT_BY_FRAMES&(1-CT_MIXER)&(1-CT_FLOW)&CT_MUSIC
; Without a flow, a countdown tells PSGlib's calls where the song loops.
COUNTS_LAPS = CT_PSGLIB&CT_MUSIC&(1-CT_FLOW)
PSGLIB_EFFECTS = CT_PSGLIB&CT_EFFECTS
; The mixer's three tones run through one routine, which is smaller and slower, where a small game is likely.
SHARES_TONES = PSGLIB_EFFECTS&CT_MUSIC&CT_BY_FRAMES&(1-CT_REGIONS)&(1-CT_STEREO)&(1-CT_MUTE)
; PSGlib silences noise that would follow an effect's tone 2, which only an effect without noise can leave it to do.
YIELDS_NOISE = PSGLIB_EFFECTS&CT_MUSIC_FOLLOWS&CT_NOISELESS_EFFECTS
DIMS_EFFECTS = CT_EFFECTS&(CT_VOLUME|CT_PSGLIB)
; Over music, the priorities are only brought up to date when an effect starts, which spares every frame that work.
AGES_LAZILY = CT_MIXER&CT_EFFECTS&(1-SHARES_TONES)

; Bits of ct_mode. Beside a mixer that never sleeps they are the high four of ct_dim. There the first two
; also silence the music, and the others are clear whenever the mixer runs.
MODE_IN_DIM = CT_MIXER&(1-SLEEPS)
STOPPED = 7*MODE_IN_DIM
PAUSED = 1+(5*MODE_IN_DIM)
HALTED = (1 << STOPPED)|(1 << PAUSED)
DEFERRED = 3+(2*MODE_IN_DIM)    ; an update has come while a call had the lock
LOCKED = 4
READY = 6                       ; only with PSGlib's calls, which need no ct_init
MIXING = 7                      ; only where the mixer sleeps: it is awake, and writes every channel

; Each PSGFrame copies ct_mode to ct_updated. In between, PSGSilenceChannels sets this bit there. It is that of
; STOPPED, which asks for the same: silence from the music.
SILENCED = 0

; Bits of a mask of channels that the music must not write, as PSGlib's calls number them.
MASK_0 = 2
MASK_1 = 3
MASK_2 = 0
MASK_3 = 1
MASK_4 = 4                      ; the stereo
MASK_NONE = 5                   ; keeps ct_reserved from being 0 for an effect that never sounds

; The codes of an effect's records (docs/sms-format.md). Those below EFFECT_END stand before a record.
EFFECT_LAP = 0
EFFECT_CHANGE = 1               ; where a build leaves records out, 1 to 7 are the length of a record to leave out
EFFECT_TAIL = 0x08
EFFECT_LOOP = 0x09
EFFECT_AGAIN = 0x18
EFFECT_END = 0x20
EFFECT_GAP = 0x22
EFFECT_RETUNED_TONE = 0x50      ; the codes just below are a tone's without a period
STILL_PLAYS = 0xD7              ; only EFFECT_END, EFFECT_TAIL and EFFECT_LAP have none of these bits
; Bits of a tone's code, once that is doubled.
TONE_HAS_PERIOD = 5
TONE_HAS_NOISE = 6
; A bit of the noise's code.
NOISE_HAS_CLOCK = 4

; A tone's slot for an effect. With PSGlib's calls it lies between the music's variables for that channel.
LEVEL_AT = -2
DIM_AT = -1
RECORD_AT = 0
PRIORITY_AT = 2
REPEATS_AT = 3                  ; how often the last record has been played again
IS_PSGLIBS_AT = 4               ; 255 or 0
PERIOD_AT = 5

; What stands above an attenuation in the music's levels: its latch, or all ones if the mixer always writes it.
LATCH_0 = 0x90|(0xF0*(1-WRITES_CHIP))
LATCH_1 = 0xB0|(0xF0*(1-WRITES_CHIP))
LATCH_2 = 0xD0|(0xF0*(1-WRITES_CHIP))
LATCH_3 = 0xF0

; A period is kept as the chip takes it: its low four bits in one byte, and the other six in the next.
; The noise's register is kept as its chip byte. This bit, which the chip ignores, makes it differ from what
; the chip has, and so be written again.
NOISE_RESTART = 3

; A lane's variables lie below its label, and its stack of calls starts there. A lane has as many as it needs.
; HL walks from one to the next, so their order matters.
DEPTH = -1                      ; bytes on the stack; with a mixer, the first call's unused count lies here too
STREAM = -3
LEFT = -4                       ; notes until the phrase returns
DURATION = -5
CODE = -6                       ; of the note that has been read ahead, or from NOT_READ up
WAIT = -7                       ; frames until the next note is read or started
LEVEL_WAIT = -8
NEXT_LEVEL = -10
NEXT_PITCH = -12                ; a lane without pitch envelopes has its level envelope's address here
PERIOD = -14
PITCH_WAIT = -15
NOTE = -16
PITCH = -18
LEVEL = -20
NOT_READ = 0xFD
