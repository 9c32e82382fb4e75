# SPDX-License-Identifier: GPL-2.0
"""Fetch, build and boot everything that armpmu needs to run without Arm hardware."""
