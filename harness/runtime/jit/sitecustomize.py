"""Starts warpcheck_jit in each Python of a test, and then the sitecustomize that this file hides."""

import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec

import warpcheck_jit

warpcheck_jit.start()

others = [folder for folder in sys.path if not os.path.exists(os.path.join(folder, "warpcheck_jit.py"))]
hidden = PathFinder.find_spec(__name__, others)
if hidden and hidden.loader:
    sys.modules[__name__] = module_from_spec(hidden)
    hidden.loader.exec_module(sys.modules[__name__])
