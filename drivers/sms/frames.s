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
        sub #FRAMES_LEVELS+(16*channel)-pl_passed ; 7
      .endif
        pl_passed = FRAMES_LEVELS+(16*channel)+16
        sub #16                         ; 7
        jp nc,2$                        ; 10
      .if WRITES_CHIP
        add a,#0xA0+(32*channel)        ; 7
      .endif
        music_level channel, 1$
1$:     inc hl                          ; 6
        ld a,(hl)                       ; 7
        sub #pl_passed                  ; 7
2$:
    .endif
.endm

; Keeps the period of \tone, if the code in A is for that, and goes on with the next. A build that has taken a second
; set of effects to gain time has this in place of the loop.
.macro pl_keep_period tone, ?low, ?other
    .if CT_USES_'tone
      .iflt tone-2
        cp #FRAMES_PERIODS+0x20+(32*tone) ; 7
        jr nc,other                     ; 12/7
      .endif
        inc hl                          ; 6
        sub #FRAMES_PERIODS+0x10+(32*tone) ; 7
        jr c,low                        ; 12/7
        ld e,a                          ; 4
        ld a,(hl)                       ; 7
        inc hl                          ; 6
        ld (ct_period_'tone+1),a        ; 13
        ld a,e                          ; 4
low:    and #15                         ; 7
        ld (ct_period_'tone),a          ; 13
        ld a,(hl)                       ; 7
      .iflt tone-2
        cp #FRAMES_PERIODS              ; 7
        jr c,pl_periods_kept            ; 12/7
      .endif
other:
    .endif
.endm

; pl_tick: play one frame of the music.   In: B, the channels to leave alone, if there is a mixer.
; Clobbers: AF, BC, DE, HL, IY.
; T-states: 32 while it waits, the return included.
pl_tick:
        ld hl,#ct_lane_0+WAIT           ; 10
        dec (hl)                        ; 11
        ret nz                          ; 11/5
    .if WAITS_UNASKED
        ld a,(ct_mode)                  ; 13
        or a                            ; 4
        jp nz,pl_halted                 ; 10
    .endif
        ld (hl),#PL_USUAL_WAIT          ; 10
    .if CT_CALLS
        inc hl                          ; 6
        dec (hl)                        ; 11
        jp z,pl_return                  ; 10
    .endif
pl_go_on:
        ld hl,(pl_stream)               ; 16
pl_read:
        ld a,(hl)                       ; 7
        sub #FRAMES_LEVELS              ; 7
        cp #FRAMES_END-FRAMES_LEVELS    ; 7
        jp c,pl_tones                   ; 10
        add a,#FRAMES_LEVELS            ; 7
    .if CT_USES_3
        jp c,pl_noise                   ; 10
    .endif
        cp #FRAMES_PERIODS              ; 7
        jp c,pl_control                 ; 10
pl_period:
    .if WRITES_CHIP
        sub #0x20                       ; 7
      .if CT_MIXER
        ld c,a                          ; 4
        ld de,#ct_period_2              ; 10
        bit 6,c                         ; 8
        jr nz,1$                        ; 12/7
        ld de,#ct_period_1              ; 10
        bit 5,c                         ; 8
        jr nz,1$                        ; 12/7
        ld de,#ct_period_0              ; 10
1$:     and #15                         ; 7
        ld (de),a                       ; 7
        bit 4,c                         ; 8
        jr z,2$                         ; 12/7
        inc hl                          ; 6
        inc de                          ; 6
        ld a,(hl)                       ; 7
        ld (de),a                       ; 7
2$:     ld a,b                          ; 4
        .if PSGLIB_EFFECTS
        bit 6,c                         ; 8     tones 0 and 1 are only withheld together
        jr nz,3$                        ; 12/7
        rrca                            ; 4
        rrca                            ; 4
        .endif
3$:     rrca                            ; 4
        jr c,5$                         ; 12/7
        ld a,c                          ; 4
      .endif
        bit 4,a                         ; 8
        jr z,4$                         ; 12/7
        and #0xEF                       ; 7
        out (PSG),a                     ; 11
      .ifeq CT_MIXER
        inc hl                          ; 6
      .endif
        ld a,(hl)                       ; 7
4$:     out (PSG),a                     ; 11
5$:     inc hl                          ; 6
        ld a,(hl)                       ; 7
        cp #FRAMES_PERIODS              ; 7
        jp nc,pl_period                 ; 10
    .else
      .if CT_TWIN_EFFECTS
        pl_keep_period 0
        pl_keep_period 1
        pl_keep_period 2
pl_periods_kept:
      .else
        ld de,#ct_period_0              ; 10
        cp #FRAMES_PERIODS+0x20         ; 7
        jr c,1$                         ; 12/7
        ld de,#ct_period_1              ; 10
        cp #FRAMES_PERIODS+0x40         ; 7
        jr c,1$                         ; 12/7
        ld de,#ct_period_2              ; 10
1$:     inc hl                          ; 6
        and #0x1F                       ; 7
        cp #0x10                        ; 7
        res 4,a                         ; 8
        ld (de),a                       ; 7
        jr c,2$                         ; 12/7
        inc de                          ; 6
        ldi                             ; 16
2$:     ld a,(hl)                       ; 7
        cp #FRAMES_PERIODS              ; 7
        jp nc,pl_period                 ; 10
      .endif
    .endif
        sub #FRAMES_LEVELS              ; 7
    .if CT_USES_3
        jr c,pl_noise_code              ; 12/7
    .endif
pl_tones:
        pl_passed = FRAMES_LEVELS
        pl_level 0
        pl_level 1
        pl_level 2
        pl_level 3
pl_wait:
    .ifne FRAMES_WAITS-pl_passed
        sub #FRAMES_WAITS-pl_passed     ; 7
    .endif
        cp #FRAMES_END-FRAMES_WAITS     ; 7
        jr c,1$                         ; 12/7
        ld (pl_stream),hl               ; 16
        ret                             ; 10
1$:     inc hl                          ; 6
        inc a                           ; 4
        cp #FRAMES_WORD_END-FRAMES_WAITS ; 7
        jr nc,3$                        ; 12/7
2$:     ld (ct_lane_0+WAIT),a           ; 13
        ld (pl_stream),hl               ; 16
        ret                             ; 10
3$:     ld a,(hl)                       ; 7
        inc hl                          ; 6
    .if PL_WORDS
        jr z,2$                         ; 12/7
        ld (ct_lane_0+WAIT),a           ; 13
        ret                             ; 10
    .else
        jr 2$                           ; 12
    .endif

    .if WAITS_UNASKED
pl_halted:
        inc (hl)                        ; 11
        ret                             ; 10
    .endif

    .if CT_USES_3
pl_noise_code:
        ld a,(hl)                       ; 7
pl_noise:
        or #0xE0                        ; 7
      .if WRITES_CHIP
        ex de,hl                        ; 4
      .endif
        music_noise 1$
      .if WRITES_CHIP
1$:     ex de,hl                        ; 4
      .endif
        inc hl                          ; 6
        ld a,(hl)                       ; 7
        sub #FRAMES_LEVELS              ; 7
        jp pl_tones                     ; 10
    .endif

    .if CT_CALLS
; Outside any phrase, the count has only wrapped round.
pl_return:
        ld hl,(pl_stack_top)            ; 16
        ld a,(hl)                       ; 7
        or a                            ; 4
        jp z,pl_go_on                   ; 10
        ld (pl_left),a                  ; 13
        dec hl                          ; 6
        ld d,(hl)                       ; 7
        dec hl                          ; 6
        ld e,(hl)                       ; 7
        dec hl                          ; 6
        ld (pl_stack_top),hl            ; 16
        ex de,hl                        ; 4
        jp pl_read                      ; 10
    .endif

pl_control:
        inc hl                          ; 6
        sub #FRAMES_NEAR                ; 7
    .if CT_CALLS
        jr c,pl_word                    ; 12/7
      .if CT_MIXER&WRITES_CHIP
        push bc                         ; 11
      .endif
        ld b,#0xFF                      ; 7
        inc a                           ; 4
        cp #FRAMES_FAR-FRAMES_NEAR+1    ; 7
        jr c,1$                         ; 12/7
        sub #FRAMES_PERIODS-FRAMES_NEAR+1 ; 7
        ld b,a                          ; 4
        ld a,(hl)                       ; 7
        inc hl                          ; 6
; The phrase ends after A records. One that outlasts the phrase around it is a jump.
1$:     ld d,h                          ; 4
        ld e,l                          ; 4
        inc de                          ; 6
        ld c,(hl)                       ; 7
        add hl,bc                       ; 11
        push hl                         ; 11
        ld c,a                          ; 4
        ld hl,(pl_stack_top)            ; 16
        ld a,(hl)                       ; 7
        sub #1                          ; 7
        jr c,2$                         ; 12/7
        ld a,(pl_left)                  ; 13
        sub c                           ; 4
        jr z,3$                         ; 12/7
        jr c,3$                         ; 12/7
2$:     inc hl                          ; 6
        ld (hl),e                       ; 7
        inc hl                          ; 6
        ld (hl),d                       ; 7
        inc hl                          ; 6
        ld (hl),a                       ; 7
        ld (pl_stack_top),hl            ; 16
        ld a,c                          ; 4
        ld (pl_left),a                  ; 13
3$:     pop hl                          ; 10
      .if CT_MIXER&WRITES_CHIP
        pop bc                          ; 10
      .endif
        jp pl_read                      ; 10
    .endif

pl_word:
        add a,#FRAMES_NEAR-FRAMES_WORDS ; 7
    .if PL_WORDS
        jr nc,pl_event                  ; 12/7
        ld (pl_stream),hl               ; 16
        add a,a                         ; 4
        ld e,a                          ; 4
        ld d,#0                         ; 7
        ld hl,#pl_words                 ; 10
        add hl,de                       ; 11
        ld a,(hl)                       ; 7
        inc hl                          ; 6
        ld h,(hl)                       ; 7
        ld l,a                          ; 4
        jp pl_read                      ; 10
    .endif
pl_event:
        inc a                           ; 4
    .if CT_CUES|CT_STEREO|(1-COUNTS_LAPS)
        jr nz,3$                        ; 12/7
    .endif
    .if CT_CALLS
        ld (pl_left),a                  ; 13
    .endif
        ld e,(hl)                       ; 7
        inc hl                          ; 6
        ld d,(hl)                       ; 7
        add hl,de                       ; 11
        jp pl_read                      ; 10
3$:
    .if CT_CUES
        cp #FRAMES_CUE-FRAMES_JUMP      ; 7
        jr nz,1$                        ; 12/7
        ld a,(hl)                       ; 7
        ld (ct_cue),a                   ; 13
        inc hl                          ; 6
        jp pl_read                      ; 10
1$:
    .endif
    .if CT_STEREO
        cp #FRAMES_STEREO-FRAMES_JUMP   ; 7
        jp nz,ct_end_song               ; 10
        ld a,(hl)                       ; 7
        inc hl                          ; 6
        music_stereo 2$
2$:     jp pl_read                      ; 10
    .else
      .ifeq COUNTS_LAPS
        jp ct_end_song                  ; 10
      .endif
    .endif

; pl_start: make a part the next to play.   In: HL, its stream, or with several players the address of that.
; Clobbers: AF, HL.
pl_start:
    .if CT_PLAYERS
        ld a,(hl)                       ; 7
        inc hl                          ; 6
        ld h,(hl)                       ; 7
        ld l,a                          ; 4
    .endif
        ld (pl_stream),hl               ; 16
    .if CT_PLAYERS
        ld hl,#pl_tick                  ; 10
        ld (ct_player),hl               ; 16
    .endif
        ld hl,#1                        ; 10
        ld (ct_lane_0+WAIT),hl          ; 16
    .if CT_CALLS
        ld hl,#ct_lane_0-1              ; 10
        ld (pl_stack_top),hl            ; 16
      .if CT_BOTH_PLAYERS
        ld (hl),#0                      ; 10    the player of notes has its own use for this
      .endif
    .endif
        ret                             ; 10
