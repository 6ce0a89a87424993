# Needs cc65 and cartune, built here or installed. `make` gives out/game.nes.
CARTUNE ?= $(or $(wildcard ../../build/cartune),cartune)
OUT ?= out

$(OUT)/game.nes: game.cfg $(OUT)/start.o $(OUT)/game.o $(OUT)/audio/cartune.o
	ld65 -o $@ -C $^ none.lib

# cartune leaves a file alone if it has not changed, so the depfile is what records the last run.
$(OUT)/audio.d: game.tune
	$(CARTUNE) build $< -o $(OUT)/audio/ --depfile $@
-include $(OUT)/audio.d
$(OUT)/audio/cartune.s $(OUT)/audio/cartune.h $(OUT)/audio/cartune.inc: $(OUT)/audio.d ;

$(OUT)/audio/cartune.o: $(OUT)/audio/cartune.s
	ca65 -o $@ $<

$(OUT)/start.o: start.s $(OUT)/audio/cartune.inc
	ca65 -I $(OUT)/audio -o $@ $<

$(OUT)/game.o: game.c console.h $(OUT)/audio/cartune.h
	cc65 -O -I $(OUT)/audio -o $(OUT)/game.s $<
	ca65 -o $@ $(OUT)/game.s
