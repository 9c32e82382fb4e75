# SPDX-License-Identifier: GPL-2.0
# Every target is a module of tools/lab. "make help" describes them.

LAB := PYTHONPATH=$(CURDIR)/tools PYTHONDONTWRITEBYTECODE=1 /usr/bin/python3 -m lab
TARGETS := demo run test test-all lint bench stress coverage patches deb

# A $ in these is for the guest's shell or a regular expression, not for make.
override CMD := $(value CMD)
override ONLY := $(value ONLY)
export CMD ONLY

.PHONY: help install uninstall $(TARGETS)

help install uninstall:
	@$(LAB) $@

$(TARGETS):
	@tools/lab/host-packages.sh
	@$(LAB) $@
