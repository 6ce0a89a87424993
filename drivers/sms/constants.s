; cartune's driver for the Master System and the Game Gear.                    SPDX-License-Identifier: MIT-0
;
; It runs from ROM, uses documented opcodes only, and leaves IX, the alternate registers and the interrupts alone.
; docs/sms/format.md specifies its data. It has up to three parts, and what a soundtrack does not use is left out:
;   the player of notes   A stream of notes for each lane, with envelopes (stream.s, envelopes.s, lanes.s). Small
;                         data.
;   the player of frames  One stream of what to write in each frame (frames.s). Less time, more data.
;   the mixer             Plays the effects, and writes each channel from its owner (tones.s, mixer.s).
; A player's names start with pl_. Where there are several players, the compiler gives each its own prefix.
;
; Terms:
;   level        A channel's attenuation, from 0 (loudest) to 15 (silent).
;   latch        The high nibble of a byte for the chip, which selects the channel and its register.
;   padded       Said of a level that has $F0 added. Adding an attenuation to it carries if the sum passes 15.
;   tick         One step of the music. That is one frame, except in the other region (regions.s) or at another
;                tempo (tempo.s).
;   part         A stretch of a song that is played from start to end: all of it, a section, or what fits a bank.
;   slot         The variables of the effect that is playing on one of the three tone channels.
;   withheld     Said of a channel that the player must not write, because an effect or the mixer does.
;   asleep       Said of the mixer while it has nothing to add, and is skipped.
;   noise clock  Tone 2, when the noise follows its period in place of a fixed rate.
;
; The compiler defines the CT_ and PL_ constants. Switches are 0 or 1, so & is "and", | is "or", and 1-X is "not X".
; The switches whose names do not say enough:
;   CT_REGIONS             The game runs at both 50 and 60 Hz. CT_DATA_IS_PAL tells which the data is for.
;   CT_PLAYERS             There are several players, and ct_player points to the current one's pl_tick.
;   CT_CALLS               The streams call phrases.
;   CT_USES_n              The music uses channel n.
;   CT_MUSIC_FOLLOWS       The music's noise uses the noise clock. CT_EFFECT_CLOCKS: some effect's does.
;   CT_WIDE_CLOCKS         An effect's period for the noise clock takes two bytes.
;   CT_SECOND_TABLE        There is a table of periods for each region.
;   CT_SECOND_EFFECT_SET   There is a set of the effects' records for each region.
;   CT_MULTI_TONE_EFFECTS  Some effect takes several tones.
;   CT_TONE_WITH_NOISE     Some record of an effect has both a tone and noise. CT_EFFECT_GAPS: some has neither.
;   CT_SHORTCUT            The fast path of shortcut.s is in use.
;
; Code that an update runs has its T-states beside it. A branch has two counts: taken, and not taken.

PSG = 0x7F
STEREO_PORT = 0x06              ; only on the Game Gear; a Master System has its memory control there
V_COUNTER = 0x7E
SLOT_2_BANK = 0xFFFF            ; the mapper's register, which reads back through RAM

; With a mixer, the players always keep the music's levels and periods in RAM. With WRITES_CHIP they also write the
; chip themselves while the mixer is asleep. Without it, the mixer can sleep only while the player of frames waits.
WRITES_CHIP = CT_PLAYER_WRITES_CHIP
SLEEPS = CT_MIXER&(WRITES_CHIP|CT_BY_FRAMES)
HAS_LOCK = CT_MIXER|CT_EFFECTS
; Music at 60 Hz on a 50 Hz console takes two ticks in some frames.
CATCHES_UP = CT_REGIONS&(1-CT_DATA_IS_PAL)
; In the other region the mixer retunes the music, unless the player of notes has a second table of periods.
RETUNES_MUSIC = CT_REGIONS&(1-CT_SECOND_TABLE)
; It retunes the effects too, unless they have a second set of records.
RETUNES_EFFECTS = CT_REGIONS&CT_EFFECTS&(1-CT_SECOND_EFFECT_SET)
; Retuning is finer, and slower, unless the build has both music and effects.
RETUNES_FINELY = 1-(CT_MUSIC&CT_EFFECTS)
; Effects without a second set keep their time at 50 Hz by leaving out marked records.
LEAVES_OUT = RETUNES_EFFECTS&(1-CT_DATA_IS_PAL)
; A mixer that never sleeps finds the levels in their envelopes, which saves RAM, unless there are several players.
READS_ENVELOPES = CT_MIXER&(1-SLEEPS)&(1-CT_PLAYERS)
; The player of frames need not test ct_mode while it waits, if nothing else has work to do in those frames.
WAITS_IGNORE_MODE = CT_BY_FRAMES&(1-CT_MIXER)&(1-CT_FLOW)&(1-CT_TEMPO)&CT_MUSIC
; PSGlib's calls count a song's loops. Without a flow, a countdown tells them when it loops.
COUNTS_LOOPS = CT_PSGLIB&CT_MUSIC&(1-CT_FLOW)
PSGLIB_EFFECTS = CT_PSGLIB&CT_EFFECTS
; The mixer's three tones share one routine (shared_tone.s), which is smaller and slower, where a small game is
; likely.
SHARES_TONES = PSGLIB_EFFECTS&CT_MUSIC&CT_BY_FRAMES&(1-CT_REGIONS)&(1-CT_STEREO)&(1-CT_MUTE)
; As in PSGlib, the music's noise falls silent if it would follow an effect's tone 2. That can happen only under an
; effect that has no noise of its own.
YIELDS_NOISE = PSGLIB_EFFECTS&CT_MUSIC_FOLLOWS&CT_NOISELESS_EFFECTS
ATTENUATES_EFFECTS = CT_EFFECTS&(CT_VOLUME|CT_PSGLIB)
; Over music, the effects' priorities are aged only when an effect starts, which spares every frame that work.
AGES_LAZILY = CT_MIXER&CT_EFFECTS&(1-SHARES_TONES)

