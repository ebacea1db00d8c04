#include "model/send_engine.h"

#include "model/columns.h"

namespace rdmascope {

const Table& SdmaEngine::table() const {
    static const std::vector<Column> columns{
        {"device", &SdmaEngine::device, "Device", role::key},
        {"engine", &SdmaEngine::engine, "Its number", role::id},
        {"state", &SdmaEngine::state, "The driver's state for it, such as s99_running"},
        {"depth", &SdmaEngine::depth, "Descriptors in its ring"},
        {"pending", &SdmaEngine::pending, "Descriptors that the driver has not seen finish", role::moving},
        {"cpu", &SdmaEngine::cpu, "The CPU that takes its interrupts", role::minor},
        {"ring_full", &SdmaEngine::ring_full, "Times that a packet found no room", role::counter},
        {"errors", &SdmaEngine::errors, "Error interrupts", role::counter},
    };
    static const Table table{"sdma_engines", "sdma_engine", "hfi1 send DMA engines", make_row<SdmaEngine>, columns};
    return table;
}

const Table& SdmaDescriptor::table() const {
    static const std::vector<Column> columns{
        {"device", &SdmaDescriptor::device, "Device", role::key},
        {"engine", &SdmaDescriptor::engine, "Engine", role::id},
        {"seq", &SdmaDescriptor::seq, "Order in the ring, oldest first", role::incidental},
        {"slot", &SdmaDescriptor::slot, "Slot in the ring", role::key},
        {"state", &SdmaDescriptor::state, "pending or consumed"},
        {"address", &SdmaDescriptor::address, "Bus address of the data", role::address | role::sensitive},
        {"length", &SdmaDescriptor::length, "Bytes"},
        {"is_first", &SdmaDescriptor::is_first, "1 if it starts a packet"},
        {"is_last", &SdmaDescriptor::is_last, "1 if it ends one"},
    };
    static const Table table{"sdma_descriptors", "sdma_descriptor", "Pieces of packets in hfi1 send DMA rings",
                             make_row<SdmaDescriptor>, columns};
    return table;
}

const Table& SendContext::table() const {
    static const std::vector<Column> columns{
        {"device", &SendContext::device, "Device", role::key},
        {"send_context", &SendContext::send_context, "The driver's index", role::id},
        {"hw_context", &SendContext::hw_context, "The adapter's number"},
        {"type", &SendContext::type, "kernel, vl15, ack or user"},
        {"flags", &SendContext::flags, "ENABLED, HALTED, FROZEN, ..."},
        {"credits", &SendContext::credits, "Its size in 64-byte blocks"},
        {"fill", &SendContext::fill, "Blocks that the driver has ever written; NULL for a process's context",
         role::moving},
        {"free", &SendContext::free, "Blocks that it has seen freed", role::moving},
        {"newly_freed", &SendContext::newly_freed, "Blocks that the adapter has returned since", role::moving},
        {"in_flight", &SendContext::in_flight, "Blocks written and not yet returned", role::moving},
    };
    static const Table table{"send_contexts", "send_context", "hfi1 send contexts and their credit returns",
                             make_row<SendContext>, columns};
    return table;
}

} // namespace rdmascope
