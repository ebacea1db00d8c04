/* SPDX-License-Identifier: GPL-2.0 */
#ifndef STANDIN_H
#define STANDIN_H
#include "hfi.h"
#include "sdma.h"

#define OUR_LID 1
#define PEER_LID 2

/* A symbol that the stock hfi1 module does not export. */
void* driver_symbol(const char* name);
#define DRIVER(name)                                                                                                   \
    ({                                                                                                                 \
        static typeof(&name) p;                                                                                        \
        p ?: (p = driver_symbol(#name));                                                                               \
    })

/* The faults that the adapter can be told to have. */
struct faults {
    int cut_after;      /* packets that the wire still carries; negative: all */
    int corrupt_in;     /* the packet, counting from 1, that gets an ICRC error */
    int missequence_in; /* likewise, a wrong sequence number */
    bool rx_masked;     /* no receive interrupts */
    bool sdma_stalled;  /* no descriptor is fetched */
    int bad_ctxt;       /* its header queue is mapped from the bus address */
};

extern struct hfi1_devdata* dd;
extern struct faults faults;
extern unsigned long hdrq_user_va[RXE_NUM_CONTEXTS];

int adapter_probe(void);
void adapter_run(void);
void adapter_interrupt(struct hfi1_ctxtdata* rcd);
unsigned int adapter_context_of(u32 qpn, bool datagram);
unsigned int adapter_entries_to_end(unsigned int ctxt);
#endif
