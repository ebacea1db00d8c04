// SPDX-License-Identifier: GPL-2.0
/*
 * An Omni-Path adapter made of RAM, for a throw-away guest. The stock driver
 * probes it; this file plays the IOMMU, the chip and the wire. The wire is a
 * mirror: what is sent to PEER_LID comes back from PEER_LID.
 */
#include <linux/dma-map-ops.h>
#include <linux/iopoll.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/vmalloc.h>
#include "standin.h"

struct hfi1_devdata* dd;
struct faults faults = {.cut_after = -1};
unsigned long hdrq_user_va[RXE_NUM_CONTEXTS];

static unsigned long lookup;
module_param(lookup, ulong, 0);
MODULE_PARM_DESC(lookup, "address of module_kallsyms_lookup_name");

void* driver_symbol(const char* name) {
    char full[80];
    void* p;

    snprintf(full, sizeof(full), "hfi1:%s", name);
    p = ((void* (*)(const char*))lookup)(full);
    if (!p)
        panic("no symbol %s", full);
    return p;
}

/*
 * The IOMMU. As with iommu-dma, coherent memory is scattered pages outside the
 * linear map, and bus addresses are handed out downwards from below 4 GiB.
 */
static DEFINE_XARRAY_FLAGS(iommu, XA_FLAGS_LOCK_IRQ);
static atomic_long_t lowest_bus_pfn = ATOMIC_LONG_INIT(0xf0000);

static dma_addr_t bus_map(void* va, size_t size) {
    unsigned long n = PFN_UP(offset_in_page(va) + size), flags, i;
    unsigned long pfn =
        round_up(atomic_long_sub_return(2 * roundup_pow_of_two(n), &lowest_bus_pfn), roundup_pow_of_two(n));

    xa_lock_irqsave(&iommu, flags);
    for (i = 0; i < n; i++)
        __xa_store(&iommu, pfn + i, PTR_ALIGN_DOWN(va, PAGE_SIZE) + i * PAGE_SIZE, GFP_ATOMIC);
    xa_unlock_irqrestore(&iommu, flags);
    return PFN_PHYS(pfn) + offset_in_page(va);
}

static void bus_unmap(dma_addr_t bus, size_t size) {
    unsigned long pfn, flags;

    xa_lock_irqsave(&iommu, flags);
    for (pfn = PFN_DOWN(bus); pfn < PFN_UP(bus + size); pfn++)
        __xa_erase(&iommu, pfn);
    xa_unlock_irqrestore(&iommu, flags);
}

/* Every mapping is contiguous at its kernel address. */
static void* bus_to_cpu(dma_addr_t bus) {
    void* page = xa_load(&iommu, PFN_DOWN(bus));

    if (!page)
        panic("DMA to unmapped bus address %pad", &bus);
    return page + offset_in_page(bus);
}

static void* op_alloc(struct device* dev, size_t size, dma_addr_t* bus, gfp_t gfp, unsigned long attrs) {
    void* va = vzalloc(size);

    if (va)
        *bus = bus_map(va, size);
    return va;
}

static void op_free(struct device* dev, size_t size, void* va, dma_addr_t bus, unsigned long attrs) {
    bus_unmap(bus, size);
    vfree(va);
}

static dma_addr_t op_map(struct device* dev, struct page* page, unsigned long offset, size_t size,
                         enum dma_data_direction dir, unsigned long attrs) {
    return bus_map(page_address(page) + offset, size);
}

static void op_unmap(struct device* dev, dma_addr_t bus, size_t size, enum dma_data_direction dir,
                     unsigned long attrs) {
    bus_unmap(bus, size);
}

static int op_mmap(struct device* dev, struct vm_area_struct* vma, void* va, dma_addr_t bus, size_t size,
                   unsigned long attrs) {
    struct hfi1_ctxtdata* rcd = ((struct hfi1_filedata*)vma->vm_file->private_data)->uctxt;
    unsigned long i;
    int err = 0;

    if (va == rcd->rcvhdrq) {
        hdrq_user_va[rcd->ctxt] = vma->vm_start;
        if (rcd->ctxt == faults.bad_ctxt) /* the bug: a bus address taken for a physical one */
            return remap_pfn_range(vma, vma->vm_start, PFN_DOWN(bus), size, vma->vm_page_prot);
    }
    for (i = 0; i < vma_pages(vma) && !err; i++)
        err = vm_insert_page(vma, vma->vm_start + PFN_PHYS(i), vmalloc_to_page(va + PFN_PHYS(vma->vm_pgoff + i)));
    return err;
}

