#include "trace/tracepoints.h"

#include <deque>
#include <re2/re2.h>

namespace rdmascope {
namespace {

struct System {
    System(const char* system_name, const char* pattern) : name(system_name), tracepoints(pattern, RE2::Latin1) {}

    const char* name;
    RE2 tracepoints; ///< How their names start.
};

const std::deque<System>& systems() {
    static const std::deque<System> all = [] {
        std::deque<System> list;
        list.emplace_back("rdma_core", "cq_(alloc|drain_complete|free|modify|poll|process|reschedule|schedule)|"
                                       "mr_(alloc|dereg|integ_alloc)$");
        list.emplace_back("rdma_cma", "cm_");
        list.emplace_back("ib_cma", "icm_");
        list.emplace_back("ib_mad", "ib_mad_");
        list.emplace_back("ib_umad", "ib_umad_");
        list.emplace_back("rpcrdma", "(xprt|svc|rpc)rdma_");
        list.emplace_back("rtrs_clt", "rtrs_(clt|rdma)_");
        list.emplace_back("rtrs_srv", "send_io_resp_imm");
        list.emplace_back("irdma_cm", "irdma_");
        list.emplace_back("mlx5", "mlx5e?_");
        list.emplace_back("hns_roce", "hns_(s?[sr]q_|ae_info|mr$|buf_attr|cmdq_)");
        list.emplace_back("rvt_cq", "rvt_(cq_|create_cq)");
        list.emplace_back("rvt_mr", "rvt_(mr_|map_mr|sge_)");
        list.emplace_back("rvt_qp", "rvt_(qpinsert|qpremove|rnrnak)");
        list.emplace_back("rvt_rc", "rvt_rc_");
        list.emplace_back("rvt_tx", "rvt_(post_one|qp_send)");
        list.emplace_back("rvt", "rvt_");
        list.emplace_back("hfi1_ibhdrs", "(input|(\\w+_)?output)_ibhdr");
        list.emplace_back("hfi1_ctxts", "hfi1_(ctxt_info|uctxtdata)|ctxt_rsm_hist");
        list.emplace_back("hfi1_dbg", "hfi1_[A-Z]");
        list.emplace_back("hfi1_iowait", "hfi1_iowait_");
        list.emplace_back("hfi1_misc", "hfi1_(fault_|interrupt|write_rcvarray)");
        list.emplace_back("hfi1_mmu", "hfi1_mmu_(mem|rb)_");
        list.emplace_back("hfi1_rc", "hfi1_(ack|rc_ack|rc_completion|rcv_error|sendcomplete)");
        list.emplace_back("hfi1_rx", "hfi1_(mmu_invalidate|rcvhdr|receive_interrupt)");
        list.emplace_back("hfi1_tid", "hfi1_(eflags|exp_tid|msg|opfn|put_tid|rcv_tid|rsp|sender|sge_check|tid)");
        list.emplace_back("hfi1_tx", "hfi1_|bct_[gs]et");
        return list;
    }();
    return all;
}

} // namespace

bool is_rdma_system(std::string_view system) {
    static const RE2 names("(rdma|ib|rtrs|irdma|mlx[45]|rvt|hfi1|hns_roce|rpcrdma|bnxt_re|efa|siw|rxe|sif)(_.*)?",
                           RE2::Latin1);
    return RE2::FullMatch(system, names);
}

Text rdma_system_of(std::string_view tracepoint) {
    for (const System& system : systems())
        if (re2::StringPiece name = tracepoint; RE2::Consume(&name, system.tracepoints))
            return system.name;
    return std::nullopt;
}

} // namespace rdmascope
