# SPDX-License-Identifier: GPL-2.0
# For a board without a C library of its own: make CROSS_COMPILE=aarch64-linux-gnu- LDFLAGS=-static

ifdef CROSS_COMPILE
CC := $(CROSS_COMPILE)gcc
endif
CFLAGS ?= -O2 -Wall -Wextra
O ?= .
prefix ?= /usr/local

$(O)/armpmu: $(wildcard *.c *.h)
	$(CC) -std=gnu11 -D_GNU_SOURCE $(CPPFLAGS) $(CFLAGS) $(filter %.c,$^) $(LDFLAGS) -o $@

install: $(O)/armpmu
	install -D $< $(DESTDIR)$(prefix)/bin/armpmu

clean:
	$(RM) $(O)/armpmu

.PHONY: install clean