static const struct dma_map_ops iommu_ops = {
    .alloc = op_alloc,
    .free = op_free,
    .map_page = op_map,
    .unmap_page = op_unmap,
    .mmap = op_mmap,
};

/* Register space. Only the pages that matter are distinct; the others share one. */
#define BAR_SIZE (TXE_PIO_SEND + TXE_PIO_SIZE)
#define RCV_ARRAY_ENTRIES 65536
#define PER_CONTEXT (RXE_NUM_CONTEXTS * PAGE_SIZE)
static void* bar;
#define CSR(offset) (*(volatile u64*)(bar + (offset)))
#define CTXT_CSR(ctxt, offset) CSR((offset) + 0x100 * (ctxt))

static const struct {
    u32 start, size;
} backed[] = {
    {CCE, SZ_16K},
    {CCE + SZ_1M, SZ_128K},
    {ASIC, SZ_16K},
    {MISC, SZ_16K},
    {DC_TOP_CSRS, SZ_16K},
    {RXE, SZ_16K},
    {RCV_CTXT_CTRL, SZ_64K},
    {RCV_ARRAY, RCV_ARRAY_ENTRIES * 8},
    {RXE_PER_CONTEXT_USER, PER_CONTEXT},
    {TXE, SZ_16K},
    {SEND_CTXT_CTRL, SZ_64K},
    {SEND_DMA_CTRL, SZ_16K},
    {TXE_PIO_SEND + (TXE_NUM_CONTEXTS - 24) * SZ_64K, 24 * SZ_64K}, /* given out from the top */
};

static int make_bar(void) {
    unsigned long n = PFN_DOWN(BAR_SIZE), pio = PFN_DOWN(TXE_PIO_SEND), half = PFN_DOWN(TXE_PIO_SIZE / 2), i, j;
    struct page** pages = vmalloc(n * sizeof(*pages));
    gfp_t gfp = GFP_KERNEL | __GFP_ZERO | __GFP_NOFAIL;
    struct page* rest = alloc_page(gfp);

    if (!pages)
        return -ENOMEM;
    for (i = 0; i < n; i++)
        pages[i] = rest;
    for (i = 0; i < ARRAY_SIZE(backed); i++)
        for (j = 0; j < PFN_DOWN(backed[i].size); j++)
            pages[PFN_DOWN(backed[i].start) + j] = alloc_page(gfp);
    /* A packet's first block is written through a second window on the same buffers. */
    memcpy(pages + pio + half, pages + pio, half * sizeof(*pages));
    bar = vmap(pages, n, VM_MAP, PAGE_KERNEL);
    vfree(pages);
    if (!bar)
        return -ENOMEM;

    CSR(CCE_REVISION) = 7 << CCE_REVISION_CHIP_REV_MAJOR_SHIFT | 0x11 << CCE_REVISION_CHIP_REV_MINOR_SHIFT;
    CSR(CCE_REVISION2) = ICODE_FUNCTIONAL_SIMULATOR << CCE_REVISION2_IMPL_CODE_SHIFT;
    CSR(DC_DC8051_CFG_LOCAL_GUID) = 0x0011750101000001;
    CSR(RCV_CONTEXTS) = RXE_NUM_CONTEXTS;
    CSR(RCV_ARRAY_CNT) = RCV_ARRAY_ENTRIES;
    CSR(RCV_STATUS) = RCV_STATUS_RX_RBUF_INIT_DONE_SMASK;
    CSR(SEND_CONTEXTS) = TXE_NUM_CONTEXTS;
    CSR(SEND_PIO_MEM_SIZE) = SZ_1M;
    CSR(SEND_DMA_ENGINES) = TXE_NUM_SDMA_ENGINES;
    CSR(SEND_DMA_MEM_SIZE) = 401408;
    for (i = 0; i < TXE_NUM_SDMA_ENGINES; i++)
        CTXT_CSR(i, SEND_DMA_STATUS) = SEND_DMA_STATUS_ENG_HALTED_SMASK | SEND_DMA_STATUS_ENG_CLEANED_UP_SMASK;
    return 0;
}

