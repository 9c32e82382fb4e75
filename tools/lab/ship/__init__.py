# SPDX-License-Identifier: GPL-2.0
"""Get armpmu into a user's kernel: installed, as patches or as packages."""
