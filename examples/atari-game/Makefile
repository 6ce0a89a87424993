# Needs dasm and cartune, built here or installed. `make` gives out/game.a26.
CARTUNE ?= $(or $(wildcard ../../build/cartune),cartune)
OUT ?= out

$(OUT)/game.a26: game.asm $(OUT)/audio/cartune.asm $(OUT)/audio/cartune.inc
	dasm $< -f3 -I$(OUT)/audio -o$@

# cartune leaves a file alone if it has not changed, so the depfile is what records the last run.
$(OUT)/audio.d: sounds.tune
	$(CARTUNE) build $< -o $(OUT)/audio/ --depfile $@
-include $(OUT)/audio.d
$(OUT)/audio/cartune.asm $(OUT)/audio/cartune.inc: $(OUT)/audio.d ;
