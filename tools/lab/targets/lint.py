# SPDX-License-Identifier: GPL-2.0
""""make lint": every static check. A tool must end well and print nothing."""

import functools
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from lab import LAYERS
from lab.base import debian, sources, tree
from lab.base.cache import (CACHE, LAB, REPO, Arg, LabError, Stage, cached, digest, files_in, lock,
                            write_if_changed)
from lab.base.host import MAKE_GIVING_UP, run, silent
from lab.base.tap import Result, check
from lab.images import kernel, qemu
from lab.machine import devicetree
from lab.machine.boards import BOARDS
from lab.settings import Settings
from lab.ship.style import NOT_APPLICABLE
from lab.suites import Case
from lab.targets.test import run_cases

#: Debian 13's, so that every host gives the same verdict.
TOOLS = [f"dt-schema/{debian.BACKPORTS}", "flake8", "mypy", "python3-sphinx", "python3-yaml",
         "shellcheck", "sparse", "yamllint"]
TO_RELOCATE = [f"usr/lib/python3/dist-packages/{name}/__init__.py"
               for name in ("docutils", "sphinx")]

FOLDERS = [*tree.INSTALLED, ".ci", "dts", "tools/lab"]

#: So that checkpatch takes a star after one of these for a pointer.
QEMU_TYPES = [r"(?<!g_autoptr\()\b[A-Z][A-Z0-9]*[a-z]\w*", "hwaddr", "qemu_irq"]


def _linux() -> Path:
    return sources.debian_linux("6.12")


def _tool(name: str) -> Path:
    return debian.tools("the lint tools", TOOLS, TO_RELOCATE) / "usr/bin" / name


def _script(name: str) -> list[Arg]:
    """A tool in Python, whose first line would pick the host's interpreter."""
    return [_tool("python3"), "-I", "-X", f"pycache_prefix={CACHE / 'pycache'}", _tool(name)]


def _files(*suffixes: str, below: list[str] = FOLDERS) -> list[Path]:
    """The project's files, relative to its root. Kernel folders leave out the sample's model."""
    return [path.relative_to(REPO) for path in tree.source_files(below)
            if (not suffixes or path.suffix in suffixes) and
            (below is FOLDERS or not path.is_relative_to(tree.SAMPLE_MODEL))]


def _copy(root: Path, folders: list[str]) -> None:
    for path, content in tree.own_files(folders).items():
        write_if_changed(root / path, content)


def checkpatch() -> Iterator[Result]:
    # In a copy, because it leaves files where it runs.
    with tempfile.TemporaryDirectory() as scratch:
        for path in _files():
            write_if_changed(scratch / path, (REPO / path).read_bytes())
        write_if_changed(Path(scratch, tree.BINDINGS, "vendor-prefixes.yaml"), b"")
        Path(scratch, "typedefs").write_text("\n".join(QEMU_TYPES))
        for path in _files(".c", ".h", ".S", ".dts", ".dtsi"):
            command: list[Arg] = [
                _linux() / "scripts/checkpatch.pl", "--no-tree", "--root=.", "--strict", "--terse",
                "--show-types", "--typedefsfile=typedefs", "--file", path,
                *(f"--ignore={kind}" for folder, kinds in NOT_APPLICABLE.items()
                  if path.is_relative_to(folder) for kind in kinds)]
            # It is slow, and its verdict depends on nothing but the file.
            report = CACHE / "checkpatch" / digest(repr(command), Path(scratch, path))
            if not report.exists():
                done = run(*command, cwd=Path(scratch))
                if done.returncode != bool(done.stdout):
                    raise LabError(f"checkpatch gave no verdict on {path}: {done.stdout}")
                write_if_changed(report, done.stdout.encode())
            yield check(str(path), not report.read_text(), report.read_text())


def kernel_doc() -> Iterator[Result]:
    yield silent("comments", _linux() / "scripts/kernel-doc", "-none", "-Wall",
                 *_files(".c", ".h", below=tree.INSTALLED), qemu.MODELS / "armpmu-model.h")


