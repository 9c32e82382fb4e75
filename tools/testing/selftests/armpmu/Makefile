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

include ../lib.mk

LIB_OBJS := $(patsubst lib/%.c,$(OUTPUT)/lib_%.o,$(wildcard lib/*.c))
EXTRA_CLEAN += $(LIB_OBJS)

$(OUTPUT)/lib_%.o: lib/%.c $(LOCAL_HDRS)
	$(COMPILE.c) $< -o $@

$(TEST_GEN_PROGS): $(LIB_OBJS)
$(OUTPUT)/conformance_test: $(wildcard conformance/*.c)
