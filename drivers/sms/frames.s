; The player of frames. This is the quicker player.
;
; It has one stream, with a record for each frame in which something changes. A record has its periods, then the
; noise's register, then the levels from channel 0 up, and then its wait. The code below takes them in that order, so
; it needs no loop over the kinds. A record may leave out the usual wait, if the next byte cannot be taken for more of
; the same record. Records are shared in two ways: by calls of phrases, which are earlier stretches of the stream, and
; by "words", which are common records in a table. docs/sms/format.md specifies the bytes.
;
; Registers throughout:   HL the stream's current byte;   A that byte, less what the tests so far have subtracted;   B
; the mask of withheld channels.

FRAMES_LEVELS = 0x10            ; the codes below are for the noise
FRAMES_WAITS = 0x50
FRAMES_LONG_WAIT = 0x5C
FRAMES_WORD_END = 0x5D                  ; ends a word, and its wait follows
FRAMES_END = 0x5E
FRAMES_STEREO = 0x5F
FRAMES_CUE = 0x60
FRAMES_JUMP = 0x61
FRAMES_WORDS = 0x62             ; common records, from a table
FRAMES_NEAR = 0x76                      ; calls, by how far back the phrase is
FRAMES_FAR = 0x80
FRAMES_PERIODS = 0xA0           ; from here on, a latch byte plus 0x20; plus 0x30 if the other byte follows

; This player uses lane 0's RAM. For each call, the stack has the address to return to and then the caller's count of
; records. The byte below the stack is a count of 0, which marks it as empty.
pl_stream = ct_lane_0-5
pl_stack_top = ct_lane_0-3
pl_left = ct_lane_0+WAIT+1      ; records until the phrase returns

; pl_level: if the current code is a level for \channel, play it and load the next code. The assembler keeps track, in
; pl_subtracted, of what has been subtracted from A, so one more subtraction tells whether the code is of this class.
.macro pl_level channel
    .if PL_SOUNDS_'channel
pl_level_'channel:
      .ifne FRAMES_LEVELS+(16*channel)-pl_subtracted
        sub #FRAMES_LEVELS+(16*channel)-pl_subtracted ; 7
      .endif
        pl_subtracted = FRAMES_LEVELS+(16*channel)+16
        sub #16                         ; 7     a code of this class borrows, which leaves its level padded
        jp nc,2$                        ; 10
      .if WRITES_CHIP
        add a,#0xA0+(32*channel)        ; 7     turns the padding into the latch
      .endif
        music_level channel, 1$
1$:     inc hl                          ; 6
        ld a,(hl)                       ; 7
        sub #pl_subtracted              ; 7
2$:
    .endif
.endm

; pl_keep_period: if the code in A is a period for \tone, keep that for the mixer and load the next code. This
; unrolled form replaces the loop below in builds that have a second set of effects, as those are short of time.
.macro pl_keep_period tone, ?low, ?other
    .if CT_USES_'tone
      .iflt tone-2
        cp #FRAMES_PERIODS+0x20+(32*tone) ; 7
        jr nc,other                     ; 12/7
      .endif
        inc hl                          ; 6
        sub #FRAMES_PERIODS+0x10+(32*tone) ; 7
        jr c,low                        ; 12/7  only the low bits change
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

; pl_tick: play one tick of the music.   In: B, the mask of withheld channels, if there is a mixer.
; Clobbers: AF, BC, DE, HL, IY.   T-states: 32 while it waits, the return included.
pl_tick:
        ld hl,#ct_lane_0+WAIT           ; 10
        dec (hl)                        ; 11
        ret nz                          ; 11/5
    .if WAITS_IGNORE_MODE
        ld a,(ct_mode)                  ; 13
        or a                            ; 4
        jp nz,pl_halted                 ; 10
    .endif
        ld (hl),#PL_USUAL_WAIT          ; 10
    .if CT_CALLS
        inc hl                          ; 6     to pl_left
        dec (hl)                        ; 11
        jp z,pl_return                  ; 10
    .endif
pl_go_on:
        ld hl,(pl_stream)               ; 16
; pl_read: play the record at HL, which may start with a code of any class.
pl_read:
        ld a,(hl)                       ; 7
        sub #FRAMES_LEVELS              ; 7
        cp #FRAMES_END-FRAMES_LEVELS    ; 7
        jp c,pl_tones                   ; 10    a level or a wait
        add a,#FRAMES_LEVELS            ; 7
    .if CT_USES_3
        jp c,pl_noise                   ; 10    the carry undoes the sub's borrow, so the code is the noise's
    .endif
        cp #FRAMES_PERIODS              ; 7
        jp c,pl_control                 ; 10
