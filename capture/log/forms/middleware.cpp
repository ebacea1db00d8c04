// Completion errors as libraries and benchmarks print them. Each has its own idea of which numbers are hex.

#include "log/reading.h"
#include "log/status_words.h"

#include <fmt/core.h>

namespace rdmascope::logs {
namespace {

/// PyTorch quotes NCCL's warning again, without its prefix, in each exception.
void read_nccl(const Match& match, Reading& reading) {
    std::string message;
    for (const char* name : {"peer", "peer_port", "_status", "_opcode", "vendor_err"})
        message += match.text(name).value_or("") + ' ';
    const bool is_new = reading.completions().is_first_sight(message);
    const bool is_quotation = match.text("peer") && match.lead.find("WARN") == std::string::npos;
    if (is_new || !is_quotation)
        from_consumer(match, reading);
}

Text verbs_opcode(const std::string& ucx_opcode) {
    static const std::map<std::string, std::string> renamed{{"SEND_IMM", "SEND_WITH_IMM"},
                                                            {"SEND_INV", "SEND_WITH_INV"},
                                                            {"RDMA_WRITE_IMM", "RDMA_WRITE_WITH_IMM"},
                                                            {"COMPARE_SWAP", "ATOMIC_CMP_AND_SWP"},
                                                            {"CSWAP", "ATOMIC_CMP_AND_SWP"},
                                                            {"FETCH_ADD", "ATOMIC_FETCH_AND_ADD"},
                                                            {"MASKED_COMPARE_SWAP", "MASKED_ATOMIC_CMP_AND_SWP"},
                                                            {"MASKED_CSWAP", "MASKED_ATOMIC_CMP_AND_SWP"},
                                                            {"MASKED_FETCH_ADD", "MASKED_ATOMIC_FETCH_AND_ADD"}};
    const auto found = renamed.find(ucx_opcode);
    return found == renamed.end() ? ucx_opcode : found->second;
}

/// The QP's type says nothing of the side: releases before 1.15 call an SRQ "RC".
template <Voice Speaker>
void read_ucx_request(const Match& match, Reading& reading) {
    Completion row = completion_in(match);
    if (const Text opcode = match.text("_opcode")) {
        row.opcode = verbs_opcode(*opcode);
        row.side = "send";
    } else if (match.text("qp_type") == "SRQ") {
        row.side = "recv";
    }
    if (const Number lid = match.number("dlid"))
        row.peer = fmt::format("LID {}", *lid);
    reading.completions().add(std::move(row), match, Speaker);
}

/// Other providers than verbs have numbers of their own.
void read_libfabric(const Match& match, Reading& reading) {
    if (status_from_words(match.text("_words").value_or("")) == match.number("_status"))
        from_consumer(match, reading);
}

} // namespace

Forms middleware_forms() {
    const std::string ucx_opcode = R"({_opcode:(MASKED_)?(SEND|RDMA_|COMPARE_|CSWAP|FETCH_|NOP|UMR)\w*})";
    return {
        {"completion from|completion with",
         R"(Got completion (from peer {peer:[^\s<]+?}(<{peer_port:d} >?)? )?with (error|status)=(\w+\()?{_status:d}\)?,? )"
         R"((opcode|wr_id)<cut>{...}vendor_? err={vendor_err:n})",
         read_nccl,
         "reporter=NCCL,_follows=1",
         {R"(\bhca {device:w})", R"(opcode={_opcode:[-\w]+})", R"(err \d+ \({request:\w+}\))",
          R"(req_type={request:w})", R"(localGid {sgid:[\da-f:.]+})", R"(remoteGids? {dgid:[\da-f:.]+})"}},
        {"cqe", R"(Got CQE with error \({...}wr_id={wr_id:n}, qp_num={qpn:n}\))", from_other_line, "reporter=NCCL"},
        {"Call to ibv_", R"(Call to ibv_\w+ failed)", as_line},
        {"completion with",
         R"(Got completion with error {_status:d}, (vendor )?code={vendor_err:x}(, dest rank={peer_rank:d})?)",
         from_consumer, "reporter=MVAPICH"},

        {"wqe[",
         Pattern(
             R"(Error on QP {qpn:x} wqe\[{wqe_index:d}\]:<cut>{...}\(synd {_syndrome:x} vend {vendor_err:x}[^()]*\))"
             "( opcode " +
             ucx_opcode + ")?"),
         read_ucx_request<Voice::consumer>, "family=mlx5,reporter=UCX"},
        {"synd",
         R"((\bon {device:w}:{port:d}(/\w+)? )?\(synd {_syndrome:x} vend<cut> {vendor_err:x}( hw_synd {hw_syndrome_type:d}/{hw_syndrome:d}|[\s)]))",
         from_consumer,
         "family=mlx5,reporter=UCX",
         {R"({_side:strides} \d)"}},
        {"wqe[",
         Pattern(R"(\b{qp_type:RC|UC|UD|DC[IT]?|SRQ|XRC|GGA|UNKNOWN} QP {qpn:x} wqe\[{wqe_index:d}\]:?( )" +
                 ucx_opcode + ")?"),
         read_ucx_request<Voice::other_line>,
         "family=mlx5,reporter=UCX,_follows=1",
         {"rqpn {dest_qpn:x}", "[rd]lid={dlid:d}", R"(rva {remote_addr:0x\w+} rkey {rkey:x})",
          R"(dgid={dgid:[\da-f:.]+})", R"(\[va {local_addr:0x\w+} len {length:d} lkey {lkey:x})",
          "inl len {inline_length:d}"}},
        {"completion with",
         R"({_side:send|receive} completion with error on qp {qpn:x}:<cut> {_words:status}<cut> syndrome {vendor_err:x})",
         from_consumer, "reporter=UCX"},
        {"completion with|completion[",
         R"({_side:send|receive} completion(\[\d+\])? with error( on [\w/:]+)?: {_words:status}<cut>{...}vendor_err {vendor_err:x})",
         from_consumer,
         "reporter=UCX",
         {"qpn {qpn:x}", "wr_?id {wr_id:x}"}},

        {"wr_id",
         R"(Failed status ({_words:status}|[a-z\s]*\(?{_status:d}\)?( \([a-z\s]+\))?): wr_id {wr_id:d}( syndrome? {vendor_err:x})?)",
         from_consumer, "reporter=perftest"},
        {"CQ error|Error on CQ|WC error",
         R"((CQ error on (CQ|Queue)|Error on CQ|WC error, qid){...}\({_status:d}\): {_words:status})",
         from_consumer,
         "reporter=SPDK",
         {"type {operation:RECV|SEND}"}},
        {"P CQ with",
         R"(error polling [LH]P CQ with status{...}status number {_status:d} for wr_id {printed_wr_id:w})"
         R"(( opcode -?\d+( vendor error {vendor_err:d})?)?)",
         from_consumer,
         "reporter=Open MPI",
         {R"(from {host:w} to: {peer:w})"}},
        {"prov_err", R"(prov_err: {_words:status} \({_status:d}\))", read_libfabric, "reporter=libfabric"},
    };
}

} // namespace rdmascope::logs
