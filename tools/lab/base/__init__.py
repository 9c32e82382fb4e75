# SPDX-License-Identifier: GPL-2.0
"""The cache, the sources, and the results of checks."""