def compiled(arch: str) -> Iterator[Result]:
    """Compile with W=1 and sparse. A warning is an error, so that no object outlives one."""
    # sparse does not see guard() unlock, so its lock counts are wrong. lockdep checks those.
    strict = ["--keep-going", "W=1e", "C=1", f"CHECK={_tool('sparse')}",
              "CF=-Wsparse-error -Wno-context"]
    stage = Stage(f"lint-{arch}-{digest(str(REPO))}", f"compiling for {arch} with W=1 and sparse")
    with kernel.workshop(stage, kernel.Kernel(arch, flavours=("lint",))) as shop:
        options = (shop.objects / ".config").read_text()
        wanted = (LAB / "config/armpmu.config").read_text()
        for backend in re.findall(r"CONFIG_ARMPMU\w+=m", wanted):
            # The DSU is reached through AArch64's system registers.
            if arch == "arm64" or backend != "CONFIG_ARMPMU_DSU=m":
                yield check(f"{backend} can be chosen", backend in options)
        shop.make("W=1e", "modules_prepare")
        goals: dict[str, list[Arg]] = {"drivers": [
            "drivers/perf/armpmu/",
            *(path.with_suffix(".o") for path in _files(".c", below=[f"arch/{arch}"]))]}
        for folder in kernel.EXTERNAL_MODULES:
            goals[folder] = [f"M={shop.external(folder)}",
                             *(path.relative_to(folder).with_suffix(".o")
                               for path in _files(".c", below=[folder]))]
        for name, goal in goals.items():
            yield silent(name, *shop.command("--silent", *strict, *goal), chatter=MAKE_GIVING_UP)


def bindings() -> Iterator[Result]:
    theirs = _linux() / tree.BINDINGS
    for path in _files(".yaml"):
        yield silent(f"{path.name}: yamllint", *_script("yamllint"), "--strict", "--format",
                     "parsable", "--config-file", theirs / ".yamllint", path)
        yield silent(f"{path.name}: meta-schema", *_script("dt-doc-validate"), "-u", theirs, path)


def _bindings_for(trees: list[Path]) -> list[Path]:
    """The kernel's bindings that can apply to these trees. Reading them all takes minutes."""
    root = _linux() / tree.BINDINGS
    texts = {path: path.read_text() for path in root.rglob("*.yaml")}
    source = "".join(run("dtc", "--quiet", "--out-format=dts", path).stdout for path in trees)
    compatibles = {name for value in re.findall(r"compatible = (.*);", source)
                   for name in re.split(r'"|, |\\0', value) if name}
    pending = [path for path, text in texts.items()
               if "select: true" in text or "  compatible:" not in text or
               compatibles.intersection(re.findall(r"[\w,.+-]+", text))]
    found = set(pending)
    while pending:
        path = pending.pop()
        for name in re.findall(r"\$ref: ['\"]?([\w/,.-]+\.yaml)", texts[path]):
            other = (root / name.removeprefix("/schemas/") if name.startswith("/")
                     else Path(os.path.normpath(path.parent / name)))
            if other in texts and other not in found:
                found.add(other)
                pending.append(other)
    return sorted(found)


def _schema(trees: list[Path]) -> Path:
    """The kernel's bindings and ours, as dt-validate reads them."""
    wanted = [*_bindings_for(trees), *(REPO / path for path in _files(".yaml"))]

    def fill(stage: Stage, out: Path) -> None:
        stage.run(*_script("dt-mk-schema"), "--json", "--outfile", out / "schema.json", *wanted)

    return cached("schema", wanted, f"collecting {len(wanted)} bindings", fill) / "schema.json"


