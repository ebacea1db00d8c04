#include "walks/core/software_ring.h"

#include "model/verbs.h"

namespace rdmascope {

Completion software_completion(Record wc, const QpNumbers& qp_numbers) {
    constexpr std::uint64_t is_receive = 1U << 7;    // IB_WC_RECV
    constexpr std::uint64_t has_immediate = 1U << 1; // IB_WC_WITH_IMM
    Completion row;
    row.origin = wc.origin;
    row.wr_id = wc["wr_id"];
    row.status = verbs::status_name(wc["status"]);
    if (const Number pointer = wc.find("qp"); !pointer)
        row.qpn = wc["qp_num"];
    else if (const auto known = qp_numbers.find(*pointer); known != qp_numbers.end())
        row.qpn = known->second;
    if (wc["status"] != 0) {
        row.vendor_err = wc["vendor_err"];
    } else {
        row.opcode = verbs::completion_opcode_name(wc["opcode"]);
        row.side = (wc["opcode"] & is_receive) != 0 ? "recv" : "send";
        row.byte_len = wc["byte_len"];
    }
    if (row.side == "recv" && (wc["wc_flags"] & has_immediate) != 0)
        row.imm = wc["ex.imm_data"];
    if (row.side == "recv" && wc["src_qp"] != 0)
        row.src_qpn = wc["src_qp"];
    row.records.push_back(std::move(wc));
    return row;
}

} // namespace rdmascope
