; PSGlib's calls, for games in C with SDCC.
;
; Where PSGlib takes the address of a song's or an effect's data, these take the address of its entry in ct_songs or
; ct_effects. PSGlib has no call that must come first, so ct_lock runs ct_init if it finds the driver's RAM still
; clear.

; pop_argument: take a call's one byte of arguments off the stack, from under its return address.
; Out: A.   Clobbers: F, DE.
.macro pop_argument
        pop de
        dec sp                          ; so that the pop takes only one new byte
        pop af
        push de
.endm

PSGStop = ct_pause

    .if CT_MUSIC
PSGFrame = ct_update

; PSGPlay, PSGPlayNoRepeat, PSGPlayLoops: start a song that loops for ever, never, or a number of times.
; In: HL, the song; for PSGPlayLoops, that number on the stack.   Clobbers: AF, BC, DE, HL, IY.
PSGPlay:
        ld de,#0x100                    ; one loop left, from which nothing is ever taken
        jr ct_play_loops
PSGPlayNoRepeat:
        xor a
        jr ct_play_counted
PSGPlayLoops:
        pop_argument
ct_play_counted:
        ld d,a
        ld e,#1
; ct_play_loops: start a song.   In: HL, the song; D, its loops; E, what each loop takes from D.
ct_play_loops:
        lock
        push de
        call ct_start_song
        pop hl
        ld (ct_loop_step),hl    ; H goes to ct_loops_left
        ret

; PSGCancelLoop: let the song end where it would loop.   Clobbers: AF.
PSGCancelLoop:
        xor a
        ld (ct_loops_left),a
        ret

      .if COUNTS_LOOPS
; ct_check_loop: the low byte of ct_loop_wait has run out. If the high byte does too, the song has come to its loop,
; and ends unless it has loops left. Otherwise the tick goes on.
; In: HL, ct_loop_wait; B, the mask of withheld channels.   Clobbers: AF, DE, HL.
ct_check_loop:
        inc hl                          ; 6
        dec (hl)                        ; 11
        jr nz,1$                        ; 12/7
        ld hl,(ct_loop_ticks)           ; 16
        ld (ct_loop_wait),hl            ; 16
        count_loop ct_end_song
1$:     jp ct_loop_checked              ; 10
      .endif

; PSGGetStatus: tell whether a song is playing and not paused.   Out: A, 1 or 0.   Clobbers: F.
PSGGetStatus:
        ld a,(ct_mode)
        and #HALTED
        jp z,ct_is_playing
        xor a
        ret

; ct_attenuate: set the music's attenuation for each channel.
; In: HL, one in each nibble, from channel 0 in the lowest.   Clobbers: AF, BC, DE, HL, IY.
ct_attenuate:
        lock
        ex de,hl
        ld hl,#ct_attenuated
        ld a,d
        or e
        ld (hl),a
        dec hl                  ; to ct_attenuation_3
        ld bc,#-CHANNEL_BYTES
        call 1$                         ; channels 3 and 2 from D; then falls into the same code for 1 and 0
        ld d,e
1$:     ld (hl),d               ; rrd leaves the high nibble here, and A takes the low one to the channel below
        xor a
        rrd
        add hl,bc
        ld (hl),a
        add hl,bc
        ret

; PSGSetMusicVolumeChannelsAttenuation_f: ct_attenuate, and write the music's channels again.
; In: HL, as for ct_attenuate.   Clobbers: AF, BC, DE, HL, IY.
PSGSetMusicVolumeChannelsAttenuation_f:
        call ct_attenuate
        jr PSGRestoreVolumes

; PSGResume: go on in the middle of the held notes.   Clobbers: AF, BC, DE, HL, IY.
PSGResume:
        call ct_resume
; PSGRestoreVolumes: write the music's channels again. Running the mixer would move an effect on by a frame, so while
; one is playing this is left to the next frame.   Clobbers: AF, BC, DE, HL, IY.
PSGRestoreVolumes:
      .if CT_EFFECTS
        ld hl,#ct_updated
        res SILENCED,(hl)
      .endif
ct_rewrite_music:
        lock
      .if CT_EFFECTS
        call PSGSFXGetStatus
        ret nz
        jr ct_remix
      .else
        jp ct_mix_channels
      .endif

      .if CT_EFFECTS
; PSGSFXStop: end the effects, and give their channels back at once.   Clobbers: AF, BC, DE, HL, IY.
PSGSFXStop:
        call ct_stop_effects
        jr ct_rewrite_music
      .endif
    .else
