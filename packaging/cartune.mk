# Rules for a game's sound.                                                    SPDX-License-Identifier: MIT-0
#
#   CARTUNE_INPUTS = game.tune
#   include /usr/share/cartune/cartune.mk
#   game.o: $(CARTUNE_FOLDER)/cartune.h
#
# The folder is built again whenever the options, an input, or a file that one imports has changed.
# It takes GNU make 4.2 or later, and keeps FOLDER.d and FOLDER.arguments beside the folder.
CARTUNE ?= cartune
CARTUNE_FOLDER ?= audio
CARTUNE_OPTIONS ?=

cartune_goal := $(.DEFAULT_GOAL)

cartune_arguments := $(CARTUNE_INPUTS) $(CARTUNE_OPTIONS)
ifneq ($(file <$(CARTUNE_FOLDER).arguments),$(cartune_arguments))
$(shell mkdir -p $(dir $(CARTUNE_FOLDER)))
$(file >$(CARTUNE_FOLDER).arguments,$(cartune_arguments))
endif

# The folder's files keep their dates when they have not changed, so the depfile records the last run.
$(CARTUNE_FOLDER).d: $(CARTUNE_INPUTS) $(CARTUNE_FOLDER).arguments
	$(CARTUNE) build $(cartune_arguments) -o $(CARTUNE_FOLDER)/ --depfile $@
-include $(CARTUNE_FOLDER).d
$(addprefix $(CARTUNE_FOLDER)/cartune,.s .h .inc .asm): $(CARTUNE_FOLDER).d ;

.DEFAULT_GOAL := $(cartune_goal)
