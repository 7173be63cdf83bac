"""Notes which Python distributions a process loads, in the lines that suites/driver_log.cpp reads.

Each is noted before its first module runs, so that a failed import or a crash loses nothing. importlib.metadata would
take seconds to say which distribution has a module.
"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.machinery import PathFinder
from io import FileIO  # A test may have replaced open() when it imports something.
from urllib.parse import unquote


def read(path: str) -> bytes:
    try:
        with FileIO(path) as file:
            return file.readall()
    except OSError:
        return b""


def normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


class Distribution:
    def __init__(self, folder: str, name: str, version: str) -> None:
        self.folder, self.name, self.version = folder, normalised(name), version
        self.record: bytes | None = None
        self.modules: list[bytes] = []

    def has(self, file: bytes) -> bool:
        if self.record is None:
            self.record = b"\n" + read(self.folder + "/RECORD")
            # Eggs and some of Debian's packages list only their modules.
            if self.record == b"\n":
                self.modules = read(self.folder + "/top_level.txt").split()
        return b"\n" + file + b"," in self.record or file.partition(b"/")[0].partition(b".")[0] in self.modules


def distributions_in(folder: str) -> list[Distribution]:
    names = (
        sorted(name for name in os.listdir(folder) if name.endswith("-info"))
        if os.access(folder + "/", os.R_OK)
        else []
    )
    matches = (re.fullmatch(r"([^-]+)-([^-]+)(-.*)?\.(dist|egg)-info", name) for name in names)
    return [Distribution(f"{folder}/{match[0]}", match[1], match[2]) for match in matches if match]


def names_of_project(folders: Sequence[str]) -> set[str]:
    texts = (read(f"{folder}/{file}") for folder in folders for file in ("pyproject.toml", "setup.cfg"))
    pattern = rb"(?m)^\[(?:project|tool\.poetry|metadata)\].*\n(?:(?!\[).*\n)*?name\s*=\s*[\"']?([\w.-]+)"
    return {normalised(name.decode()) for text in texts for name in re.findall(pattern, text)}


class PackageWatcher:
    """Stands first among the finders of modules, and finds none."""

    def __init__(self, log: str, own_folders: Sequence[str]) -> None:
        self.log, self.own_folders = log, own_folders
        self.own_names = names_of_project(own_folders)
        self.installed: dict[str, list[Distribution]] = {}
        self.seen: set[object] = set()
        self.namespaces = {""}  # Several distributions may share such a package.
        self.module_count = 0

    def start(self) -> None:
        self.note("package python " + sys.version.split()[0])
        for name, module in sorted(sys.modules.items()):
            # Asking a lazy module for an attribute would load it.
            with suppress(Exception):
                if name.rpartition(".")[0] in self.namespaces:
                    self.note_module(name, object.__getattribute__(module, "__spec__").origin)
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: object = None) -> None:
        # Nothing that a test has done to the interpreter or to the files may make its import fail here.
        with suppress(Exception):
            # importlib.util.find_spec() only asks whether a module exists.
            if name.rpartition(".")[0] in self.namespaces and sys._getframe(2).f_code.co_name != "find_spec":
                spec = PathFinder.find_spec(name, path)
                if spec:
                    self.note_module(name, spec.origin)

    def note_libraries_of_new_modules(self) -> None:
        if self.module_count != len(sys.modules):
            self.note_libraries()

    def note_libraries(self) -> None:
        """Notes the shared libraries, since a distribution may bring nothing else."""
        self.module_count = len(sys.modules)
        with suppress(Exception):
            for file in map(os.fsdecode, set(re.findall(rb"/.*", read("/proc/self/maps")))):
                if file not in self.seen and re.search(r"/lib[^/]*\.so[.\d]*$", file):
                    self.seen.add(file)
                    self.note("library " + file)
                    self.note_file(file)

    def note_module(self, name: str, file: str | None) -> None:
        if file is None:
            self.namespaces.add(name)
        elif file.startswith("/"):
            self.note_file(file)

    def note_file(self, file: str) -> None:
        folder = file
        while folder := folder.rpartition("/")[0]:
            if folder not in self.installed:
                self.installed[folder] = distributions_in(folder)
            relative = file[len(folder) + 1 :]
            # Most distributions are named after their modules, so few lists of files have to be read.
            word = re.split(r"[/_.]", relative.lstrip("_").lower())[0]
            for each in sorted(self.installed[folder], key=lambda each: word not in each.name):
                if each.has(os.fsencode(relative)):
                    if each not in self.seen and not self.is_own(each):
                        self.note(f"package {each.name} {each.version}")
                    self.seen.add(each)
                    return

    def is_own(self, distribution: Distribution) -> bool:
        """Tells whether it is made from the project under test, and so changes with the revision."""
        origin = unquote(read(distribution.folder + "/direct_url.json").decode(errors="replace"))
        return (
            distribution.name in self.own_names
            or '"editable": true' in origin
            or any(f'"file://{folder}{end}' in origin for folder in self.own_folders for end in '/"')
        )

    def note(self, fact: str) -> None:
        with FileIO(self.log, "a") as log:
            log.write(os.fsencode(f"[warpcheck][CUDA][I] {fact}\n"))