/* Receive side. */
static struct { u32 written, egr_index, egr_offset; } rx[RXE_NUM_CONTEXTS];

/* Datagrams go to the control context, the only one with a DMA'd tail by default. */
unsigned int adapter_context_of(u32 qpn, bool datagram) {
    return datagram ? HFI1_CTRL_CTXT : ((u8*)bar)[RCV_QP_MAP_TABLE + (qpn >> 1 & 0xff)];
}

unsigned int adapter_entries_to_end(unsigned int ctxt) {
    return dd->rcd[ctxt]->rcvhdrq_cnt - rx[ctxt].written % dd->rcd[ctxt]->rcvhdrq_cnt;
}

void adapter_interrupt(struct hfi1_ctxtdata* rcd) {
    local_irq_disable();
    while (rcd->do_interrupt(rcd, 0) == RCV_PKT_LIMIT)
        ;
    local_irq_enable();
}

/* Store a payload in the next eager space; returns the RHF's eager fields. */
static u64 store_eager(struct hfi1_ctxtdata* rcd, const void* data, u32 len) {
    typeof(*rx)* r = &rx[rcd->ctxt];
    u64 tid, rhf;

    if (r->egr_offset + len > rcd->egrbufs.rcvtid_size) {
        r->egr_index = (r->egr_index + 1) % rcd->egrbufs.alloced;
        r->egr_offset = 0;
    }
    tid = CSR(RCV_ARRAY + 8 * (rcd->eager_base + r->egr_index));
    memcpy(bus_to_cpu(((tid & RCV_ARRAY_RT_ADDR_MASK) << 12) + r->egr_offset), data, len);
    rhf = RHF_USE_EGR_BFR_SMASK | (u64)r->egr_index << RHF_EGR_INDEX_SHIFT |
          (u64)(r->egr_offset / RCV_BUF_BLOCK_SIZE) << RHF_EGR_OFFSET_SHIFT;
    r->egr_offset += round_up(len, RCV_BUF_BLOCK_SIZE);
    return rhf;
}

/* Carry one 9B packet, given without its ICRC, to a header queue. */
static void wire(struct ib_header* h) {
    u8 opcode = ib_bth_get_opcode(&h->u.oth);
    u32 ctxt = adapter_context_of(ib_bth_get_qpn(&h->u.oth), (opcode & 0xe0) == IB_OPCODE_UD);
    u32 dwords = be16_to_cpu(h->lrh[2]), hlen = (*DRIVER(hdr_len_by_opcode))[opcode];
    u32 payload = dwords * 4 - hlen - 4;
    struct hfi1_ctxtdata* rcd = dd->rcd[ctxt];
    u32 size = rcd->rcvhdrqentsize, at = size - 2 - hlen / 4, seq = rx[ctxt].written, tail;
    __le32* entry;
    u64 rhf;

    if (!faults.cut_after)
        return;
    if (faults.cut_after > 0)
        faults.cut_after--;
    swap(h->lrh[1], h->lrh[3]);

    if (faults.missequence_in && !--faults.missequence_in)
        seq += 5;
    rhf = dwords | RHF_RCV_TYPE_IB << RHF_RCV_TYPE_SHIFT | (u64)at << RHF_HDRQ_OFFSET_SHIFT |
          (u64)(seq % 13 + 1) << RHF_RCV_SEQ_SHIFT;
    if (payload)
        rhf |= store_eager(rcd, (void*)h + hlen, payload);
    if (faults.corrupt_in && !--faults.corrupt_in)
        rhf |= RHF_ICRC_ERR;
    entry = bus_to_cpu(CTXT_CSR(ctxt, RCV_HDR_ADDR) + rx[ctxt].written % rcd->rcvhdrq_cnt * size * 4);
    memcpy(entry + at, h, hlen);
    *(__le64*)(entry + size - 2) = cpu_to_le64(rhf);

    tail = ++rx[ctxt].written % rcd->rcvhdrq_cnt * size;
    CSR(RCV_HDR_TAIL + ctxt * RXE_PER_CONTEXT_SIZE) = tail;
    if (CTXT_CSR(ctxt, RCV_CTXT_CTRL) & RCV_CTXT_CTRL_TAIL_UPD_SMASK)
        *(__le64*)bus_to_cpu(CTXT_CSR(ctxt, RCV_HDR_TAIL_ADDR)) = cpu_to_le64(tail);
    if (!faults.rx_masked)
        adapter_interrupt(rcd);
}

