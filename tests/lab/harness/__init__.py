"""Boots Debian's kernels under QEMU, stages RDMA queues in them, and keeps dumps with their right answers."""
