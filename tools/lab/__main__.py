# SPDX-License-Identifier: GPL-2.0
"""The entry point of every make target."""

import importlib
import os
import sys

from lab.base.cache import LabError, progress
from lab.settings import TARGETS, Settings


def main(target: str) -> int:
    try:
        settings = Settings.take_from(os.environ, target)
        module, _, function = TARGETS[target].code.partition(":")
        status: int = getattr(importlib.import_module(f"lab.{module}"), function)(settings)
        return status
    except LabError as error:
        progress(str(error))
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