; One tick in each frame, as a value of ct_tempo or ct_phase.
TEMPO_NORMAL = 64

; Bits of ct_mode. If the mixer never sleeps, ct_mode is the high nibble of ct_attenuation. STOPPED and PAUSED then
; silence the music just by making the attenuation large, and the other bits are clear whenever the mixer runs.
MODE_SHARES_BYTE = CT_MIXER&(1-SLEEPS)
STOPPED = 7*MODE_SHARES_BYTE
PAUSED = 1+(5*MODE_SHARES_BYTE)
HALTED = (1 << STOPPED)|(1 << PAUSED)
DEFERRED = 3+(2*MODE_SHARES_BYTE) ; an update has come while a call had the lock
LOCKED = 4                      ; a call is changing what an update reads
READY = 6                       ; ct_init has run; only with PSGlib's calls, which need not start with it
MIXING = 7                      ; the mixer is awake, and writes every channel; only where it can sleep

; A bit of ct_updated, which each PSGFrame copies from ct_mode. PSGSilenceChannels sets it until the next such copy.
; It is the same bit as STOPPED, which asks for the same thing: silence from the music.
SILENCED = 0

; Bits of a mask of withheld channels, as PSGlib's calls number them.
MASK_0 = 2
MASK_1 = 3
MASK_2 = 0
MASK_3 = 1
MASK_4 = 4                      ; the stereo
MASK_NONE = 5                   ; keeps ct_reserved from being 0 for an effect that never sounds

; The codes of an effect's records (docs/sms/format.md). Those below EFFECT_END stand before a record.
EFFECT_OPTIONAL_LOOP = 0        ; loop if PSGSFXPlayLoop has asked for that, and otherwise end
EFFECT_CHANGE = 1               ; the next record is too much for shortcut.s; with LEAVES_OUT, 1 to 7 are a record's
                                ; length instead
EFFECT_TAIL = 0x08              ; the sound is over, and only silence follows
EFFECT_LOOP = 0x09
EFFECT_REPEAT = 0x18            ; and up to 0x1E: play the last record again
EFFECT_END = 0x20
EFFECT_GAP = 0x22               ; a record with neither a tone nor noise
EFFECT_RETUNED_TONE = 0x50      ; the first code of a tone with a period; the 16 below it are a tone's without
STILL_PLAYS = 0xD7              ; a mask: only EFFECT_END, EFFECT_TAIL and EFFECT_OPTIONAL_LOOP have none of these bits
; Bits of a tone's code, after the mixer has doubled that.
TONE_HAS_PERIOD = 5
TONE_HAS_NOISE = 6
; A bit of the noise's code: the noise follows tone 2, and a period comes in place of its register.
NOISE_HAS_CLOCK = 4

; Offsets from a tone's slot. Without PSGlib's calls a slot has only RECORD_AT and PRIORITY_AT. With them, it lies
; between the music's variables for the same channel.
LEVEL_AT = -2
ATTENUATION_AT = -1
RECORD_AT = 0                   ; the address of the effect's next record
PRIORITY_AT = 2                 ; 0 is the highest
REPEATS_AT = 3                  ; how often the last record has been played again
IS_PSGLIBS_AT = 4               ; 255 if PSGlib's calls started the effect, else 0
PERIOD_AT = 5

; The high nibble of each ct_level_n: its latch if the player writes the chip, and otherwise padding.
LATCH_0 = 0x90|(0xF0*(1-WRITES_CHIP))
LATCH_1 = 0xB0|(0xF0*(1-WRITES_CHIP))
LATCH_2 = 0xD0|(0xF0*(1-WRITES_CHIP))
LATCH_3 = 0xF0

; A period is kept as the chip takes it: its low four bits in one byte, and the other six in the next.
; The noise's register is kept as its byte for the chip. The chip ignores the bit below. Setting it makes the byte
; differ from ct_noise, so that the register is written again, which restarts the noise.
NOISE_RESTART = 3

; Offsets from a lane's label, for the player of notes. The variables lie below the label, and the lane's stack of
; calls starts at it. A lane has only as many as it needs. HL walks from one to the next, so their order matters.
DEPTH = -1                      ; bytes on the stack; with a mixer, the first call's unused count lies here too
STREAM = -3                     ; the address of the stream's next byte
LEFT = -4                       ; notes until the phrase returns
DURATION = -5                   ; of the notes to come, in frames
CODE = -6                       ; the code of the note that has been read ahead, or from NOT_READ up if there is none
WAIT = -7                       ; frames until the next note is read or started
LEVEL_WAIT = -8                 ; frames until the level envelope's next step
NEXT_LEVEL = -10                ; the level envelope of the notes to come; 0 lets the last one go on
NEXT_PITCH = -12                ; their pitch envelope; a lane that has none keeps LEVEL here
PERIOD = -14
PITCH_WAIT = -15                ; frames until the pitch envelope's next step
NOTE = -16                      ; an entry of the period table
PITCH = -18                     ; the address reached in the pitch envelope
LEVEL = -20                     ; the address reached in the level envelope
NOT_READ = 0xFD
