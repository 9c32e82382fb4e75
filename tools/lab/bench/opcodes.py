# SPDX-License-Identifier: GPL-2.0
"""Recognise PMU register accesses and barriers in A64 and A32 code."""


def _bits(opcode: int, high: int, low: int) -> int:
    return opcode >> low & (1 << high - low + 1) - 1


def is_pmu_access(arch: str, opcode: int) -> bool:
    if arch == "arm64":
        # MRS or MSR with op0 = 3
        moves = opcode & 0xffd80000 == 0xd5180000
        op1, crn, crm = _bits(opcode, 18, 16), _bits(opcode, 15, 12), _bits(opcode, 11, 8)
        # PMINTENSET_EL1 and its neighbours; the rest belong to EL0.
        return moves and ((op1, crn, crm) == (0, 9, 14) or
                          op1 == 3 and (crn == 9 or crn == 14 and crm >= 8))
    # MRC or MCR on CP15 with opc1 = 0
    moves = opcode & 0x0fe00f10 == 0x0e000f10
    crn, crm = _bits(opcode, 19, 16), _bits(opcode, 3, 0)
    return moves and (crn == 9 and crm >= 12 or crn == 14 and crm >= 8)


def is_barrier(arch: str, opcode: int) -> bool:
    """ISB or DSB, which stall the CPU. A DMB only orders accesses, and every lock has one."""
    if arch == "arm64":
        return opcode & 0xfffff0ff in (0xd503309f, 0xd50330df)
    return opcode & 0xfffffff0 in (0xf57ff040, 0xf57ff060)
