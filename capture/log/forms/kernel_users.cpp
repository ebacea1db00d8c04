// Completion errors as the kernel's storage and network protocols print them. Their vendor codes are always hex.

#include "log/completions.h"
#include "log/status_words.h"

namespace rdmascope::logs {

Forms kernel_user_forms() {
    return {
        {"ib_srp|cqe",
         R"(failed {operation:RECV|SEND|FAST REG|INV RKEY|LOCAL_INV|receive} status [a-z\s]*\({_status:d}\) for)",
         from_consumer, "reporter=SRP"},
        {"ib_srp",
         R"(ib_srp: (failed {operation:send|receive}|{operation:LOCAL_INV|FAST_REG_MR} failed( with)?) status {_status:d})",
         from_consumer, "reporter=SRP"},
        {"ioctx", R"({operation:RDMA_READ|receiving|sending}[a-z\s]*for ioctx \w+ (failed )?with status {_status:d})",
         from_consumer, "reporter=SRP target"},
        {"cqe", R"({operation:(RDMA )?\w+}\s+for CQE( 0x\S+)? failed with status<cut> [a-z\s]*\({_status:d}\))",
         from_consumer, "reporter=NVMe"},
        {"vend_err|iser:|isert",
         R"((isert?[:_].*?)\b{operation:(rdma )?\w+} failure: [a-z\s]*\({_status:d}\)( vend_err {vendor_err:x})?)",
         from_consumer, "reporter=iSER"},
        {"vend_err",
         R"((failed (cm )?{operation:send|recv} event|cm {operation:recv} error) \(status={_status:d},<cut> wrid={wr_id:d} vend_err {vendor_err:x}\))",
         from_consumer, "reporter=IPoIB"},
        {status_cues, R"(({operation:\w+}: )?{_words:status} \({_status:d}/{vendor_err:x}\))", from_consumer,
         "reporter=RPC"},
        {"completion on|completion <",
         R"({operation:send|recv|frmr} completion (on )?<?[\da-f:.,\s]+>? (had )?status {_status:d} \([a-z\s]+\)(, vendor[ _]err {vendor_err:x})?)",
         from_consumer, "reporter=RDS"},
        {"o2ib",
         R"({operation:Tx} -> {peer:\S+@o2ib\d*} cookie{...}failed {_status:d}|{operation:Rx} from {peer:\S+@o2ib\d*} failed: {_status:d})",
         from_consumer, "reporter=Lustre"},
        {"rtrs_", R"(rtrs_(client|server).*(failed|Failed \w+): {_words:status})", from_consumer, "reporter=RTRS"},
    };
}

} // namespace rdmascope::logs
