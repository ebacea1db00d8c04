// SPDX-License-Identifier: GPL-2.0
/* Open two user contexts on /dev/hfi1_0 and map their rings, as PSM does; then sleep in the background. */
#include <err.h>
#include <fcntl.h>
#include <rdma/hfi/hfi1_user.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

static void map(int fd, __u64 token, size_t size, int prot) {
    if (mmap(NULL, size, prot, MAP_SHARED, fd, token & ~4095ULL) == MAP_FAILED)
        err(1, "mmap %#llx", token);
}

static void open_context(void) {
    struct hfi1_user_info user = {.userversion = HFI1_USER_SWMAJOR << 16 | HFI1_USER_SWMINOR};
    struct hfi1_ctxt_info ctxt;
    struct hfi1_base_info base;
    int fd = open("/dev/hfi1_0", O_RDWR);

    if (fd < 0 || ioctl(fd, HFI1_IOCTL_ASSIGN_CTXT, &user) || ioctl(fd, HFI1_IOCTL_CTXT_INFO, &ctxt) ||
        ioctl(fd, HFI1_IOCTL_USER_INFO, &base))
        err(1, "/dev/hfi1_0");
    map(fd, base.rcvhdr_bufbase, (size_t)ctxt.rcvhdrq_cnt * ctxt.rcvhdrq_entsize, PROT_READ);
    map(fd, base.rcvegr_bufbase, (size_t)ctxt.egrtids * ctxt.rcvegr_size, PROT_READ);
    map(fd, base.sc_credits_addr, 4096, PROT_READ);
}

int main(void) {
    int ready[2];
    char c = 0;
    pid_t child;

    if (pipe(ready) || (child = fork()) < 0)
        err(1, "fork");
    if (child) {
        close(ready[1]);
        return read(ready[0], &c, 1) != 1;
    }
    open_context();
    open_context();
    if (write(ready[1], &c, 1) != 1)
        return 1;
    for (;;)
        pause();
}
