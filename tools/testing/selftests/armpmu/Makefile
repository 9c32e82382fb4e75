# SPDX-License-Identifier: GPL-2.0

CFLAGS += -O2 -g -Wall -D_FILE_OFFSET_BITS=64 $(KHDR_INCLUDES)
LDLIBS += -pthread

# Each NAME_test.c is a test program, linked with all of lib/.
TEST_GEN_PROGS := $(patsubst %.c,%,$(wildcard *_test.c))
TEST_PROGS := $(wildcard *_test.sh)
LOCAL_HDRS += $(wildcard lib/*.h)

include ../lib.mk

LIB_OBJS := $(patsubst lib/%.c,$(OUTPUT)/lib_%.o,$(wildcard lib/*.c))
EXTRA_CLEAN += $(LIB_OBJS)

$(OUTPUT)/lib_%.o: lib/%.c $(LOCAL_HDRS)
	$(COMPILE.c) $< -o $@

$(TEST_GEN_PROGS): $(LIB_OBJS)
