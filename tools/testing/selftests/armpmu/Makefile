# SPDX-License-Identifier: GPL-2.0

# Set for a cross build. Other architectures have nothing to build.
ARCH ?= $(shell uname -m)

CFLAGS += -O2 -g -Wall -D_FILE_OFFSET_BITS=64 $(KHDR_INCLUDES)
LDLIBS += -pthread

ifneq ($(filter arm% aarch64,$(ARCH)),)
# Each NAME_test.c is a test program, linked with all of lib/.
TEST_GEN_PROGS := $(patsubst %.c,%,$(wildcard *_test.c))
TEST_PROGS := $(wildcard *_test.sh)
endif
LOCAL_HDRS += $(wildcard lib/*.h conformance/*.h)

# Compile and link apart, so that a change in lib/ does not compile every test again.
OVERRIDE_TARGETS := 1
include ../lib.mk

objects = $(patsubst %.c,$(OUTPUT)/%.o,$(wildcard $(1)))
EXTRA_CLEAN += $(call objects,*.c lib/*.c conformance/*.c)

$(OUTPUT)/%.o: %.c $(LOCAL_HDRS)
	@mkdir -p $(@D)
	$(COMPILE.c) $< -o $@

$(TEST_GEN_PROGS): %: %.o $(call objects,lib/*.c)
	$(LINK.c) $^ $(LDLIBS) -o $@

$(OUTPUT)/conformance_test: $(call objects,conformance/*.c)