; Without songs, these calls have nothing to do.
PSGPlayLoops:
        pop_argument
PSGFrame:
PSGPlay:
PSGPlayNoRepeat:
PSGCancelLoop:
PSGSetMusicVolumeChannelsAttenuation_f:
PSGResume:
PSGRestoreVolumes:
        ret
PSGGetStatus = ct_is_playing
    .endif

; PSGSilenceChannels: silence the chip. PSGSFXFrame then leaves the music silent, until PSGFrame is called again.
; Clobbers: AF, B.
PSGSilenceChannels:
    .if CT_MUSIC&CT_EFFECTS
        ld a,#1 << SILENCED
        ld (ct_updated),a
    .endif
        jp ct_silence_chip

    .if CT_EFFECTS
; PSGSFXPlay, PSGSFXPlayLoop: start an effect in place of all others, on the channels that it is written for.
; In: HL, the effect; on the stack, the mask of the channels that the music must leave.
; Clobbers: AF, BC, DE, HL, IY.
PSGSFXPlay:
        ld c,#0                         ; C tells whether it loops
        jr ct_play_reserving
PSGSFXPlayLoop:
        ld c,#1
ct_play_reserving:
        pop_argument
        lock
      .if CT_SHORTCUT
        push af                         ; the flags: Z if the mixer was asleep
      .endif
        push af
        push hl
        ld a,c
        ld (ct_effect_is_looped),a
        call ct_free_slots
        pop hl
        pop af
        or #0x80
        ld c,#10                        ; the usual priority
      .if CT_SHORTCUT
        call ct_start_effect
        pop af
        ret nz
        jp ct_sleep_unless_reserved     ; nothing else has changed, so the mixer may go back to sleep
      .else
        jp ct_start_effect
      .endif

; PSGSetSFXVolumeAttenuation: set the effects' attenuation.   In: A, 0 to 15.   Clobbers: AF, HL, IY.
PSGSetSFXVolumeAttenuation:
        and #15
        lock
        ld (ct_effect_attenuation),a
        ret

; PSGSFXCancelLoop: let the effect end where it would loop.   Clobbers: AF.
PSGSFXCancelLoop:
        xor a
        ld (ct_effect_is_looped),a
        ret

; PSGSFXGetStatus: tell whether an effect is playing.   Out: A, 1 or 0, with Z set from it.   Clobbers: BC, HL.
PSGSFXGetStatus:
        ld hl,(ct_mode)         ; H is ct_reserved
        ld a,l
        or a
        ret z                   ; ct_init has not run yet
        ld a,h
        or a
        call z,ct_has_effects
        ret z
        ld a,#1
        ret

      .if CT_MUSIC
; PSGSFXFrame: play the effects, unless PSGFrame has done so since the last call.   Clobbers: AF, BC, DE, HL, IY.
; T-states: 36 if it has.
PSGSFXFrame:
        ld hl,#ct_updated               ; 10
        sla (hl)                        ; 15    clears READY by moving it to the sign, where it is tested
        ret m                           ; 11/5
        srl (hl)                        ; 15    puts SILENCED back
        ld a,(ct_mode)                  ; 13
        and #(1 << READY)|(1 << LOCKED) ; 7
        xor #1 << READY                 ; 7
        ret nz                          ; 11/5
        skip_spare_frame
; ct_remix: run ct_mix_channels. If PSGSilenceChannels has silenced the music, keep it silent, as in a pause.
; Clobbers: AF, BC, DE, HL, IY.
ct_remix:
        ld a,(ct_updated)               ; 13
        rrca                            ; 4     moves SILENCED to bit 7, the bit of a pause
        and #0x80                       ; 7
        ld hl,#ct_attenuation           ; 10
        ld b,(hl)                       ; 7
        push bc                         ; 11
        or b                            ; 4
        ld (hl),a                       ; 7
        call ct_mix_channels            ; 17
        pop af                          ; 10
        ld (ct_attenuation),a           ; 13
        ret                             ; 10
      .else
PSGSFXFrame = ct_update

; PSGSFXStop: end the effects, and silence them at once.   Clobbers: AF, BC, DE, HL, IY.
PSGSFXStop:
        call ct_stop_effects
        jp ct_silence_chip
      .endif
    .else
; Without effects, these calls have nothing to do.
PSGSFXPlay:
PSGSFXPlayLoop:
        pop_argument
PSGSFXGetStatus:
        xor a
PSGSFXFrame:
PSGSFXStop:
PSGSFXCancelLoop:
PSGSetSFXVolumeAttenuation:
        ret
    .endif
