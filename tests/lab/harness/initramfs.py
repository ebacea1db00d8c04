"""The guest's whole file system, put together in a folder."""

import lzma
import re
import shutil
from pathlib import Path

from .cache import LAB
from .debian import Kernel, userland
from .shell import LabError, run

TRIPLETS = {"amd64": "x86_64-linux-gnu", "arm64": "aarch64-linux-gnu"}


class Initramfs:
    def __init__(self, kernel: Kernel, root: Path) -> None:
        """Just enough to boot and obey the host."""
        self.kernel = kernel
        self.root = root
        self.userland = userland(kernel.architecture)
        self.triplet = TRIPLETS[kernel.architecture]
        for folder in ("bin", "dev", "etc", "out", "proc", "sys", "tmp", "usr/bin", "usr/lib"):
            (root / folder).mkdir(parents=True)
        (root / "tmp").chmod(0o1777)
        for alias in ("lib", "lib64"):
            (root / alias).symlink_to("usr/lib")
        (root / "etc/passwd").write_text("root:x:0:0::/:/bin/sh\nuser:x:1000:1000::/tmp:/bin/sh\n")
        self.add_file(self.userland / "bin/busybox", "bin/busybox")
        self.add_file(LAB / "guest/init", "init")
        self.add_modules("virtio_pci", "virtio_blk", "virtio_console")

    def add_file(self, source: Path, path: str) -> None:
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, self.root / path)

    def add_modules(self, *names: str) -> None:
        folder = self.root / "usr/lib/modules" / self.kernel.release
        folder.mkdir(parents=True, exist_ok=True)
        for module in self.kernel.module_files(*names):
            content = lzma.decompress(module.read_bytes()) if module.suffix == ".xz" else module.read_bytes()
            (folder / module.name.removesuffix(".xz")).write_bytes(content)
        run("depmod", "-b", self.root, self.kernel.release)

    def add_libraries_of(self, binary: Path, system: Path) -> None:
        for name in re.findall(r"\(NEEDED\).*\[(.+)\]", run("readelf", "--dynamic", binary)):
            if (self.root / "usr/lib" / name).exists():
                continue
            places = [system / folder / self.triplet / name for folder in ("lib", "usr/lib")]
            library = next((place for place in places if place.exists()), None)
            if not library:
                raise LabError(f"{binary} needs {name}, which is not in {system}")
            self.add_file(library, f"usr/lib/{name}")
            self.add_libraries_of(library, system)

    def add_debian_programs(self, *paths: str) -> None:
        for path in paths:
            self.add_file(self.userland / path, f"usr/bin/{Path(path).name}")
            self.add_libraries_of(self.userland / path, self.userland)

    def add_host_program(self, program: Path, name: str) -> None:
        run("strip", "-o", self.root / "usr/bin" / name, program)
        self.add_libraries_of(program, Path("/"))

    def add_verbs_provider(self, name: str) -> Path:
        """Returns the provider's library, in the guest."""
        (library,) = self.userland.glob(f"usr/lib/{self.triplet}/libibverbs/lib{name}-rdmav*.so")
        path = library.relative_to(self.userland)
        self.add_file(library, str(path))
        self.add_libraries_of(library, self.userland)
        self.add_file(self.userland / f"etc/libibverbs.d/{name}.driver", f"etc/libibverbs.d/{name}.driver")
        return "/" / path

    def compile(self, path: str, sources: list[Path], *libraries: str) -> None:
        """Builds a verbs program for the guest."""
        program = self.root / path
        program.parent.mkdir(parents=True, exist_ok=True)
        folders = [self.userland / folder / self.triplet for folder in ("lib", "usr/lib")]
        flags = ["-O2", "-s", "-Wall", "-Wextra", "-Werror", "-idirafter", self.userland / "usr/include"]
        flags += [flag for folder in folders for flag in (f"-L{folder}", f"-Wl,-rpath-link,{folder}")]
        run(f"{self.triplet}-gcc", *flags, "-o", program, *sources, *libraries, "-libverbs")
        self.add_libraries_of(program, self.userland)

    def pack(self, archive: Path) -> Path:
        """Not compressed, since an emulated CPU would have to undo that."""
        run("sh", "-c", 'find . | cpio --quiet -o -H newc -R 0:0 >"$0"', archive, cwd=self.root)
        return archive
