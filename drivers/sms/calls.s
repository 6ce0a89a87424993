; The calls that every build has: setting up, and starting, stopping and pausing a song.
;
; An interrupt may run ct_update at any point in a call. In a build with a mixer or effects, a call takes a lock, and
; such an update is put off until the call ends. Otherwise a call changes what the update reads in single stores, and
; in a safe order.

; test_slots: tell whether any effect is playing.
; Out: A, 0 if every slot is free, with Z set from it.   Clobbers: HL.
.macro test_slots
        ld hl,(ct_slot_2)
        ld a,(hl)
        test_other_slots
.endm

; test_other_slots: the same for slots 0 and 1.   In: A, the next code of slot 2, or 0 to leave that out.
.macro test_other_slots
        ld hl,(ct_slot_0)               ; 16
        or (hl)                         ; 7
        ld hl,(ct_slot_1)               ; 16
        or (hl)                         ; 7
        and #STILL_PLAYS                ; 7
.endm

    .if HAS_LOCK
; ct_lock: wake the mixer, and run the rest of the calling routine under the lock. To do so it pops its own return
; address and calls it, so that the routine returns here. It then releases the lock, runs an update if one has been
; put off, and returns to the routine's caller. With PSGlib's calls it first runs ct_init if nothing has yet.
; Keeps BC, DE and HL on the way in, and A both ways.   Clobbers: IY.
; With CT_SHORTCUT, the routine gets Z set if the mixer was asleep.
ct_lock:
        push hl
      .if CT_PSGLIB
        push af
        push bc
        push de
        ld a,(ct_mode)
        or a
        call z,ct_init
        pop de
        pop bc
        pop af
      .endif
        ld hl,#ct_mode
        set LOCKED,(hl)
      .if CT_SHORTCUT
        bit MIXING,(hl)         ; for PSGSFXPlay
      .endif
      .if SLEEPS
        set MIXING,(hl)
      .endif
        pop hl
        pop iy
        call 1$
        ld hl,#ct_mode
        res LOCKED,(hl)
        bit DEFERRED,(hl)
        ret z
        res DEFERRED,(hl)
        push af
        call ct_deferred_update
        pop af
        ret
1$:     jp (iy)

; ct_defer: leave an update to the call that has the lock.   Clobbers: HL.
ct_defer:
        ld hl,#ct_mode                  ; 10
        set DEFERRED,(hl)               ; 15
        ret                             ; 10
    .endif

; ct_init: prepare the driver, whatever RAM holds, and fall into the code that stops the song and silences the chip.
; Clobbers: AF, BC, DE, HL, IY.
ct_init:
        ld hl,#ct_ram
    .ifgt CT_RAM_SIZE-255
        .error 1                ; more RAM than this loop can clear
    .endif
        ld b,#CT_RAM_SIZE
1$:     ld (hl),#0
        inc hl
        djnz 1$
    .if CT_IS_GAME_GEAR
        ld a,#0xFF
        out (STEREO_PORT),a
      .if CT_MIXER&CT_STEREO
        ld (ct_music_stereo),a
      .endif
    .endif
    .if CT_REGIONS
        find_region
      .if CT_SECOND_TABLE&(1-CT_BANKS)
        ld hl,#pl_periods
        jr nc,2$
        ld hl,#pl_other_periods
2$:     ld (ct_table),hl
      .endif
        sbc a,a                         ; 0xFF in the other region, else 0
      .if CATCHES_UP
        and #0x3F
        ld (ct_other_region),a
      .else
        and #1
      .endif
        ld (ct_pace),a
    .endif
    .if CT_TEMPO
        ld a,#TEMPO_NORMAL
        call ct_store_tempo
    .endif
    .if CT_EFFECTS
        call ct_free_slots
    .endif
    .if CT_PSGLIB
        ld a,#(1 << READY)|(CT_MUSIC << LOCKED) ; ct_stop, which follows, releases the lock
        ld (ct_mode),a
    .endif

    .if CT_MIXER
; ct_stop: end the song. Falls into ct_silence.   Clobbers: AF, BC, HL, IY.
ct_stop:
        lock
ct_halt_song:
        call ct_forget_song
; ct_silence: silence the music's channels at once. While an effect is playing that may have any of them, this is left
; to the next update.   Clobbers: AF, BC, HL.
ct_silence:
      .if PSGLIB_EFFECTS
        ld bc,(ct_mode)         ; B is ct_reserved
        inc b
        djnz ct_silence_unless_withheld ; inc, djnz: jump if B is not 0
      .endif
      .if CT_EFFECTS
        .if CT_PSGLIB|CT_HAS_EFFECT_BANK
        call ct_has_effects
        .else
        test_slots
        .endif
        ret nz
      .endif