/* Send side. Both kinds of egress produce a PBC followed by the packet. */
static struct {
    __le64 pbc;
    union {
        struct ib_header header;
        u8 bytes[SZ_16K];
    };
} packet;

static bool run_sdma(struct sdma_engine* sde) {
    u32 e = sde->this_idx, head = CTXT_CSR(e, SEND_DMA_HEAD), len = 0;
    struct hw_sdma_desc* ring = bus_to_cpu(CTXT_CSR(e, SEND_DMA_BASE_ADDR));
    u64 d;

    if (faults.sdma_stalled || head == CTXT_CSR(e, SEND_DMA_TAIL))
        return false;
    do {
        u32 n;

        d = le64_to_cpu(ring[head].qw[0]);
        n = d >> SDMA_DESC0_BYTE_COUNT_SHIFT & SDMA_DESC0_BYTE_COUNT_MASK;
        memcpy((void*)&packet + len, bus_to_cpu(d & SDMA_DESC0_PHY_ADDR_MASK), n);
        len += n;
        head = (head + 1) % sde->descq_cnt;
    } while (!(d & SDMA_DESC0_LAST_DESC_FLAG));
    CTXT_CSR(e, SEND_DMA_HEAD) = head;
    *(__le64*)bus_to_cpu(CTXT_CSR(e, SEND_DMA_HEAD_ADDR)) = cpu_to_le64(head);
    local_irq_disable();
    DRIVER(sdma_engine_interrupt)(sde, sde->progress_mask);
    local_irq_enable();
    wire(&packet.header);
    return true;
}

static bool run_pio(struct send_context* sc) {
    static unsigned long sent[TXE_NUM_CONTEXTS]; /* in blocks */
    unsigned long *n = &sent[sc->hw_context], was = sc->free;
    void* ring = (void __force*)sc->base_addr;
    bool busy = *n != sc->fill;
    __le64* credits;
    u32 len = 0;

    if (busy) {
        do {
            memcpy((void*)&packet + len, ring + (*n)++ % sc->credits * PIO_BLOCK_SIZE, PIO_BLOCK_SIZE);
            len += PIO_BLOCK_SIZE;
        } while (len < (le64_to_cpu(packet.pbc) & PBC_LENGTH_DWS_MASK) * 4);
        credits = bus_to_cpu(CTXT_CSR(sc->hw_context, SEND_CTXT_CREDIT_RETURN_ADDR));
        credits[sc->hw_context % 8] = cpu_to_le64((*n & CR_COUNTER_MASK) | CR_CREDIT_RETURN_DUE_TO_THRESHOLD_SMASK);
        wire(&packet.header);
    }
    if (sc->credit_intr_count) {
        local_irq_disable();
        DRIVER(sc_group_release_update)(dd, sc->hw_context);
        local_irq_enable();
    }
    return busy || sc->free != was;
}

/* Run until the chip and the driver's send engine are both idle. */
void adapter_run(void) {
    bool busy;
    int i;

    do {
        busy = false;
        drain_workqueue(dd->pport->hfi1_wq);
        for (i = 0; i < dd->num_sdma; i++)
            busy |= run_sdma(&dd->per_sdma[i]);
        for (i = 0; i < dd->num_send_contexts; i++)
            if (dd->send_contexts[i].sc)
                busy |= run_pio(dd->send_contexts[i].sc);
    } while (busy);
}

/* Probing. The steps that need PCIe, firmware or a cable are replaced while it runs. */
static int succeed(void) {
    return 0;
}

static int attach_bar(struct hfi1_devdata* d, struct pci_dev* pdev) {
    d->kregbase1 = (u8 __iomem*)bar;
    d->rcvarray_wc = d->kregbase1 + RCV_ARRAY;
    d->base2_start = RCV_ARRAY + RCV_ARRAY_ENTRIES * 8;
    d->kregbase2 = d->kregbase1 + d->base2_start;
    d->piobase = d->kregbase1 + TXE_PIO_SEND;
    d->revision = CSR(CCE_REVISION);
    d->flags |= HFI1_PRESENT;
    return 0;
}

