"""The guest's kernel and programs: Debian's packages, unpacked in the cache and never installed on the host."""

import re
import shutil
import sys
import time
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .cache import ROOT, cached, locked
from .shell import LabError, run

GUEST_PACKAGES = (
    "busybox-static",
    "ibverbs-providers",
    "iproute2",
    "kexec-tools",
    "libibverbs-dev",
    "openssh-server",
    "perftest",
    "rdmacm-utils",
    "tcpdump",
)
SECONDS_BETWEEN_UPDATES = 3 * 24 * 3600


@cache
def apt_options(architecture: str) -> list[str]:
    """Makes apt see an empty machine of this architecture, with the host's sources. That needs no root."""
    state = ROOT / f"apt-{architecture}"
    settings = {
        "APT::Architecture": architecture,
        "APT::Architectures": architecture,
        "APT::Sandbox::User": "root",
        "Acquire::Languages": "none",
        "Dir::State": state,
        "Dir::State::status": state / "status",
        "Dir::Cache": state,
        "Dir::Cache::pkgcache": "pkgcache.bin",
    }
    options = [f"-o{key}={value}" for key, value in settings.items()]
    with locked(state.name):
        status = state / "status"
        if not status.exists() or time.time() - status.stat().st_mtime > SECONDS_BETWEEN_UPDATES:
            (state / "lists/partial").mkdir(parents=True, exist_ok=True)
            try:
                run("apt-get", *options, "update")
            except LabError as error:  # the lists that matter may still be there
                print(f"lab: {error}", file=sys.stderr)
            if any(state.glob("lists/*Packages*")):
                status.touch()
    return options


def unpack(architecture: str, folder: Path, *packages: str, members: tuple[str, ...] = ()) -> None:
    """Unpacks packages without their dependencies; with `members`, only the paths that match."""
    downloads = folder / "downloads"
    downloads.mkdir()
    run("apt-get", *apt_options(architecture), "download", *packages, cwd=downloads)
    for package in downloads.iterdir():
        extract = 'dpkg-deb --fsys-tarfile "$0" | tar x --wildcards "$@"'
        run("bash", "-o", "pipefail", "-c", extract, package, *members, cwd=folder)
    shutil.rmtree(downloads)


def userland(architecture: str) -> Path:
    """The guest's programs, with every package that they depend on."""

    def fill(folder: Path) -> None:
        plan = run("apt-get", *apt_options(architecture), "install", "-s", "--no-install-recommends", *GUEST_PACKAGES)
        unpack(architecture, folder, *re.findall(r"^Inst (\S+)", plan, re.MULTILINE))

    return cached(f"userland-{architecture}-{zlib.crc32(repr(GUEST_PACKAGES).encode()):08x}", fill)


@dataclass(frozen=True)
class Kernel:
    architecture: str
    release: str

    @property
    def tree(self) -> Path:
        def fill(folder: Path) -> None:
            unpack(self.architecture, folder, f"linux-image-{self.release}")
            if not (folder / "lib").exists():
                (folder / "lib").symlink_to("usr/lib")
            run("depmod", "-b", folder, self.release)

        return cached(f"linux-{self.release}", fill)

    @property
    def image(self) -> Path:
        return self.tree / "boot" / f"vmlinuz-{self.release}"

    @property
    def debug_info(self) -> Path:
        """The part of Debian's debug package that concerns RDMA. The download is most of a gigabyte."""
        members = ("*/boot/vmlinux-*", "*/drivers/infiniband/*")
        package = f"linux-image-{self.release}-dbg"
        tree = cached(f"debug-{self.release}", lambda folder: unpack(self.architecture, folder, package, members=members))
        return tree / "usr/lib/debug"

    def module_files(self, *names: str) -> set[Path]:
        """The files of these modules, and of those that they need."""
        plan = run("modprobe", "-C", "/dev/null", "-d", self.tree, "-S", self.release, "-a", "--show-depends", *names)
        return {Path(line.removeprefix("insmod ").strip()) for line in plan.splitlines() if line.startswith("insmod ")}


@cache
def current_kernel(series: str = "6.1", architecture: str = "amd64") -> Kernel:
    """The newest kernel of a series that Debian 12 has: 6.1 is its own, and others are named in the metapackage."""
    metapackage = f"linux-image-{architecture}" if series == "6.1" else f"linux-image-{series}-{architecture}"
    found = re.search(r"Depends: linux-image-(\S+)", run("apt-cache", *apt_options(architecture), "depends", metapackage))
    if not found:
        raise LabError(f"{metapackage} names no kernel: the lab needs Debian 12's package sources")
    return Kernel(architecture, found[1])
