"""A guest with two Soft-RoCE devices, and the program that stages queues on them (guest/workload)."""

import json
from pathlib import Path
from typing import Any

from .cache import LAB
from .debian import Kernel
from .guest import Guest
from .initramfs import Initramfs
from .shell import LabError

Row = dict[str, Any]


def soft_roce_system(kernel: Kernel, root: Path) -> Initramfs:
    system = Initramfs(kernel, root)
    system.add_modules("qemu_fw_cfg", "crc32_generic", "veth", "rdma_rxe", "rdma_ucm")
    system.add_debian_programs("bin/ip", "usr/bin/rdma", "usr/bin/rping", "usr/bin/tcpdump", "sbin/kexec")
    system.add_debian_programs("usr/bin/ib_write_bw", "usr/bin/ib_send_bw")
    system.add_verbs_provider("rxe")
    system.compile("usr/bin/workload", sorted((LAB / "guest/workload").glob("*.c")))
    for script in ("soft-roce-up", "save-rdma-output"):
        system.add_file(LAB / "guest" / script, f"usr/bin/{script}")
    return system


def bring_up(guest: Guest) -> None:
    """Also starts a listener, so that there is a connection id, owned by a second process."""
    guest.run("modprobe qemu_fw_cfg && soft-roce-up")
    guest.run("rping -s -a 192.0.2.2 -p 7174 & until rdma res show cm_id | grep -q LISTEN; do sleep 0.2; done")


class Workload:
    """One run of the workload. Its commands are in guest/workload/main.c."""

    def __init__(self, guest: Guest, seed: int) -> None:
        self.guest = guest
        self.files = f"/tmp/workload-{seed}"
        guest.run(f"mkdir {self.files} && cd {self.files} && mkfifo commands answers")
        guest.run(f"cd {self.files}; (workload {seed} 2>&1; echo ended) <>commands 1<>answers &")

    def start(self, command: str) -> None:
        self.guest.run(f"echo {command} 1<>{self.files}/commands")

    def finish(self) -> str:
        answer = self.guest.run(f"head -n 1 {self.files}/answers").strip()
        if not answer.endswith("done"):
            raise LabError(f"the workload failed: {answer}")
        return answer.removesuffix("done")

    def do(self, *commands: str) -> None:
        for command in commands:
            self.start(command)
            self.finish()

    def quit(self) -> None:
        self.guest.run(f"cd {self.files}; exec 4<answers; echo quit >commands; head -n 1 <&4")

    def answer(self, command: str) -> Row:
        self.do(f"{command} answer.json")
        return json.loads(self.guest.run(f"cat {self.files}/answer.json"))

    def describe(self) -> Row:
        """The objects as they are now. Verbs hides cqns, but the kernel hands them out in order of creation."""
        truth = self.answer("describe")
        listed = [cq for cq in json.loads(self.guest.run("rdma -j res show cq")) if cq.get("pid") == truth["pid"]]
        ours = sorted(truth["cqs"], key=lambda cq: cq["dev"])
        for cq, kernels in zip(ours, sorted(listed, key=lambda cq: (cq["ifname"], cq["cqn"])), strict=True):
            if cq["cqe"] != kernels["cqe"]:
                raise LabError(f"cannot match the workload's {cq} with the kernel's {kernels}")
            cq["cqn"] = kernels["cqn"]
        for qp in truth["qps"]:
            for side in ("send", "recv"):
                qp[f"{side}_cqn"] = truth["cqs"][qp.pop(f"{side}_cq")]["cqn"]
        return truth

    def poll(self) -> Row:
        """The objects with the contents of their queues. That empties them, so it comes after any dump."""
        truth, polled = self.describe(), self.answer("poll")
        drained = {completion["wr_id"] for cq in polled["drained"] for completion in cq}
        for cq, unpolled in zip(truth["cqs"], polled["unpolled"], strict=True):
            cq["unpolled"] = unpolled
        for owner in (*truth["qps"], truth["srq"]):
            for queue in ("sends", "recvs"):
                owner[f"outstanding_{queue}"] = [i for i in owner.get(f"unreaped_{queue}", []) if i in drained]
        return truth
