# Needs SDCC and cartune, built here or installed. `make` gives out/game.sms.
CARTUNE ?= $(or $(wildcard ../../build/cartune),cartune)
OUT ?= out

# -S has makebin fill in the header that a console checks.
$(OUT)/game.sms: $(OUT)/start.rel $(OUT)/game.rel $(OUT)/audio/cartune.rel
	sdcc -mz80 --no-std-crt0 --code-loc 0x100 --data-loc 0xC000 -o $(OUT)/game.ihx $^
	makebin -S $(OUT)/game.ihx $@

# cartune leaves a file alone if it has not changed, so the depfile is what records the last run.
$(OUT)/audio.d: game.tune
	$(CARTUNE) build $< -o $(OUT)/audio/ --depfile $@
-include $(OUT)/audio.d
$(OUT)/audio/cartune.s $(OUT)/audio/cartune.h: $(OUT)/audio.d ;

$(OUT)/audio/cartune.rel: $(OUT)/audio/cartune.s
	sdasz80 -o $@ $<

$(OUT)/start.rel: start.s $(OUT)/audio.d
	sdasz80 -o $@ $<

$(OUT)/game.rel: game.c console.h $(OUT)/audio/cartune.h
	sdcc -mz80 -c -I $(OUT)/audio -o $@ $<
