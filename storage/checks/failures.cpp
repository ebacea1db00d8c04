#include "checks/failures.h"

#include <algorithm>

namespace rdmascope {
namespace {

constexpr std::size_t most_failures = 40'000;

/// Whose completion it is. Logs often lack the QP's number: then errors that look alike count as one QP's.
struct Owner {
    bool is_logged = false;
    Number qpn, port;
    Text host, device, peer, status;
    Number vendor_err;
    auto operator<=>(const Owner&) const = default;
};

/// Takes one more error completion into account.
void count(QpFailure& failure, RowId id, const Text& status) {
    const bool is_flush = status == "WR_FLUSH_ERR";
    if (failure.first == 0 || (!is_flush && (failure.is_only_flushes() || (!failure.status && status)))) {
        failure.repeats += failure.first != 0 && !failure.is_only_flushes();
        failure.first = id;
        failure.status = status;
    } else if (!is_flush) {
        ++failure.repeats;
    }
    failure.flushes += is_flush;
}

} // namespace

Failures::Failures(Joins& joins, SnapshotId snapshot) {
    read_completions(joins, snapshot);
    join_logged_to_rings();
    read_requests(joins, snapshot);
    has_real_error_ =
        std::any_of(all_.begin(), all_.end(), [](const QpFailure& one) { return !one.is_only_flushes(); });
}

const QpFailure* Failures::of(const QpEnd& qp) const {
    const auto found = by_qp_.find(&qp);
    return found == by_qp_.end() ? nullptr : &all_[found->second];
}

void Failures::read_completions(Joins& joins, SnapshotId snapshot) {
    SnapshotIndex& index = joins.index(snapshot);
    std::map<Owner, std::size_t> positions;
    std::map<Text, std::size_t> latest_real_error_of_host;
    std::size_t only_flushed = 0;
    Query row = joins.store().query(
        "SELECT id, status, state = 'logged', qpn, CASE WHEN qpn < 2 THEN port END, host, device, peer, vendor_err "
        "FROM completions WHERE snapshot = ? AND (status <> 'SUCCESS' OR (status IS NULL AND state = 'logged'))",
        {snapshot});
    while (row.next()) {
        const auto id = static_cast<RowId>(number_of(row[0]).value_or(0));
        const Text status = text_of(row[1]);
        const bool is_flush = status == "WR_FLUSH_ERR";
        Owner owner{number_of(row[2]) == 1U, number_of(row[3]), number_of(row[4]), text_of(row[5]), text_of(row[6])};
        if (!owner.qpn) {
            const auto latest = latest_real_error_of_host.find(owner.host);
            if (is_flush && owner.is_logged && latest != latest_real_error_of_host.end() &&
                (!owner.device || index.device_called(owner.device) == all_[latest->second].device)) {
                ++all_[latest->second].flushes;
                continue;
            }
            owner.status = status;
            owner.peer = is_flush ? Text() : text_of(row[7]);
            owner.vendor_err = is_flush ? Number() : number_of(row[8]);
        }
        auto position = positions.find(owner);
        if (position == positions.end()) {
            // However many QPs were flushed, real errors keep half of the room.
            if (all_.size() >= most_failures || (is_flush && ++only_flushed > most_failures / 2)) {
                ++left_out_;
                continue;
            }
            const Text device = index.device_called(owner.device);
            position = positions.emplace(owner, all_.size()).first;
            all_.push_back(
                {.device = device, .qp = index.qp(device, owner.qpn, owner.port), .is_logged = owner.is_logged});
        }
        count(all_[position->second], id, status);
        if (owner.is_logged && !is_flush)
            latest_real_error_of_host[owner.host] = position->second;
    }
}

/// A dump has one error twice, in its ring and in its log; or the log has what the ring has lost.
void Failures::join_logged_to_rings() {
    std::map<const QpEnd*, QpFailure*> in_rings;
    for (QpFailure& failure : all_)
        if (failure.qp != nullptr && !failure.is_logged)
            in_rings[failure.qp] = &failure;
    for (QpFailure& logged : all_) {
        if (logged.qp == nullptr || !logged.is_logged)
            continue;
        const auto ring = in_rings.find(logged.qp);
        if (ring == in_rings.end()) {
            logged.qp = logged.qp->is_in_error() ? logged.qp : nullptr;
        } else if (ring->second->status == logged.status || logged.is_only_flushes()) {
            logged.first = 0;
        } else if (ring->second->is_only_flushes()) {
            logged.flushes = ring->second->flushes;
            ring->second->first = 0;
        } else {
            logged.qp = nullptr;
        }
    }
    std::erase_if(all_, [](const QpFailure& failure) { return failure.first == 0; });
    std::stable_sort(all_.begin(), all_.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
    for (std::size_t i = 0; i < all_.size(); ++i)
        if (all_[i].qp != nullptr)
            by_qp_[all_[i].qp] = i;
}

void Failures::read_requests(Joins& joins, SnapshotId snapshot) {
    const auto add = [&](const Stored<WorkRequest>& request) {
        const QpEnd* qp = joins.index(snapshot).qp(request.device, request.qpn, request.port);
        if (qp == nullptr || !qp->is_in_error())
            return;
        const auto [position, is_new] = by_qp_.try_emplace(qp, all_.size());
        QpFailure& failure = is_new ? all_.emplace_back() : all_[position->second];
        if (is_new || failure.is_only_flushes())
            failure = {request.id, request.status, request.device, qp, failure.flushes, 0, false, true};
    };
    joins.store().each<WorkRequest>(snapshot, add, "status NOT IN ('SUCCESS', 'WR_FLUSH_ERR')");
}

} // namespace rdmascope