def _example(binding: Path) -> Path:
    def fill(stage: Stage, out: Path) -> None:
        source = subprocess.run([*_script("dt-extract-example"), binding], text=True,
                                capture_output=True)
        if source.returncode:
            raise LabError(f"{binding} has no readable example: {source.stderr}")
        stage.run("cpp", "-nostdinc", "-undef", "-x", "assembler-with-cpp", "-I",
                  _linux() / "scripts/dtc/include-prefixes", "-o", out / "example.dts", "-",
                  stdin=source.stdout)
        stage.run("dtc", "-o", out / "example.dtb", out / "example.dts")

    return cached("example", [binding], f"compiling the example of {binding.name}",
                  fill) / "example.dtb"


def device_trees() -> Iterator[Result]:
    trees = {path.name: _example(REPO / path) for path in _files(".yaml")}
    for path in _files(".dts", below=["dts"]):
        if path.stem not in BOARDS:
            yield check(str(path), False, "no board has this tree")
            continue
        trees[str(path)] = devicetree.build(path.stem, 2, _linux())
    schema = _schema(list(trees.values()))
    for name, compiled_tree in trees.items():
        yield silent(name, *_script("dt-validate"), "--show-unmatched", "--preparse", schema,
                     compiled_tree)


def sphinx() -> Iterator[Result]:
    """Build our pages alone, among only the files that an installed tree has."""
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        _copy(root, tree.INSTALLED)
        (root / "Documentation/index.rst").write_text(
            "armpmu\n======\n\n.. toctree::\n   :glob:\n\n   **/armpmu/index\n")
        yield silent("reST", *_script("sphinx-build"), "--quiet", "--builder", "html",
                     "--conf-dir", _linux() / "Documentation", "-D", f"kerneldoc_srctree={root}",
                     "-D", f"kerneldoc_bin={_linux()}/scripts/kernel-doc", "Documentation", "html",
                     cwd=root, env={"srctree": str(_linux())},
                     chatter=r"Using \w+ theme\n|WARNING: (dot|convert)\(1\) not found.*\n")


def abi() -> Iterator[Result]:
    yield silent("entries", _linux() / "scripts/get_abi.pl", "validate", "--dir",
                 REPO / "Documentation/ABI")


def shellcheck() -> Iterator[Result]:
    scripts = [path for path in _files()
               if path.suffix == ".sh" or re.match(rb"#!.*sh\n", (REPO / path).read_bytes())]
    yield silent("scripts", _tool("shellcheck"), "--external-sources", "--source-path=SCRIPTDIR",
                 "--format=gcc", *scripts)


def flake8() -> Iterator[Result]:
    yield silent("Python", *_script("flake8"), "--max-line-length=100", "--jobs=1", *_files(".py"))


def mypy() -> Iterator[Result]:
    name = f"mypy-{digest(str(REPO))}"
    with lock(name):
        yield silent("tools/lab", *_script("mypy"), "--strict", "--no-error-summary",
                     "--python-version=3.11", "--cache-dir", CACHE / name, LAB.relative_to(REPO))


def layers() -> Iterator[Result]:
    for path in files_in(LAB):
        if path.suffix == ".py" and path != LAB / "__init__.py":
            own = path.relative_to(LAB).parts[0].removesuffix(".py")
            used = set(re.findall(r"^ *(?:from|import) lab\.(\w+)", path.read_text(), re.MULTILINE))
            above = used - set(LAYERS[:LAYERS.index(own) + 1])
            yield check(str(path.relative_to(LAB)), not above, f"it imports from {above}")


def main(settings: Settings) -> int:
    # The verdict is on this checkout, whichever tree the user builds it in.
    os.environ.pop("KERNEL_SRC", None)
    # The compilations take turns with one tree, so the rest goes beside the first.
    first, *others = (Case(f"compile-{arch}", functools.partial(compiled, arch))
                      for arch in kernel.CROSS_COMPILE)
    return run_cases([
        first, Case("checkpatch", checkpatch), Case("kernel-doc", kernel_doc),
        Case("bindings", bindings), Case("dts", device_trees), Case("sphinx", sphinx),
        Case("abi", abi), Case("shellcheck", shellcheck), Case("flake8", flake8),
        Case("mypy", mypy), Case("layers", layers), *others,
    ], settings)
