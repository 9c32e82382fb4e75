# SPDX-License-Identifier: GPL-2.0
"""The machines that the lab boots."""

from dataclasses import dataclass

MAX_CPUS = 8


@dataclass(frozen=True)
class Board:
    summary: str
    arch: str
    machine: str
    cpu: str
    #: A tree in the kernel source; by default the board's own in dts/.
    kernel_dts: str = ""
    max_cpus: int = MAX_CPUS
    #: What the board's device models need on QEMU's command line, and on the kernel's.
    qemu_args: tuple[str, ...] = ()
    append: str = ""


# The architected pointer authentication is very slow to emulate.
CPU_MAX = "max,pauth-impdef=on"

BOARDS = {
    "virt-a15": Board("32-bit Cortex-A15; L2C-310, CCI-400 r1",
                      "arm", "virt,highmem=off,gic-version=2", "cortex-a15"),
    "vexpress-a9": Board("Versatile Express with the kernel's own device tree; L2C-310",
                         "arm", "vexpress-a9,secure=off", "cortex-a9",
                         kernel_dts="arch/arm/boot/dts/arm/vexpress-v2p-ca9.dts", max_cpus=4),
    "virt-vhe": Board("arm64 with VHE and KVM; CCI-550, two CoreSight PMUs, i.MX8MP DDR, PMCG",
                      "arm64", "virt,gic-version=3,virtualization=on", CPU_MAX),
    "virt-nvhe": Board("Cortex-A57 with non-VHE KVM; CCI-500",
                       "arm64", "virt,gic-version=3,virtualization=on", "cortex-a57"),
    "virt-el1": Board("arm64 without EL2, as a guest sees it",
                      "arm64", "virt,gic-version=3", CPU_MAX),
    "virt-biglittle": Board("arm64 with two CPU PMUs and an SPI for each CPU",
                            "arm64", "virt,gic-version=3", "cortex-a57"),
}
