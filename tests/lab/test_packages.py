"""What is delivered runs its main job away from the checkout."""

import os
import subprocess

from harness import cache, debian, dumps, shell
from harness.checks import LabTest, Store, program, read_json, slow
from harness.guest import Guest, Machine
from harness.initramfs import Initramfs


@slow
class Packages(LabTest):
    @classmethod
    def setUpClass(cls):
        shell.install("dpkg-dev", "file", "man-db", "desktop-file-utils")
        shell.run("cmake", "--build", program().parent, "--target", "packages")
        cls.packages = program().parent / "packages"
        cls.folder = dumps.staged_faults(debian.current_kernel(), every_form=True)
        cls.truth = read_json(cls.folder / "truth.json")

    def assert_imports_a_dump(self, rdmascope):
        work = self.scratch()
        shell.run(rdmascope, "import", self.folder / "vmcore", "-o", "a.rdmascope", cwd=work)
        self.assert_queues(Store(work / "a.rdmascope"), self.truth)

    def test_debian_packages(self):
        root = self.scratch()
        (cli,), (gui,) = self.packages.glob("rdmascope_*.deb"), self.packages.glob("rdmascope-gui_*.deb")
        self.assertNotIn("qt", shell.run("dpkg-deb", "--field", cli, "Depends"))
        shell.run("apt-get", "install", "--simulate", cli, gui)
        for package in cli, gui:
            shell.run("dpkg-deb", "--extract", package, root)
        share = root / "usr/share"
        self.assert_imports_a_dump(root / "usr/bin/rdmascope")
        self.assertIn("--shard", shell.run("man", "--warnings", "-l", share / "man/man1/rdmascope.1"))
        shell.run("desktop-file-validate", share / "applications/rdmascope.desktop")
        self.assertTrue((share / "icons/hicolor/scalable/apps/rdmascope.svg").exists())
        self.assertTrue((share / "mime/packages/rdmascope.xml").exists())
        (extcap,) = root.glob("usr/lib/*/wireshark/extcap/rdmascope")
        self.assertIn("extcap {", shell.run(extcap, "--extcap-interfaces"))

        complete = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _rdmascope "$1"; echo "${COMPREPLY[@]}"'
        for words, expected in (["imp"], "import\n"), (["batch", "--sh"], "--shard\n"):
            script = share / "bash-completion/completions/rdmascope"
            self.assertEqual(expected, shell.run("bash", "-c", complete, script, root / "usr/bin/rdmascope", *words))

        command = ["timeout", "3", root / "usr/bin/rdmascope", "gui", share / "rdmascope/samples/soft-roce.rdmascope"]
        environment = os.environ | {"QT_QPA_PLATFORM": "offscreen", "XDG_CONFIG_HOME": str(root), "XDG_RUNTIME_DIR": str(root)}
        self.assertEqual(124, subprocess.run(command, env=environment, check=False).returncode, "the window stays open")

    def test_the_archive_needs_nothing_from_its_host(self):
        work, kernel = self.scratch(), debian.current_kernel()
        system = Initramfs(kernel, work / "root")
        (archive,) = self.packages.glob("*.tar.xz")
        (work / "root/opt").mkdir()
        shell.run("tar", "xf", archive, "--strip-components=1", "-C", work / "root/opt")
        system.add_file(self.folder / "vmcore", "vmcore")
        (work / "root/windows.log").write_text("mlx5_core 0000:01:00.0: device's health compromised\n", encoding="utf-16")
        with Guest(Machine(kernel, system.pack(work / "initrd"), work, ram_mb=768)) as guest:
            self.assertEqual("", guest.run("find /usr -name '*.so' -o -name '*.so.*'"))
            guest.run("ln -s /opt/bin/rdmascope /usr/bin && rdmascope import /vmcore -o a.rdmascope")
            self.assertIn("health compromised", guest.run("rdmascope list /windows.log log_lines"))
            guest.fetch(work / "out")
        self.assert_queues(Store(work / "out/a.rdmascope"), self.truth)

    def test_a_clone_builds_and_installs_without_qt(self):
        work = self.scratch()
        shell.run("git", "clone", "--quiet", cache.LAB.parent.parent.as_uri(), work / "clone")
        options = ["-DRDMASCOPE_GUI=OFF", "-DRDMASCOPE_TESTS=OFF", "-DCMAKE_DISABLE_FIND_PACKAGE_Qt6=ON"]
        shell.run("cmake", "-B", "build", "-DCMAKE_BUILD_TYPE=None", *options, cwd=work / "clone")
        shell.run("cmake", "--build", work / "clone/build", "--parallel", os.cpu_count())
        shell.run("cmake", "--install", work / "clone/build", "--prefix", work / "prefix")
        shell.run("rm", "-rf", work / "clone")
        self.assert_imports_a_dump(work / "prefix/bin/rdmascope")