; ct_silence_chip: silence every channel.   Clobbers: AF, B.
ct_silence_chip:
      .if PSGLIB_EFFECTS
        ld b,#0                         ; 7
; ct_silence_unless_withheld: silence each channel that is not in the mask in B.   Clobbers: AF, B.
ct_silence_unless_withheld:
        ld a,#0xDF                      ; 7     tone 2, the noise, tone 0 and tone 1: the order of the mask's bits
1$:     rr b                            ; 8
        jr c,2$                         ; 12/7
        out (PSG),a                     ; 11
2$:     add a,#0x20                     ; 7
        or #0x80                        ; 7
        cp #0xDF                        ; 7
        jr nz,1$                        ; 12/7
      .else
        ld a,#0x9F                      ; 7
1$:     out (PSG),a                     ; 11
        add a,#0x20                     ; 7
        jr nc,1$                        ; 12/7  carries after the noise
      .endif
        ret                             ; 10

; ct_end_song: end the song from within its tick. Falls into ct_forget_song.   In: B, the mask of withheld channels.
ct_end_song:
      .if WRITES_CHIP
        .if PSGLIB_EFFECTS
        call ct_silence_unless_withheld ; 17
        .else
        inc b                           ; 4     B is 0xFF if the mixer writes the channels
        call nz,ct_silence_chip         ; 17/10
        .endif
      .endif
; ct_forget_song: mark the song as stopped, and set its levels to silence for the mixer.   Clobbers: AF, BC, HL.
ct_forget_song:
        ld hl,#ct_mode                  ; 10
        set STOPPED,(hl)                ; 15
      .ifeq READS_ENVELOPES
        .if CT_PSGLIB
        ld hl,#ct_level_0               ; 10
        ld bc,#CHANNEL_BYTES            ; 10
        ld a,#0x9F                      ; 7
1$:     ld (hl),a                       ; 7
        add hl,bc                       ; 11
        add a,#0x20                     ; 7
        jr nc,1$                        ; 12/7
        .else
        ld hl,#0xFFFF                   ; 10    the mixer puts the latches in
        ld (ct_levels),hl               ; 16
        ld (ct_levels+2),hl             ; 16
        .endif
      .endif
        ret                             ; 10

; ct_pause: silence the song and hold its place.   Clobbers: AF, BC, HL, IY.
ct_pause:
        lock
        ld hl,#ct_attenuation
      .ifeq MODE_SHARES_BYTE
        set 7,(hl)                      ; this makes the mixer play the music as silence
        inc hl                  ; to ct_mode
      .endif
        set PAUSED,(hl)
        jr ct_silence
    .else
      .if CT_MUSIC
; ct_stop: end the song. The player comes here too, as ct_end_song. Falls into ct_silence.   Clobbers: AF, HL.
ct_stop:
ct_end_song:
        ld hl,#ct_mode                  ; 10
        set STOPPED,(hl)                ; 15
        ld hl,#0xBF9F                   ; 10    the four bytes that silence the channels
        ld (ct_levels),hl               ; 16
        ld hl,#0xFFDF                   ; 10
        ld (ct_levels+2),hl             ; 16
      .endif
; ct_silence: silence the chip.   Clobbers: AF.
ct_silence:
ct_silence_chip:
        ld a,#0x9F                      ; 7
1$:     out (PSG),a                     ; 11
        add a,#0x20                     ; 7
        jr nc,1$                        ; 12/7  carries after the noise
        ret                             ; 10

      .if CT_MUSIC
; ct_pause: silence the song and hold its place.   Clobbers: AF, HL.
ct_pause:
        ld hl,#ct_mode
        .if WAITS_IGNORE_MODE
        bit PAUSED,(hl)
        ret nz
        .endif
        set PAUSED,(hl)
        .if WAITS_IGNORE_MODE
        ld a,(ct_lane_0+WAIT)   ; keep the wait, as the player goes on counting it down
        ld (ct_paused_wait),a
        .endif
        jr ct_silence

; ct_resume: go on in the middle of the held notes.   Clobbers: AF, BC, HL.
ct_resume:
        ld hl,#ct_mode
        bit PAUSED,(hl)
        ret z
        ld hl,#ct_levels
        ld bc,#(4 << 8)|PSG
        otir                            ; writes the four levels, which have their latches
        .if WAITS_IGNORE_MODE
        ld a,(ct_paused_wait)
        ld (ct_lane_0+WAIT),a
        .endif
        ld hl,#ct_mode
        res PAUSED,(hl)
        ret
      .endif
    .endif

    .if CT_EFFECTS&(CT_PSGLIB|(CT_MUSIC&CT_HAS_EFFECT_BANK))
