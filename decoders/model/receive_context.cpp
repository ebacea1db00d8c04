#include "model/receive_context.h"

#include "model/columns.h"

namespace rdmascope {

const Table& ReceiveContext::table() const {
    static const std::vector<Column> columns{
        {"device", &ReceiveContext::device, "Device", role::key},
        {"ctxt", &ReceiveContext::ctxt, "Its number", role::id},
        {"type", &ReceiveContext::type, "kernel or user"},
        {"mode", &ReceiveContext::mode, "How new entries are told: tail or sequence"},
        {"depth", &ReceiveContext::depth, "Entries in its header queue"},
        {"pending", &ReceiveContext::pending, "Packets not yet handled; NULL for a process's context", role::moving},
        {"comm", &ReceiveContext::comm, "The process that opened it"},
        {"send_context", &ReceiveContext::send_context, "Its send context"},
        {"eager_buffers", &ReceiveContext::eager_buffers, "Number of eager buffers", role::minor},
        {"eager_buffer_size", &ReceiveContext::eager_buffer_size, "Bytes in each", role::minor},
    };
    static const Table table{"receive_contexts", "receive_context", "hfi1 receive contexts", make_row<ReceiveContext>,
                             columns};
    return table;
}

const Table& UserMapping::table() const {
    static const std::vector<Column> columns{
        {"device", &UserMapping::device, "Device", role::key},
        {"ctxt", &UserMapping::ctxt, "Receive context", role::id},
        {"buffer", &UserMapping::buffer, "header_queue, eager, tail or credits", role::key},
        {"buffer_index", &UserMapping::buffer_index, "Which eager buffer", role::key},
        {"pid", &UserMapping::pid, "Process", role::key},
        {"comm", &UserMapping::comm, "Its name"},
        {"verdict", &UserMapping::verdict,
         "right; bus if mapped from the bus address; elsewhere; or unknown if no mapping was found or could be read"},
        {"length", &UserMapping::length, "Bytes"},
        {"user_address", &UserMapping::user_address, "Where the process sees it", role::address | role::sensitive},
        {"physical", &UserMapping::physical, "Where the buffer is", role::address | role::sensitive},
        {"bus", &UserMapping::bus, "Where the adapter sees it; an IOMMU makes this differ",
         role::address | role::sensitive},
        {"mapped", &UserMapping::mapped, "The physical address behind the process's mapping",
         role::address | role::sensitive},
    };
    static const Table table{"user_mappings", "user_mapping",
                             "hfi1 buffers that processes map, with the addresses on either side",
                             make_row<UserMapping>, columns};
    return table;
}

} // namespace rdmascope
