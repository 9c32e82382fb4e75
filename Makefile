# SPDX-License-Identifier: GPL-2.0
# Every target is a module of tools/lab. "make help" describes them.

# With exec, a signal that make passes on reaches the lab.
LAB := PYTHONPATH="$$PWD/tools" PYTHONDONTWRITEBYTECODE=1 exec /usr/bin/python3 -m lab
TARGETS := demo run test test-all lint bench stress coverage patches deb

# The names that the user has typed, so that the lab can point out one that it does not use.
export LAB_GIVEN := $(foreach name,$(.VARIABLES),$(if $(filter command,$(origin $(name))),$(name)))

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
