# SPDX-License-Identifier: GPL-2.0
"""Boot a board and run a command in it."""
