; The music's tempo, which the game sets.
;
; ct_tempo is the ticks to play in each frame, in 64ths. Each frame adds it to ct_phase, whose two top bits then hold
; the whole ticks for the next frame. Working a frame ahead lets every song start with its first tick alone, so that
; at double speed the ticks that are heard are the even ones, where notes usually begin.
;
; For 60 Hz data on a 50 Hz console, ct_tempo also makes up for the longer frames, so a frame may have three ticks.
; Such a build gives both variables a low byte, for the finer fraction.

TEMPO_LEAST = 32
TEMPO_MOST = 128
TEMPO_50_HZ = 53                ; the 256ths that a 50 Hz console adds; it must fit within ct_other_region's mask

; early_tick: play a tick that is not the frame's last, and return if it has ended the song.
; In and out: B, the mask of withheld channels.   Clobbers: AF, C, DE, HL, IY.
.macro early_tick
        call_keeping_mask ct_music_frame
    .if YIELDS_NOISE
        ld a,(ct_reserved)              ; 13    the tick may have given the noise up
        or b                            ; 4
        ld b,a                          ; 4
    .endif
        ld a,(ct_mode)                  ; 13
        and #1 << STOPPED               ; 7
        ret nz                          ; 11/5
.endm

; play_early_ticks: move the phase on, and play all but the last of this frame's ticks. Goes on into ct_music_frame
; for that one, or returns if there is none.   In and out: B, the mask of withheld channels.
; Clobbers: AF, C, DE, HL, IY.   T-states in a frame of one tick: 62, or 108 with CATCHES_UP.
.macro play_early_ticks
    .if CATCHES_UP
        ld hl,(ct_phase_low)            ; 16
        ld c,h                          ; 4
        res 7,h                         ; 8
        res 6,h                         ; 8
        ld de,(ct_tempo_low)            ; 20
        add hl,de                       ; 11
        ld (ct_phase_low),hl            ; 16
        sla c                           ; 8     the carry stands for two ticks, and the sign for one
        jr c,1$                         ; 12/7
        jp m,ct_music_frame             ; 10
        ret                             ; 10
1$:     jp p,2$                         ; 10
        early_tick
2$:
    .else
        ld hl,(ct_phase)                ; 16    H is ct_tempo
        ld a,l                          ; 4
        and #TEMPO_NORMAL-1             ; 7
        add a,h                         ; 4
        ld (ct_phase),a                 ; 13
        sla l                           ; 8     the carry stands for two ticks, and the sign for one; never both
        jp m,ct_music_frame             ; 10
        ret nc                          ; 11/5
    .endif
        early_tick
.endm

; ct_set_tempo: set the music's speed. Only one store changes it, so an update may come at any point.
; In: A, in 64ths of the song's own; it is clamped to half and double.   Clobbers: AF, DE, HL, IY.
ct_set_tempo:
    .if CT_PSGLIB|(SLEEPS&(1-WRITES_CHIP))
        lock                            ; this runs ct_init if nothing has yet, and wakes the mixer
    .endif
        cp #TEMPO_LEAST
        jr nc,1$
        ld a,#TEMPO_LEAST
1$:     cp #TEMPO_MOST
        jr c,ct_store_tempo
        ld a,#TEMPO_MOST
; ct_store_tempo: set ct_tempo for this console.   In: A, the tempo, within its range.   Clobbers: AF, DE, HL.
ct_store_tempo:
    .if CATCHES_UP
        ld h,a                          ; HL is the tempo times 256, to which the loop adds it times TEMPO_50_HZ
        ld l,#0
        ld d,l
        ld e,a
        ld a,(ct_other_region)
        and #TEMPO_50_HZ
1$:     srl a
        jr nc,2$
        add hl,de
2$:     sla e
        rl d
        or a
        jr nz,1$
        ld (ct_tempo_low),hl
    .else
        ld (ct_tempo),a
    .endif
        ret
