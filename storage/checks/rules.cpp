// Every rule. Each is defined in the file of its name in checks/rules/, and described in docs/findings.md.

#include "checks/rule.h"

namespace rdmascope {

using Check = void(Inspection&);

Check check_remote_access, check_local_protection, check_length, check_retry_exceeded, check_rnr_exceeded,
    check_other_errors;
Check check_receiver_not_ready, check_cq_full, check_qp_in_error, check_stale_state;
Check check_hop_tables, check_user_mappings;

std::span<const Rule> snapshot_rules() {
    static constexpr Rule rules[]{
        // The first error of each QP. The last of these takes what the others leave.
        {"remote-access", check_remote_access},
        {"local-protection", check_local_protection},
        {"length", check_length},
        {"retry-exceeded", check_retry_exceeded},
        {"rnr-exceeded", check_rnr_exceeded},
        {"completion-error", check_other_errors},
        // Addresses that an adapter or a process was given
        {"bad-hop-table", check_hop_tables},
        {"wrong-user-mapping", check_user_mappings},
        // Queues
        {"cq-full", check_cq_full},
        {"receiver-not-ready", check_receiver_not_ready},
        {"qp-in-error", check_qp_in_error},
        {"stale-state", check_stale_state},
    };
    return rules;
}

std::span<const Rule> cluster_rules() {
    return {};
}

} // namespace rdmascope
