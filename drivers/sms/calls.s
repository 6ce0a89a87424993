; The calls that every build has. An interrupt may run ct_update at any point in them. Where there is a mixer or an
; effect, they take a lock, and such an update waits for the end of the call. Otherwise they change what it reads in
; single stores, and in a safe order.

; Out: A and the flags, 0 if every slot is free.   Clobbers: HL.
.macro test_slots
        ld hl,(ct_slot_2)
        ld a,(hl)
        test_other_slots
.endm

; The same for slots 0 and 1, and for the code in A.
.macro test_other_slots
        ld hl,(ct_slot_0)               ; 16
        or (hl)                         ; 7
        ld hl,(ct_slot_1)               ; 16
        or (hl)                         ; 7
        and #STILL_PLAYS                ; 7
.endm

    .if HAS_LOCK
; ct_lock: wake the mixer and run the rest of the calling routine with the lock; then run any update that has come.
; Keeps BC, DE and HL on the way in, and A both ways.   Out, with the shortcut: Z if the mixer was asleep.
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

; ct_defer: leave an update to the call that has the lock.
ct_defer:
        ld hl,#ct_mode                  ; 10
        set DEFERRED,(hl)               ; 15
        ret                             ; 10
    .endif

; ct_init: silence the chip and prepare the driver.   Clobbers: AF, BC, DE, HL, IY.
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
        sbc a,a
      .if CATCHES_UP
        and #0x3F
        ld (ct_abroad),a
      .else
        and #1
      .endif
        ld (ct_pace),a
    .endif
    .if CT_EFFECTS
        call ct_free_slots
    .endif
    .if CT_PSGLIB
        ld a,#(1 << READY)|(CT_MUSIC << LOCKED) ; ct_stop, which follows, gives the lock back
        ld (ct_mode),a
    .endif

    .if CT_MIXER
; ct_stop: end the song.   Clobbers: AF, BC, HL, IY.
ct_stop:
        lock
ct_halt_song:
        call ct_forget_song
; ct_silence: silence the music's channels at once. While an effect plays that may have any of them, the next
; update does that.   Clobbers: AF, BC, HL.
ct_silence:
      .if PSGLIB_EFFECTS
        ld bc,(ct_mode)         ; and ct_reserved
        inc b
        djnz ct_silence_unless_withheld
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
ct_silence_unless_withheld:
        ld a,#0xDF                      ; 7     in the order of a mask's bits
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
        jr nc,1$                        ; 12/7
      .endif
        ret                             ; 10

; ct_end_song: end the song from within its tick.   In: B, the channels to leave alone.
ct_end_song:
      .if WRITES_CHIP
        .if PSGLIB_EFFECTS
        call ct_silence_unless_withheld ; 17
        .else
        inc b                           ; 4
        call nz,ct_silence_chip         ; 17/10
        .endif
      .endif
; ct_forget_song: stop the song, and leave silence for the mixer.   Clobbers: AF, BC, HL.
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
        ld hl,#ct_dim
      .ifeq MODE_IN_DIM
        set 7,(hl)
        inc hl                  ; to ct_mode
      .endif
        set PAUSED,(hl)
        jr ct_silence
    .else
      .if CT_MUSIC
; ct_stop: end the song.   Clobbers: AF, HL.
ct_stop:
ct_end_song:
        ld hl,#ct_mode                  ; 10
        set STOPPED,(hl)                ; 15
        ld hl,#0xBF9F                   ; 10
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
        jr nc,1$                        ; 12/7
        ret                             ; 10

      .if CT_MUSIC
; ct_pause: silence the song and hold its place.   Clobbers: AF, HL.
ct_pause:
        ld hl,#ct_mode
        .if WAITS_UNASKED
        bit PAUSED,(hl)
        ret nz
        .endif
        set PAUSED,(hl)
        .if WAITS_UNASKED
        ld a,(ct_lane_0+WAIT)   ; which goes on counting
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
        otir
        .if WAITS_UNASKED
        ld a,(ct_paused_wait)
        ld (ct_lane_0+WAIT),a
        .endif
        ld hl,#ct_mode
        res PAUSED,(hl)
        ret
      .endif
    .endif

    .if CT_EFFECTS&(CT_PSGLIB|(CT_MUSIC&CT_HAS_EFFECT_BANK))
; ct_has_effects: Out: A and the flags, 0 if every slot is free.   Clobbers: HL, and BC if the effects have a bank.
ct_has_effects:
        with_effects_bank
        ld hl,(ct_slot_2)
        ld a,(hl)
ct_has_other_effects:
        test_other_slots
        ret                             ; 10
    .endif

    .if CT_MUSIC
; ct_is_playing: Out: A, 1 until the song ends or is stopped, also while it is paused.
ct_is_playing:
        ld a,(ct_mode)
      .if CT_PSGLIB
        or a
        ret z                   ; before the first call
      .endif
      .if MODE_IN_DIM
        rlca
      .endif
        cpl
        and #1
        ret

; ct_play: start a song.   In: A.   Clobbers: AF, BC, DE, HL, IY.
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
        ld b,#SONG_SETTINGS+2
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
; In: HL, the song's entry in ct_songs, if there is such a table.
ct_start_song:
      .if SONG_SETTINGS
        .if CT_PSGLIB
        ld de,#ct_lap_step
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
      .if CT_MIXER
        call ct_halt_song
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
; Out: HL, ct_mode.
ct_end_pause:
        ld hl,#ct_dim
        .ifeq MODE_IN_DIM
        res 7,(hl)
        inc hl                  ; to ct_mode
        .endif
        res PAUSED,(hl)
        ret
      .else
        xor a
        ld (ct_mode),a
        ret
      .endif
    .else
; Without songs these have nothing to do.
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
        ret
    .endif

    .ifeq CT_EFFECTS
ct_play_effect:
        ld a,#255
ct_stop_effect:
ct_stop_effects:
ct_set_effect_volume:
        ret
    .endif

    .if CT_CUES
; ct_take_cue: Out: A, the last cue that the music has passed, once; else 0.   Clobbers: HL.
ct_take_cue:
        ld hl,#ct_cue
        ld a,(hl)
        or a
        ret z
        ld (hl),#0
        ret
    .endif
