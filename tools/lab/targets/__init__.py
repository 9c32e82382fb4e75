# SPDX-License-Identifier: GPL-2.0
"""The make targets that run and check armpmu."""
