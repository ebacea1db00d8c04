// The vendor codes are those of NVIDIA's dpcp library; the health and command codes are the kernel driver's.

#include "mlx5/syndromes.h"

#include <fmt/core.h>

#include <array>

namespace rdmascope::mlx5 {
namespace {

struct Meaning {
    std::uint8_t code;
    const char* text;
};

Text look_up(std::span<const Meaning> meanings, std::uint64_t code) {
    for (const Meaning& meaning : meanings)
        if (meaning.code == code)
            return meaning.text;
    return std::nullopt;
}

/// A fault in address translation is one of these, plus a cause in the low three bits.
constexpr Meaning translation_steps[]{
    {0x10, "the fetch of a work request"},
    {0x18, "an atomic operation"},
    {0x20, "an RDMA read"},
    {0x28, "access to a receive buffer"},
    {0x30, "access to a data buffer"},
    {0x38, "an RDMA write"},
    {0x50, "a read of the data to send, or a window bind"},
    {0x60, "fetching a descriptor"},
    {0x78, "a fast registration"},
    {0xc0, "an RDMA write with immediate data"},
    {0xc8, "invalidating a key"},
};

constexpr std::array translation_causes{
    "the adapter gives no cause",
    "the PCIe access failed",
    "the key is not of this QP's protection domain",
    "the key does not allow this access",
    "the access runs outside the registered range",
    "encryption failed",
    "the bus aborted the access, or the page was absent",
    "the translation unit itself failed",
};

constexpr Meaning vendor_syndromes[]{
    {0x00, "the adapter saw no fault"},
    {0x40, "the CQ is not valid"},
    {0x41, "the CQ overflowed"},
    {0x42, "the CQ's memory could not be reached"},
    {0x43, "the CQ met a network fault"},
    {0x44, "the CQ was already in error"},
    {0x45, "the CQ was locked"},
    {0x48, "the QP went to error because its CQ is not valid"},
    {0x49, "the QP went to error because its CQ overflowed"},
    {0x4a, "the QP went to error because its CQ's memory could not be reached"},
    {0x4b, "the QP went to error because its CQ met a network fault"},
    {0x4c, "the QP went to error because its CQ was in error"},
    {0x4d, "the QP went to error because its CQ was locked"},
    {0x58, "a WAIT request did not succeed"},
    {0x59, "a signature context (PSV) did not pass its check"},
    {0x5a, "the data's signature was wrong"},
    {0x5b, "the connection-resilience feature reported a fault"},
    {0x68, "the work request is malformed"},
    {0x69, "the message is longer than the largest allowed"},
    {0x6a, "the message is longer than the MTU"},
    {0x6b, "the datagram's address belongs to another protection domain"},
    {0x6c, "the datagram's address is for another port"},
    {0x6d, "this type of QP cannot carry out this opcode"},
    {0x6e, "the work request declares too few segments"},
    {0x6f, "the inline data runs past the end of the work request"},
    {0x70, "a scatter list holds inline data"},
    {0x71, "the work request's opcode is reserved"},
    {0x72, "the bus failed while a descriptor was fetched"},
    {0x73, "the bus failed while the data to send was read"},
    {0x74, "the datagram is addressed to a reserved GID"},
    {0x75, "the datagram's LID and GID do not go together"},
    {0x76, "the datagram uses a reserved key"},
    {0x77, "the gather list is longer than its work request"},
    {0x80, "the peer did not answer in time"},
    {0x81, "the peer did not answer, and every retry was used up"},
    {0x82, "a later answer showed that an earlier one was lost (implied NAK)"},
    {0x83, "answers kept getting lost (implied NAKs) until the retries were used up"},
    {0x84, "the peer reported a packet out of sequence"},
    {0x85, "the peer kept reporting packets out of sequence until the retries were used up"},
    {0x86, "the peer's answers came with opcodes in the wrong order"},
    {0x87, "the peer had no receive posted, and every RNR retry was used up"},
    {0x88, "the peer refused access to its memory (NAK)"},
    {0x89, "the peer could not carry out the operation (NAK)"},
    {0x8a, "the peer rejected the request as invalid (NAK)"},
    {0x8b, "the peer's acknowledgement header (AETH) was not valid"},
    {0x8c, "a packet had an opcode that is not valid"},
    {0x8d, "the peer's requests came with opcodes in the wrong order"},
    {0x8e, "a packet's length does not fit the path MTU"},
    {0x8f, "the SRQ could not be used"},
    {0x90, "the QP does not allow remote reads"},
    {0x91, "the QP does not allow remote atomics"},
    {0x92, "the QP does not allow remote writes"},
    {0x93, "a page of an on-demand region was absent"},
    {0x94, "a packet had the wrong PSN"},
    {0x95, "the QP was suspended"},
    {0x96, "the QP was suspended with a NAK still to send"},
    {0x97, "the retries were used up"},
    {0x98, "the QP that fetches virtio descriptors failed"},
    {0x99, "the peer gave up in the middle of a message"},
    {0x9a, "the XRC domain does not match"},
    {0x9b, "packets for an XRC SRQ came in the wrong order"},
    {0x9c, "NVMe emulation failed"},
    {0x9d, "the adapter's GGA unit reported a fault"},
    {0x9e, "the adapter's ACE unit reported a fault"},
    {0x9f, "the adapter's GTA unit reported a fault"},
    {0xd0, "the end-to-end credits could not be read"},
    {0xd1, "the address of an atomic operation is not aligned"},
    {0xd2, "more reads and atomics were in flight than the QP allows"},
    {0xd3, "a read or an atomic operation is too long"},
    {0xd4, "a send or a read response is longer than the buffer for it"},
    {0xd5, "an RDMA write is too long"},
    {0xd6, "the work queue held no request"},
    {0xd7, "the work queue ran out"},
    {0xd8, "the bus failed while a work request was read"},
    {0xd9, "an atomic operation or a write could not be done"},
    {0xda, "a read response had the wrong length"},
    {0xdb, "an RDMA write with immediate data is too long"},
    {0xdc, "the bus failed while the address of the next work request was read"},
    {0xdd, "the on-demand paging hardware failed"},
    {0xe0, "a DC connection was cleaned up"},
    {0xe2, "a packet came on another service level"},
    {0xe3, "an offloaded QP ran out of work requests"},
    {0xe4, "a send or a read response is too long for an offloaded QP"},
    {0xe5, "the execution unit answered with an error"},
    {0xf0, "the packet was dropped"},
    {0xf1, "a DC connection was made again"},
    {0xf2, "a DC connection was refused (CNAK)"},
    {0xf3, "a repeated DC connection was acknowledged"},
    {0xf4, "the paired QP failed"},
    {0xf5, "software moved the QP to error"},
    {0xf6, "software moved the QP from error to reset"},
    {0xf7, "the connection was ended"},
    {0xf8, "software destroyed the QP"},
    {0xf9, "flushed, because the QP was already in error"},
    {0xfa, "the QP went to error because its connection was ended"},
    {0xfb, "a DC connection was acknowledged (CACK)"},
    {0xfc, "a DC connection was refused until the retries were used up"},
    {0xfd, "the receive queue was drained"},
    {0xfe, "an accelerator in the adapter failed"},
    {0xff, "the adapter's URB unit reported a fault"},
};

constexpr Meaning health_syndromes[]{
    {0x01, "the firmware failed one of its own checks"},
    {0x07, "one of the adapter's processors stopped answering"},
    {0x08, "a hardware fault that the adapter cannot recover from"},
    {0x09, "the firmware's checksum is wrong"},
    {0x0a, "the adapter could not read its context memory from the host over PCIe"},
    {0x0b, "a fatal hardware fault"},
    {0x0c, "the queue of asynchronous events overflowed"},
    {0x0d, "an event queue failed"},
    {0x0e, "an event was meant for a queue that does not exist"},
    {0x0f, "a fault that the driver calls FFSER and does not describe"},
    {0x10, "the adapter is too hot"},
};

constexpr Meaning fatal_sensors[]{
    {1, "reads from the adapter return all ones: it is gone from the PCIe bus"},
    {2, "the kernel took the adapter's PCIe channel offline"},
    {3, "the adapter's interface is disabled"},
    {4, "the adapter is being reset by software"},
    {5, "the firmware reported a fault and asked for a reset"},
};

constexpr Meaning command_statuses[]{
    {0x00, "the command succeeded"},
    {0x01, "the firmware failed inside"},
    {0x02, "the firmware does not support this command or its modifier"},
    {0x03, "a parameter is out of range or not supported"},
    {0x04, "the adapter is not in a state for this command"},
    {0x05, "the command names an object that does not exist or is not the caller's"},
    {0x06, "the object is busy"},
    {0x08, "the command asks for more than the adapter's limits allow"},
    {0x09, "the object is not in a state for this command, or is still in use"},
    {0x0a, "an index is out of range"},
    {0x0f, "the adapter has run out of resources"},
    {0x10, "the QP is not in a state for this command"},
    {0x30, "the management packet was bad and was dropped"},
    {0x40, "the CQ holds more entries than its new size has room for"},
    {0x50, "the command's input has the wrong length"},
    {0x51, "the command's output has the wrong length"},
};

} // namespace

Text explain_vendor_syndrome(std::uint64_t vendor) {
    constexpr std::uint64_t cause_mask = 0x07;
    constexpr std::uint64_t rnr_nak = 0xa0;
    constexpr std::uint64_t timer_mask = 0x1f;
    if ((vendor & ~timer_mask) == rnr_nak)
        return fmt::format("no receive was posted (RNR NAK with timer code {})", vendor & timer_mask);
    if (const Text step = look_up(translation_steps, vendor & ~cause_mask))
        return fmt::format("memory fault during {}: {}", *step, translation_causes.at(vendor & cause_mask));
    return look_up(vendor_syndromes, vendor);
}

Text explain_hardware_syndrome(std::uint64_t vendor, std::uint64_t hardware) {
    // The driver's maintainers decoded these two in public threads.
    if (vendor == 0x52 && hardware == 0x93)
        return "the memory key had already been freed";
    if (vendor == 0x78 && hardware == 0x0f)
        return "the registration (UMR) has more entries than its key has room for";
    return std::nullopt;
}

Text explain_health_syndrome(std::uint64_t syndrome) {
    return look_up(health_syndromes, syndrome);
}

Text explain_fatal_sensor(std::uint64_t sensor) {
    return look_up(fatal_sensors, sensor);
}

Text explain_command_status(std::uint64_t status) {
    return look_up(command_statuses, status);
}

} // namespace rdmascope::mlx5
