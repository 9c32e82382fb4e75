# SPDX-License-Identifier: GPL-2.0
""""make deb": armpmu for a board that runs Debian's kernel."""

import getpass
import socket
import tempfile
from pathlib import Path

from lab.base.cache import REPO, Stage, files_in, write_if_changed
from lab.images import guest, stock
from lab.settings import Settings

VERSION = "1.0"
OUT = REPO / "out"

COPYRIGHT = b"armpmu is under the GPL, version 2: see /usr/share/common-licenses/GPL-2.\n"


def _template(name: str, arch: str = "") -> bytes:
    # Whoever builds a package answers for it.
    maintainer = f"{getpass.getuser()} <{getpass.getuser()}@{socket.gethostname()}>"
    return ((stock.PACKAGING / name).read_text().replace("@VERSION@", VERSION)
            .replace("@ARCH@", arch).replace("@MAINTAINER@", maintainer).encode())


def _package(out: Path, name: str, arch: str, data: dict[str, bytes],
             programs: dict[str, bytes]) -> Path:
    package = out / f"{name}_{VERSION}_{arch}.deb"
    files = {"DEBIAN/control": _template(f"{name}.control", arch),
             f"usr/share/doc/{name}/copyright": COPYRIGHT, **data, **programs}
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        for path, content in files.items():
            write_if_changed(root / path, content)
        # Whatever the umask is.
        for entry in [root, *root.rglob("*")]:
            entry.chmod(0o755 if entry.is_dir() or str(entry.relative_to(root)) in programs
                        else 0o644)
        out.mkdir(parents=True, exist_ok=True)
        Stage(package.stem, f"packing {package.name}").run(
            "dpkg-deb", "--root-owner-group", "--build", root, package)
    return package


def dkms_package(out: Path) -> Path:
    source = stock.module_source() | {"dkms.conf": _template("dkms.conf")}
    data = {f"usr/src/armpmu-{VERSION}/{path}": content for path, content in source.items()}
    data["usr/share/doc/armpmu-dkms/hand-over.conf"] = _template("hand-over.conf")
    for page in files_in(REPO / "Documentation/admin-guide/perf/armpmu"):
        data[f"usr/share/doc/armpmu-dkms/{page.name}"] = page.read_bytes()
    return _package(out, "armpmu-dkms", "all", data,
                    {f"DEBIAN/{name}": _template(name) for name in ("postinst", "prerm")} |
                    {f"usr/src/armpmu-{VERSION}/keep-symbols": _template("keep-symbols")})


def conformance_package(out: Path, arch: str) -> Path:
    program = guest.selftests(arch) / "selftests/conformance_test"
    return _package(out, "armpmu-conformance", guest.DEBIAN_ARCH[arch], {},
                    {"usr/bin/armpmu-conformance": program.read_bytes()})


def tool_package(out: Path, arch: str) -> Path:
    return _package(out, "armpmu", guest.DEBIAN_ARCH[arch], {},
                    {"usr/bin/armpmu": (guest.tool(arch) / "usr/bin/armpmu").read_bytes()})


def main(settings: Settings) -> int:
    print(dkms_package(OUT), *(package(OUT, arch) for package in (tool_package, conformance_package)
                               for arch in guest.DEBIAN_ARCH), sep="\n")
    return 0