pl_period:
    .if WRITES_CHIP
        sub #0x20                       ; 7     now a latch byte, with bit 4 set if the high bits follow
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
3$:     rrca                            ; 4     the tone's bit of the mask into the carry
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
      .if CT_SECOND_EFFECT_SET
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
        res 4,a                         ; 8     keeps the carry, which is set if only the low bits change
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
        pl_subtracted = FRAMES_LEVELS
        pl_level 0
        pl_level 1
        pl_level 2
        pl_level 3
; pl_wait: end the record. If the code is not a wait, it starts the next record, and the usual wait stands.
pl_wait:
    .ifne FRAMES_WAITS-pl_subtracted
        sub #FRAMES_WAITS-pl_subtracted ; 7
    .endif
        cp #FRAMES_END-FRAMES_WAITS     ; 7
        jr c,1$                         ; 12/7
        ld (pl_stream),hl               ; 16
        ret                             ; 10
1$:     inc hl                          ; 6
        inc a                           ; 4     the frames, for a short wait
        cp #FRAMES_WORD_END-FRAMES_WAITS ; 7
        jr nc,3$                        ; 12/7
2$:     ld (ct_lane_0+WAIT),a           ; 13
        ld (pl_stream),hl               ; 16
        ret                             ; 10
3$:     ld a,(hl)                       ; 7
        inc hl                          ; 6
    .if PL_WORDS
        jr z,2$                         ; 12/7  Z is still from the cp, and is set for FRAMES_LONG_WAIT
        ld (ct_lane_0+WAIT),a           ; 13    FRAMES_WORD_END: pl_word has already stored the stream's place
        ret                             ; 10
    .else
        jr 2$                           ; 12
    .endif

    .if WAITS_IGNORE_MODE
pl_halted:
        inc (hl)                        ; 11    WAIT = 1, so that the next tick tests ct_mode again
        ret                             ; 10
    .endif

    .if CT_USES_3
pl_noise_code:
        ld a,(hl)                       ; 7
pl_noise:
        or #0xE0                        ; 7
      .if WRITES_CHIP
        ex de,hl                        ; 4     keeps the stream in DE, as music_noise clobbers HL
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
; pl_return: return from a phrase. If the stack is empty, the count has only wrapped round.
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

; pl_control: act on a code from FRAMES_END up to the periods: a call, a word, a jump, a cue, the stereo or the end.
pl_control:
        inc hl                          ; 6
        sub #FRAMES_NEAR                ; 7
    .if CT_CALLS
        jr c,pl_word                    ; 12/7
      .if CT_MIXER&WRITES_CHIP
        push bc                         ; 11
      .endif
        ld b,#0xFF                      ; 7     B is the distance's high byte, and A the records to play
        inc a                           ; 4
        cp #FRAMES_FAR-FRAMES_NEAR+1    ; 7
        jr c,1$                         ; 12/7
        sub #FRAMES_PERIODS-FRAMES_NEAR+1 ; 7     a far call's code gives the high byte
        ld b,a                          ; 4
        ld a,(hl)                       ; 7
        inc hl                          ; 6
; Call the phrase. One that lasts as long as what is left of the phrase around it, or longer, is only jumped to.
1$:     ld d,h                          ; 4
        ld e,l                          ; 4
        inc de                          ; 6     the address to return to
        ld c,(hl)                       ; 7
        add hl,bc                       ; 11
        push hl                         ; 11
        ld c,a                          ; 4
        ld hl,(pl_stack_top)            ; 16
        ld a,(hl)                       ; 7
        sub #1                          ; 7     on an empty stack this leaves 255, as the count to store must not be 0
        jr c,2$                         ; 12/7
        ld a,(pl_left)                  ; 13
        sub c                           ; 4     the records that the outer phrase has left after this one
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

; pl_word: play a record from the table of words.   In: A, the code less FRAMES_NEAR.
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
; pl_event: jump, set the cue or the stereo, or end the song.   In: A, the code less FRAMES_WORDS.
pl_event:
        inc a                           ; 4     now 0 for FRAMES_JUMP
    .if CT_CUES|CT_STEREO|(1-COUNTS_LOOPS)
        jr nz,3$                        ; 12/7
    .endif
    .if CT_CALLS
        ld (pl_left),a                  ; 13    0, so that every pass of the loop takes the same time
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
      .ifeq COUNTS_LOOPS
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
        ld (ct_lane_0+WAIT),hl          ; 16    WAIT = 1, and pl_left = 0
    .if CT_CALLS
        ld hl,#ct_lane_0-1              ; 10
        ld (pl_stack_top),hl            ; 16
      .if CT_BOTH_PLAYERS
        ld (hl),#0                      ; 10    the player of notes may have used the byte that marks the stack as empty
      .endif
    .endif
        ret                             ; 10