; ct_has_effects: test_slots as a routine. ct_has_other_effects is test_other_slots likewise.
; Out: A, 0 if every slot is free, with Z set from it.   Clobbers: HL, and BC if the effects have a bank.
ct_has_effects:
        with_effects_bank
        ld hl,(ct_slot_2)
        ld a,(hl)
ct_has_other_effects:
        test_other_slots
        ret                             ; 10
    .endif

    .if CT_MUSIC
; ct_is_playing: tell whether there is a song, playing or paused.
; Out: A, 1 until the song ends or is stopped, else 0.   Clobbers: F.
ct_is_playing:
        ld a,(ct_mode)
      .if CT_PSGLIB
        or a
        ret z                   ; ct_init has not run yet
      .endif
      .if MODE_SHARES_BYTE
        rlca                            ; moves STOPPED to bit 0
      .endif
        cpl
        and #1
        ret

; ct_play: start a song. A number that the soundtrack does not have is ignored.
; In: A, the song.   Clobbers: AF, BC, DE, HL, IY.
ct_play:
        cp #CT_SONG_COUNT
        ret nc
      .if CT_MIXER
        lock
      .else
        ld c,a
        call ct_stop
      .endif
      .ifeq CT_SONG_COUNT-1
        .if SONG_SETTINGS
        ld hl,#ct_songs
        .endif
      .else
        .ifeq CT_MIXER
        ld a,c
        .endif
        .if SONG_SETTINGS
        ld e,a
        ld d,#0
        ld hl,#ct_songs
        ld b,#SONG_SETTINGS+2           ; the bytes of an entry, by which this loop multiplies
1$:     add hl,de
        djnz 1$
        .else
        ld l,a
        ld h,#0
        add hl,hl
        ld de,#ct_songs
        add hl,de
        .endif
      .endif
; ct_start_song: copy a song's settings, and start its first part.
; In: HL, the song's entry in ct_songs, if there is such a table.   Clobbers: AF, BC, DE, HL, IY.
ct_start_song:
      .if SONG_SETTINGS
        .if CT_PSGLIB
        ld de,#ct_loop_step
        xor a
        ld (de),a
        inc de                  ; to ct_song_settings
        .else
        ld de,#ct_song_settings
        .endif
        ld bc,#SONG_SETTINGS
        ldir
      .endif
      .ifeq CT_SONG_COUNT-1+SONG_SETTINGS
        ld hl,#ct_song_0
      .else
        ld a,(hl)
        inc hl
        ld h,(hl)
        ld l,a
      .endif
      .if CT_ENTRIES
        ld de,#0
        ld (ct_entry),de
      .endif
      .if CT_FLOW
        call ct_follow
      .else
        call pl_start
      .endif
      .if CT_TEMPO&CATCHES_UP
        ld hl,#TEMPO_NORMAL << 8        ; the first frame has one tick, at any tempo
        ld (ct_phase_low),hl
      .endif
      .if CT_TEMPO&(1-CATCHES_UP)
        ld a,#TEMPO_NORMAL              ; the first frame has one tick, at any tempo
        ld (ct_phase),a
      .endif
      .if CT_MIXER
        call ct_halt_song               ; silences the old song's notes
        call ct_end_pause
        res STOPPED,(hl)
        .if CATCHES_UP
        ld hl,#ct_pace          ; the new song is owed no tick
        ld a,(hl)
        and #1
        ld (hl),a
        .endif
        ret

; ct_resume: go on in the middle of the held notes.   Clobbers: AF, HL, IY.
ct_resume:
        lock
; ct_end_pause: clear the bits of a pause.   Out: HL, the address of ct_mode.
ct_end_pause:
        ld hl,#ct_attenuation
        .ifeq MODE_SHARES_BYTE
        res 7,(hl)
        inc hl                  ; to ct_mode
        .endif
        res PAUSED,(hl)
        ret
      .else
        xor a
        ld (ct_mode),a                  ; last, as ct_update may interrupt all of the above
        ret
      .endif
    .else
; Without songs, these calls have nothing to do.
ct_is_playing:
ct_get_volume:
        xor a
ct_play:
ct_stop:
ct_pause:
ct_resume:
ct_set_volume:
ct_fade:
ct_mute:
ct_set_tempo:
        ret
    .endif

    .ifeq CT_EFFECTS
; Without effects, these calls have nothing to do, and ct_play_effect reports a dropped effect.
ct_play_effect:
        ld a,#255
ct_stop_effect:
ct_stop_effects:
ct_set_effect_volume:
        ret
    .endif

    .if CT_CUES
; ct_take_cue: get the last cue that the music has passed since this was last called, and forget it.
; Out: A, the cue or 0.   Clobbers: F, HL.
ct_take_cue:
        ld hl,#ct_cue
        ld a,(hl)
        or a
        ret z
        ld (hl),#0
        ret
    .endif
