; The player for speed: one stream, with a record for each frame in which something changes. A record has its
; periods, then the noise's register, then the attenuations from tone 0 up, and then its wait. It may leave the
; usual wait out if the next byte cannot be taken for more of the record.

FRAMES_LEVELS = 0x10            ; the codes below are for the noise
FRAMES_WAITS = 0x50
FRAMES_LONG_WAIT = 0x5C
FRAMES_WORD_END = 0x5D
FRAMES_END = 0x5E
FRAMES_STEREO = 0x5F
FRAMES_CUE = 0x60
FRAMES_JUMP = 0x61
FRAMES_WORDS = 0x62             ; common records, from a table
FRAMES_NEAR = 0x76
FRAMES_FAR = 0x80
FRAMES_PERIODS = 0xA0           ; from here on, a latch byte plus 0x20; plus 0x30 if the other byte follows

; The stack has a return address and then a count of records for each phrase. Below it lies a 0.
pl_stream = ct_lane_0-5
pl_stack_top = ct_lane_0-3
pl_left = ct_lane_0+WAIT+1      ; records until the phrase returns

; A holds a code less pl_passed, so one subtraction tells whether it is of the next class.
.macro pl_level channel
    .if PL_SOUNDS_'channel
pl_level_'channel:
      .ifne FRAMES_LEVELS+(16*channel)-pl_passed
        sub #FRAMES_LEVELS+(16*channel)-pl_passed
      .endif
        pl_passed = FRAMES_LEVELS+(16*channel)+16
        sub #16                 ; 7
        jp nc,2$                ; 10, and 51 more to write it
        add a,#0xA0+(32*channel)
        ld (ct_levels+channel),a
        unless_withheld channel, 1$
        out (PSG),a
1$:     inc hl
        ld a,(hl)
        sub #pl_passed
2$:
    .endif
.endm

; pl_tick: play one frame of the music.   In: B, ct_withheld, if there is a mixer.   Clobbers: AF, BC, DE, HL, IY.
; T-states: 32 while it waits, the return included.
pl_tick:
        ld hl,#ct_lane_0+WAIT   ; 10
        dec (hl)                ; 11
        ret nz                  ; 11, or 5
    .if WAITS_UNASKED
        ld a,(ct_mode)          ; 13
        or a                    ; 4
        jp nz,pl_halted         ; 10
    .endif
        ld (hl),#PL_USUAL_WAIT  ; 10
    .if CT_CALLS
        inc hl                  ; 6
        dec (hl)                ; 11
        jp z,pl_return          ; 10
    .endif
pl_go_on:
        ld hl,(pl_stream)       ; 16
pl_read:
        ld a,(hl)               ; 7
        sub #FRAMES_LEVELS      ; 7
        cp #FRAMES_END-FRAMES_LEVELS
        jp c,pl_tones           ; 17
        add a,#FRAMES_LEVELS
        jp c,pl_noise
        cp #FRAMES_PERIODS
        jp c,pl_control
pl_period:
        sub #0x20
    .if CT_MIXER
        ld c,a
        ex de,hl
        ld hl,#ct_periods
        bit 5,c
        jr z,1$
        ld hl,#ct_periods+2
1$:     bit 6,c
        jr z,2$
        ld hl,#ct_periods+4
2$:     and #15
        ld (hl),a
        bit 4,c
        jr z,3$
        inc de
        inc hl
        ld a,(de)
        ld (hl),a
3$:     ex de,hl
        ld a,b
        or a
        jr z,8$
        bit 5,c
        jr z,6$
        rrca
6$:     bit 6,c
        jr z,7$
        rrca
        rrca
7$:     rrca
        jr c,5$
8$:     ld a,c
    .endif
        bit 4,a
        jr z,4$
        and #0xEF
        out (PSG),a
    .ifeq CT_MIXER
        inc hl
    .endif
        ld a,(hl)
4$:     out (PSG),a
5$:     inc hl
        ld a,(hl)
        cp #FRAMES_PERIODS
        jp nc,pl_period
        sub #FRAMES_LEVELS
        jr c,pl_noise_code
pl_tones:
        pl_passed = FRAMES_LEVELS
        pl_level 0
        pl_level 1
        pl_level 2
        pl_level 3
