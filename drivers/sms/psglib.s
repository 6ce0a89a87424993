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
PSGResume = ct_resume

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
        and #HALTED|(1 << READY)
        xor #1 << READY
        ld a,#1
        ret z
        xor a
        ret

; PSGSetMusicVolumeChannelsAttenuation_f: In: HL, an attenuation in each nibble, from channel 0 up.
; Clobbers: AF, BC, DE, HL, IY.
PSGSetMusicVolumeChannelsAttenuation_f:
        lock
        ld a,h
        or l
        ld (ct_attenuated),a
        ld iy,#ct_dim_3
        ld de,#-CHANNEL_BYTES
        ld b,#4
1$:     ld a,#0x10
2$:     add hl,hl
        rla
        jr nc,2$
        ld 0(iy),a
        add iy,de
        djnz 1$
        ret

; PSGRestoreVolumes: bring the sound back with the next update.   Clobbers: F, HL, IY.
PSGRestoreVolumes:
        lock
        ret
    .else
PSGPlayLoops:
        pop_argument
PSGFrame:
PSGPlay:
PSGPlayNoRepeat:
PSGCancelLoop:
PSGSetMusicVolumeChannelsAttenuation_f:
PSGRestoreVolumes:
        ret
PSGGetStatus = ct_is_playing
    .endif

PSGSilenceChannels = ct_silence_chip

    .if CT_EFFECTS
PSGSFXStop = ct_stop_effects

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

; PSGSFXGetStatus: Out: A, 1 while an effect plays.   Clobbers: BC, HL.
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
; T-states: 43 if it has.
PSGSFXFrame:
        ld hl,#ct_updated               ; 10
        bit READY,(hl)                  ; 12
        ld (hl),#0                      ; 10
        ret nz                          ; 11/5
        ld a,(ct_mode)                  ; 13
        and #(1 << READY)|(1 << LOCKED) ; 7
        xor #1 << READY                 ; 7
        ret nz                          ; 11/5
        sit_out
        jp ct_mix_channels              ; 10
      .else
PSGSFXFrame = ct_update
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
