# SPDX-License-Identifier: GPL-2.0
# Every target is a module of tools/lab. "make help" describes them.

LAB := PYTHONPATH=$(CURDIR)/tools PYTHONDONTWRITEBYTECODE=1 /usr/bin/python3 -m lab
TARGETS := demo run test test-all lint bench stress coverage patches deb

# The guest's shell, not make, expands any $ in these.
override CMD := $(value CMD)
export CMD

.PHONY: help install uninstall $(TARGETS)

help install uninstall:
	@$(LAB) $@

$(TARGETS):
	@tools/lab/host-packages.sh
	@$(LAB) $@
