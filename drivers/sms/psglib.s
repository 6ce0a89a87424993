; PSGlib's calls, for SDCC. Where PSGlib takes the address of a song's or an effect's data, these take that of its
; entry in ct_songs or ct_effects. PSGlib has no call to make first, so ct_lock prepares RAM that is still clear.

; Takes a call's one byte of stacked arguments into A.   Clobbers: F, DE.
.macro pop_argument
        pop de
        dec sp
        pop af
        push de
.endm

PSGStop = ct_pause

    .if CT_MUSIC
PSGFrame = ct_update

; PSGPlay, PSGPlayNoRepeat, PSGPlayLoops: start a song.   In: HL, the song; for the last, the laps on the stack.
; Clobbers: AF, BC, DE, HL, IY.
PSGPlay:
        ld de,#0x100
        jr ct_play_laps
PSGPlayNoRepeat:
        xor a
        jr ct_play_counted
PSGPlayLoops:
        pop_argument
ct_play_counted:
        ld d,a
        ld e,#1
; In: D, the laps; E, what each takes from them.
ct_play_laps:
        lock
        push de
        call ct_start_song
        pop hl
        ld (ct_lap_step),hl     ; and ct_laps
        ret

; PSGCancelLoop: let the song end where it would loop.   Clobbers: AF.
PSGCancelLoop:
        xor a
        ld (ct_laps),a
        ret

      .if COUNTS_LAPS
; ct_end_lap: the low countdown to the song's loop has run out. Goes on with the tick, or ends the song.
; In: HL, ct_lap_wait; B, the channels to leave alone.
ct_end_lap:
        inc hl                          ; 6
        dec (hl)                        ; 11
        jr nz,1$                        ; 12/7
        ld hl,(ct_lap_ticks)            ; 16
        ld (ct_lap_wait),hl             ; 16
        count_lap ct_end_song
1$:     jp ct_in_lap                    ; 10
      .endif

; PSGGetStatus: Out: A, 1 if a song is playing and not paused.
PSGGetStatus:
        ld a,(ct_mode)
        and #HALTED
        jp z,ct_is_playing
        xor a
        ret

; ct_attenuate: In: HL, an attenuation in each nibble, from channel 0 up.   Clobbers: AF, BC, DE, HL, IY.
ct_attenuate:
        lock
        ex de,hl
        ld hl,#ct_attenuated
        ld a,d
        or e
        ld (hl),a
        dec hl                  ; to ct_dim_3
        ld bc,#-CHANNEL_BYTES
        call 1$
        ld d,e
1$:     ld (hl),d               ; the high nibble stays, and the low one goes to the channel below
        xor a
        rrd
        add hl,bc
        ld (hl),a
        add hl,bc
        ret

; PSGSetMusicVolumeChannelsAttenuation_f: In: HL, as above.   Clobbers: AF, BC, DE, HL, IY.
PSGSetMusicVolumeChannelsAttenuation_f:
        call ct_attenuate
        jr PSGRestoreVolumes

; PSGResume: go on in the middle of the held notes.   Clobbers: AF, BC, DE, HL, IY.
PSGResume:
        call ct_resume
; PSGRestoreVolumes: write the music's channels anew. The mixer would move an effect on by a frame, so while one
; plays that is left to the next frame.   Clobbers: AF, BC, DE, HL, IY.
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
        ld c,#0
        jr ct_play_reserving
PSGSFXPlayLoop:
        ld c,#1
ct_play_reserving:
        pop_argument
        lock
      .if CT_SHORTCUT
        push af
      .endif
        push af
        push hl
        ld a,c
        ld (ct_effect_laps),a
        call ct_free_slots
        pop hl
        pop af
        or #0x80
        ld c,#10
      .if CT_SHORTCUT
        call ct_start_effect
        pop af
        ret nz
        jp ct_sleep_unless_reserved     ; nothing else has changed, so the mixer can sleep on
      .else
        jp ct_start_effect
      .endif

; PSGSetSFXVolumeAttenuation: In: A, 0 to 15.   Clobbers: AF, HL, IY.
PSGSetSFXVolumeAttenuation:
        and #15
        lock
        ld (ct_effect_dim),a
        ret

; PSGSFXCancelLoop: let the effect end where it would loop.   Clobbers: AF.
PSGSFXCancelLoop:
        xor a
        ld (ct_effect_laps),a
        ret

; PSGSFXGetStatus: Out: A and the flags, 1 while an effect plays and else 0.   Clobbers: BC, HL.
PSGSFXGetStatus:
        ld hl,(ct_mode)         ; and ct_reserved
        ld a,l
        or a
        ret z                   ; before the first call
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
        sla (hl)                        ; 15    READY becomes the sign
        ret m                           ; 11/5
        srl (hl)                        ; 15    SILENCED stays
        ld a,(ct_mode)                  ; 13
        and #(1 << READY)|(1 << LOCKED) ; 7
        xor #1 << READY                 ; 7
        ret nz                          ; 11/5
        sit_out
; ct_remix: ct_mix_channels, but with the music as silent as in a pause if PSGSilenceChannels has left it so.
ct_remix:
        ld a,(ct_updated)               ; 13
        rrca                            ; 4
        and #0x80                       ; 7
        ld hl,#ct_dim                   ; 10
        ld b,(hl)                       ; 7
        push bc                         ; 11
        or b                            ; 4
        ld (hl),a                       ; 7
        call ct_mix_channels            ; 17
        pop af                          ; 10
        ld (ct_dim),a                   ; 13
        ret                             ; 10
      .else
PSGSFXFrame = ct_update

; PSGSFXStop: end the effects, and silence them at once.   Clobbers: AF, BC, DE, HL, IY.
PSGSFXStop:
        call ct_stop_effects
        jp ct_silence_chip
      .endif
    .else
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
