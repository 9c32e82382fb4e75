# SPDX-License-Identifier: GPL-2.0
"""Build what a boot needs: QEMU, kernels and the guest's files."""