pl_wait:
    .ifne FRAMES_WAITS-pl_passed
        sub #FRAMES_WAITS-pl_passed
    .endif
        cp #FRAMES_END-FRAMES_WAITS
        jr c,1$                 ; 14
        ld (pl_stream),hl       ; 16
        ret                     ; 10
1$:     inc hl
        inc a
        cp #FRAMES_WORD_END-FRAMES_WAITS
        jr nc,3$
2$:     ld (ct_lane_0+WAIT),a
        ld (pl_stream),hl
        ret
3$:     ld a,(hl)
        inc hl
        jr z,2$
        ld (ct_lane_0+WAIT),a
        ret

    .if WAITS_UNASKED
pl_halted:
        inc (hl)
        ret
    .endif

pl_noise_code:
        ld a,(hl)
pl_noise:
    .if CT_NOISE
        or #0xE0
        ex de,hl
        music_noise 1$
1$:     ex de,hl
        inc hl
        ld a,(hl)
        sub #FRAMES_LEVELS
        jp pl_tones
    .endif

    .if CT_CALLS
; Outside any phrase, the count has only wrapped round.
pl_return:
        ld hl,(pl_stack_top)
        ld a,(hl)
        or a
        jp z,pl_go_on
        ld (pl_left),a
        dec hl
        ld d,(hl)
        dec hl
        ld e,(hl)
        dec hl
        ld (pl_stack_top),hl
        ex de,hl
        jp pl_read
    .endif

pl_control:
        inc hl
        sub #FRAMES_NEAR
        jr c,pl_word
    .if CT_CALLS
        ld b,#0xFF
        inc a
        cp #FRAMES_FAR-FRAMES_NEAR+1
        jr c,1$
        sub #FRAMES_PERIODS-FRAMES_NEAR+1
        ld b,a
        ld a,(hl)
        inc hl
; The phrase ends after A records. One that outlasts the phrase around it is a jump.
1$:     ld d,h
        ld e,l
        inc de
        ld c,(hl)
        add hl,bc
        push hl
        ld c,a
        ld hl,(pl_stack_top)
        ld a,(hl)
        sub #1
        jr c,2$
        ld a,(pl_left)
        sub c
        jr z,3$
        jr c,3$
2$:     inc hl
        ld (hl),e
        inc hl
        ld (hl),d
        inc hl
        ld (hl),a
        ld (pl_stack_top),hl
        ld a,c
        ld (pl_left),a
3$:     pop hl
      .if CT_MIXER
        ld bc,(ct_withheld-1)
      .endif
        jp pl_read
    .endif

pl_word:
        add a,#FRAMES_NEAR-FRAMES_WORDS
    .if PL_WORDS
        jr nc,pl_event
        ld (pl_stream),hl
        add a,a
        ld e,a
        ld d,#0
        ld hl,#pl_words
        add hl,de
        ld a,(hl)
        inc hl
        ld h,(hl)
        ld l,a
        jp pl_read
    .endif
pl_event:
        inc a
        jr nz,3$
        ld (pl_left),a          ; 0, so that every pass takes the same time
        ld e,(hl)
        inc hl
        ld d,(hl)
        add hl,de
        jp pl_read
3$:
    .if CT_CUES
        cp #FRAMES_CUE-FRAMES_JUMP
        jr nz,1$
        ld a,(hl)
        ld (ct_cue),a
        inc hl
        jp pl_read
1$:
    .endif
    .if CT_STEREO
        cp #FRAMES_STEREO-FRAMES_JUMP
        jp nz,ct_stop
        ld a,(hl)
        inc hl
      .if CT_MIXER
        ld (ct_music_stereo),a
      .endif
        unless_withheld STEREO, 2$
        out (STEREO_PORT),a
2$:     jp pl_read
    .else
        jp ct_stop
    .endif

; pl_start: make a part the next to play.   In: HL, its stream, or in a bank the address of that.
; Clobbers: AF, HL.
pl_start:
    .if CT_BANKS
        ld a,(hl)
        inc hl
        ld h,(hl)
        ld l,a
    .endif
        ld (pl_stream),hl
    .if CT_BANKS
        ld hl,#pl_tick
        ld (ct_player),hl
    .endif
        ld hl,#1
        ld (ct_lane_0+WAIT),hl
    .if CT_CALLS
        ld hl,#ct_lane_0-1
        ld (pl_stack_top),hl
    .endif
        ret