static int name_port(struct hfi1_pportdata* ppd) {
    ppd->guids[HFI1_PORT_GUID_INDEX] = ppd->dd->base_guid;
    return 0;
}

static struct detour {
    const char* name;
    void* to;
    struct kprobe probe;
} detours[] = {
    {"hfi1_pcie_ddinit", attach_bar},
    {"bringup_serdes", name_port},
    {"hfi1_pcie_init"},
    {"pcie_speeds"},
    {"do_pcie_gen3_transition"},
    {"tune_pcie_caps"},
    {"msix_initialize"},
    {"msix_request_irqs"},
    {"set_up_i2c"},
    {"eprom_init"},
    {"get_platform_config"},
    {"parse_platform_config"},
    {"hfi1_firmware_init"},
    {"load_firmware"},
};

static int take_detour(struct kprobe* p, struct pt_regs* regs) {
    instruction_pointer_set(regs, (unsigned long)(container_of(p, struct detour, probe)->to ?: succeed));
    return 1;
}

/* Having a post handler tells kprobes that the instruction pointer may change. */
static void after_detour(struct kprobe* p, struct pt_regs* regs, unsigned long flags) {}

static int config_read(struct pci_bus* bus, unsigned int devfn, int where, int size, u32* value) {
    *value = 0;
    return 0;
}

static int config_write(struct pci_bus* bus, unsigned int devfn, int where, int size, u32 value) {
    return 0;
}

int adapter_probe(void) {
    static struct pci_ops ops = {.read = config_read, .write = config_write};
    static struct pci_sysdata sysdata;
    static struct pci_bus bus;
    static struct pci_dev bridge = {.bus = &bus};
    struct pci_dev* pdev = kzalloc(sizeof(*pdev), GFP_KERNEL | __GFP_NOFAIL);
    struct ib_event event = {.event = IB_EVENT_PORT_ACTIVE, .element.port_num = 1};
    int (*probe)(struct pci_dev*, const struct pci_device_id*) = driver_symbol("init_one");
    struct hfi1_pportdata* ppd;
    int err, n;

    bus = (struct pci_bus){.ops = &ops, .sysdata = &sysdata, .self = &bridge};
    pdev->bus = &bus;
    pdev->vendor = PCI_VENDOR_ID_INTEL;
    pdev->device = PCI_DEVICE_ID_INTEL0;
    pdev->dma_mask = pdev->dev.coherent_dma_mask = DMA_BIT_MASK(64);
    pdev->dev.dma_mask = &pdev->dma_mask;
    pdev->dev.init_name = "0000:81:00.0";
    device_initialize(&pdev->dev);
    set_dma_ops(&pdev->dev, &iommu_ops);
    err = make_bar() ?: device_add(&pdev->dev);
    pdev->driver = driver_symbol("hfi1_pci_driver");
    pdev->dev.driver = &pdev->driver->driver;

    for (n = 0; n < ARRAY_SIZE(detours) && !err; n += !err) {
        detours[n].probe = (struct kprobe){
            .addr = driver_symbol(detours[n].name),
            .pre_handler = take_detour,
            .post_handler = after_detour,
        };
        err = register_kprobe(&detours[n].probe);
    }
    err = err ?: probe(pdev, NULL);
    while (n--)
        unregister_kprobe(&detours[n].probe);
    if (err)
        return err;

    /* What link training and the fabric manager would have done. */
    dd = pci_get_drvdata(pdev);
    ppd = dd->pport;
    ppd->lid = OUR_LID;
    ppd->link_width_active = OPA_LINK_WIDTH_4X;
    ppd->host_link_state = HLS_UP_ACTIVE;
    ppd->linkup = 1;
    DRIVER(sdma_all_running)(dd);
    for (n = 0; n < dd->num_sdma; n++) {
        struct sdma_engine* sde = &dd->per_sdma[n];
        bool running;

        /* An engine starts by halting, which the chip reports as an error. */
        DRIVER(sdma_engine_error)(sde, SEND_DMA_ENG_ERR_STATUS_SDMA_HALT_ERR_SMASK);
        if (read_poll_timeout(__sdma_running, running, running, 1000, 5 * USEC_PER_SEC, false, sde))
            return -ETIMEDOUT;
    }
    event.device = &dd->verbs_dev.rdi.ibdev;
    ib_dispatch_event(&event);
    return 0;
}
