# SPDX-License-Identifier: GPL-2.0
"""Tell which function an address belongs to, and whether that is in a PMU driver."""

import bisect
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

#: The one rule for both sides: code is in the driver if it was linked from one of these objects.
#: The last has the hooks through which a driver tells KVM of its events.
DRIVER_OBJECTS = re.compile(r"drivers/perf/|arch/arm/kernel/armpmu|arch/arm/mm/cache-l2x0-pmu|"
                            r"arch/arm64/kvm/pmu$")
#: Prints what Symbols needs to know about the loaded modules.
LIST_MODULES = r"sed -n 's/.* [tT] [^$].*\]$/symbol &/p' /proc/kallsyms"


class Section(NamedTuple):
    """A piece of the kernel or of a module. The object's path has no suffix."""

    name: str
    start: int
    size: int
    object: str


class Function(NamedTuple):
    start: int
    name: str
    #: The driver's object or module that holds it, or empty.
    driver: str


#: Everything below the kernel.
USER = Function(0, "[user]", "")


def _built_in_sections(built: Path) -> list[Section]:
    loaded = (built / "vmlinux.map").read_text().partition("Linker script and memory map")[2]
    return [Section(name, int(start, 16), int(size, 16), path) for name, start, size, path
            in re.findall(r"^ (\S+)\s+0x(\w+) +0x(\w+) (\S+)\.o$", loaded, re.MULTILINE)
            if DRIVER_OBJECTS.match(path)]


def _module_sections(built: Path) -> list[Section]:
    sections = []
    for module in built.glob("root/lib/modules/*/kernel/**/*.ko"):
        path = str(module.with_suffix("")).rpartition("/kernel/")[2]
        if DRIVER_OBJECTS.match(path):
            listing = subprocess.check_output(["size", "-A", module], text=True)
            sections += [Section(name, 0, int(size), path) for name, size
                         in re.findall(r"^(\S+) +(\d+) +\d+$", listing, re.MULTILINE)]
    return sections


class Symbols:
    """Of a built kernel, and of the modules that a boot's output lists."""

    def __init__(self, built: Path, output: str = "") -> None:
        built_in, modular = _built_in_sections(built), _module_sections(built)
        self.driver_sections = built_in + modular
        code = [section for section in built_in if "text" in section.name]
        modules = {Path(section.object).name.replace("-", "_"): section.object
                   for section in modular}

        def holder(address: int) -> str:
            return next((section.object for section in code
                         if 0 <= address - section.start < section.size), "")

        # Data symbols too, or the last function would reach up to 32-bit Arm's vector page.
        functions = [Function(int(start, 16), name, holder(int(start, 16))) for start, name
                     in re.findall(r"^([89a-f]\w+) [tTWdD] (\S+)",
                                   (built / "System.map").read_text(), re.MULTILINE)]
        functions += [Function(int(start, 16), name, modules.get(module, ""))
                      for start, name, module
                      in re.findall(r"^symbol (\w+) . (\S+)\s+\[(\w+)\]", output, re.MULTILINE)]
        self.functions = sorted([USER, *functions])
        self._starts = [function.start for function in self.functions]

    def at(self, address: int) -> Function:
        return self.functions[bisect.bisect(self._starts, address) - 1]
