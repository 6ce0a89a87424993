; PSGlib's calls, for SDCC. Where PSGlib takes the address of a song's or an effect's data, these take that of
; a word: twice the effect's number, or the song's.

; Returns from a call that has one byte of its arguments on the stack.
psg_drop_argument:
        pop hl
        inc sp
        jp (hl)

PSGStop = ct_pause
PSGResume = ct_resume

    .if CT_MUSIC
PSGFrame = ct_update

PSGPlay:
        ld a,(hl)
        call ct_play
        ld hl,#2
        ld (ct_laps),hl
        ret

PSGPlayLoops:
        call PSGPlay
        ld hl,#2
        add hl,sp
        ld l,(hl)
        ld h,#1
        ld (ct_laps),hl
        jr psg_drop_argument

PSGPlayNoRepeat:
        call PSGPlay
PSGCancelLoop:
        ld hl,#0
        ld (ct_laps),hl
        ret

PSGGetStatus:
        ld a,(ct_mode)
        and #(1 << STOPPED)|(1 << PAUSED)
        sub #1
        sbc a,a
        and #1
        ret

; In: HL, an attenuation in each nibble, from channel 0 up.
PSGSetMusicVolumeChannelsAttenuation_f:
        ex de,hl
        ld hl,#ct_channel_dims
        ld b,#4
1$:     ld a,e
        and #15
        ld (hl),a
        inc hl
        ld c,#4
2$:     srl d
        rr e
        dec c
        jr nz,2$
        djnz 1$
PSGRestoreVolumes:
        jp ct_wake
    .else
PSGPlayLoops = psg_drop_argument
PSGFrame = ct_play
PSGPlay = ct_play
PSGPlayNoRepeat = ct_play
PSGCancelLoop = ct_play
PSGGetStatus = ct_is_playing
PSGSetMusicVolumeChannelsAttenuation_f = ct_play
PSGRestoreVolumes = ct_play
    .endif

PSGSilenceChannels:
        ld a,#0x9F
1$:     out (PSG),a
        add a,#0x20
        jr nc,1$
        ret

    .if CT_EFFECTS
PSGSFXPlayLoop:
        ld (ct_repeated),hl
        jr psg_replace_effect
PSGSFXPlay:
        ld de,#0
        ld (ct_repeated),de
psg_replace_effect:
        call psg_start_effect
        jp psg_drop_argument

PSGSFXFrame:
      .ifeq CT_MUSIC
        call ct_update
      .endif
        ld hl,(ct_repeated)
        ld a,h
        or l
        ret z
        push hl
        call psg_effect_status
        pop hl
        ret nz
psg_start_effect:
        ld e,(hl)
        inc hl
        ld d,(hl)
        call ct_stop_effects
        ld hl,#ct_effects
        add hl,de
        ld c,#10
        jp ct_play_listed_effect

PSGSFXStop:
        call ct_stop_effects
PSGSFXCancelLoop:
        ld hl,#0
        ld (ct_repeated),hl
        ret

PSGSFXGetStatus:
        ld hl,(ct_repeated)
        ld a,h
        or l
        call z,psg_effect_status
        ret z
        ld a,#1
        ret

; Out: A and the flags, 0 if every slot is free.
psg_effect_status:
        with_effects_bank
        ld hl,(ct_slots)
        ld a,(hl)
        ld hl,(ct_slots+3)
        or (hl)
        ld hl,(ct_slots+6)
        or (hl)
        ret

PSGSetSFXVolumeAttenuation:
        and #15
        ld (ct_effect_dim),a
        ret
    .else
PSGSFXPlay = psg_drop_argument
PSGSFXPlayLoop = psg_drop_argument
PSGSFXGetStatus:
        xor a
PSGSFXFrame:
PSGSFXStop:
PSGSFXCancelLoop:
PSGSetSFXVolumeAttenuation:
        ret
    .endif
