# Needs GNU binutils for the 68000, and cartune, built here or installed. `make` gives out/game.gen.
CARTUNE ?= $(or $(wildcard ../../build/cartune),cartune)
TOOLS ?= m68k-linux-gnu-
OUT ?= out

$(OUT)/game.gen: game.ld $(OUT)/game.o $(OUT)/audio/cartune.o
	$(TOOLS)ld -o $(OUT)/game.elf -T $^
	$(TOOLS)objcopy -O binary $(OUT)/game.elf $@

# A game would have a recording of its own. This one is the NES playing the example song.
$(OUT)/lantern-run.wav: ../lantern-run.txt
	mkdir -p $(OUT)
	$(CARTUNE) build $< --track 1 --loops 1 --fade 0 -o $@

$(OUT)/game.tune: ../streamed.tune $(OUT)/lantern-run.wav
	cp $< $@

# cartune leaves a file alone if it has not changed, so the depfile is what records the last run.
$(OUT)/audio.d: $(OUT)/game.tune fm.tune
	$(CARTUNE) build $(OUT)/game.tune fm.tune -o $(OUT)/audio/ --depfile $@
-include $(OUT)/audio.d
$(OUT)/audio/cartune.s $(OUT)/audio/cartune.bin $(OUT)/audio/cartune.inc: $(OUT)/audio.d ;

$(OUT)/audio/cartune.o: $(OUT)/audio/cartune.s $(OUT)/audio/cartune.bin
	$(TOOLS)as -m68000 -I $(OUT)/audio -o $@ $<

$(OUT)/game.o: game.s $(OUT)/audio/cartune.inc
	$(TOOLS)as -m68000 -I $(OUT)/audio -o $@ $<
