#include "query/joins.h"

#include "model/completion_status.h"

#include <algorithm>
#include <utility>

namespace rdmascope {
namespace {

template <class T>
bool can_be_equal(const std::optional<T>& a, const std::optional<T>& b) {
    return !a || !b || a == b;
}

bool can_complete(const Completion& completion, const WorkRequest& request) {
    const bool shares_a_name = (completion.wr_id && request.wr_id) || (completion.wqe_index && request.wqe_index);
    const bool was_silent =
        CompletionStatus{completion.status}.is_success() && request.queue == QueueSide::send && request.signalled == 0U;
    // A failed request stays outstanding where its completion is only in the log.
    const bool has_ended = request.state != entry_state::outstanding || completion.state == entry_state::logged;
    const bool is_other_failure =
        CompletionStatus{request.status}.is_real_error() && request.status != completion.status;
    return shares_a_name && has_ended && !was_silent && !is_other_failure &&
           can_be_equal(completion.wr_id, request.wr_id) && can_be_equal(completion.wqe_index, request.wqe_index);
}

/// Many applications give every request one id. Both rings keep their newest entries, so they align at that end.
std::size_t later_namesakes(const Stored<Completion>& completion, const std::vector<Stored<Completion>>& all) {
    return std::count_if(all.begin(), all.end(), [&](const Completion& other) {
        return other.cqn == completion.cqn && other.seq > completion.seq && other.side == completion.side &&
               other.wr_id == completion.wr_id && other.wqe_index == completion.wqe_index;
    });
}

} // namespace

void Joins::catch_up() {
    hosts_ = Hosts(store_);
    all_addresses_.reset();
    in_use_.clear();
}

SnapshotIndex& Joins::index(SnapshotId snapshot) {
    in_use_.insert(snapshot);
    last_used_[snapshot] = ++uses_;
    return indexes_.try_emplace(snapshot, store_, snapshot).first->second;
}

void Joins::make_room(SnapshotId kept) {
    in_use_.clear();
    index(kept);
    // The next host of a job mostly has the same peers.
    while (indexes_.size() > most_indexes) {
        const SnapshotId oldest =
            std::ranges::min_element(last_used_, {}, [](const auto& use) { return use.second; })->first;
        indexes_.erase(oldest);
        own_addresses_.erase(oldest);
        last_used_.erase(oldest);
    }
}

void Joins::add_addresses(const std::vector<SnapshotId>& snapshots, Directory& directory) const {
    each_own_address(store_, snapshots, [&](const std::string& address, const Place& place) {
        std::vector<Place>& owners = directory[address];
        const auto is_same = [&](const Place& old) {
            return old.snapshot == place.snapshot && old.device == place.device;
        };
        // A long series has the same address in every snapshot, so only the latest owners are searched.
        constexpr std::ptrdiff_t most_searched = 64;
        if (std::none_of(owners.end() - std::min(std::ssize(owners), most_searched), owners.end(), is_same))
            owners.push_back(place);
    });
}

std::vector<Place> Joins::places(SnapshotId seen_from, const std::string& address) {
    const auto [own, own_is_new] = own_addresses_.try_emplace(seen_from);
    if (own_is_new)
        add_addresses({seen_from}, own->second);
    if (const auto found = own->second.find(address); found != own->second.end())
        return found->second;
    std::vector<Place> places;
    if (hosts_.machine_count() == 1)
        return places;
    if (!all_addresses_)
        add_addresses(hosts_.all(), all_addresses_.emplace());
    std::map<std::string_view, SnapshotId> nearest;
    for (const Place& place : (*all_addresses_)[address]) {
        const auto [entry, is_new] = nearest.try_emplace(hosts_.machine(place.snapshot));
        if (is_new && entry->first != hosts_.machine(seen_from))
            entry->second = hosts_.nearest(place.snapshot, seen_from);
        const auto is_same = [&](const Place& old) {
            return old.snapshot == place.snapshot && old.device == place.device;
        };
        if (entry->second == place.snapshot && std::ranges::none_of(places, is_same))
            places.push_back(place);
    }
    return places;
}

std::vector<Peer> Joins::candidates(SnapshotId seen_from, const std::string& address, Number qpn) {
    std::vector<Peer> peers;
    if (address.empty())
        return peers;
    for (const Place& place : places(seen_from, address)) {
        if (is_full() && !indexes_.contains(place.snapshot))
            return {};
        peers.push_back({place, index(place.snapshot).qp({place.device, qpn, place.port})});
    }
    return peers;
}

/// A QP that names a wrong peer by mistake names one that does not answer to it, at the right address.
bool Joins::serves_another(const QpEnd& namesake, const QpEnd& qp) {
    if (!namesake.type.empty() && !namesake.is_connected_type())
        return true;
    if (namesake.dest_qpn.value_or(0) == 0 || namesake.dest_qpn == qp.qpn || namesake.peer_address.empty())
        return false;
    const std::vector<Peer> its_peers =
        candidates(namesake.snapshot, std::string(namesake.peer_address), namesake.dest_qpn);
    if (its_peers.empty())
        return !qp.address.empty() && qp.address != namesake.peer_address;
    return std::ranges::all_of(its_peers, [&](const Peer& its) {
        const bool is_elsewhere =
            its.device != qp.device || hosts_.machine(its.snapshot) != hosts_.machine(qp.snapshot);
        return is_elsewhere || (its.qp != nullptr && its.qp->dest_qpn == namesake.qpn);
    });
}

std::optional<Peer> Joins::peer_of(const QpEnd& qp) {
    if (!qp.is_connected_type() || (qp.dest_qpn.value_or(0) == 0 && qp.peer_socket.empty()))
        return std::nullopt;
    const bool has_number = qp.dest_qpn > 0U;
    std::vector<Peer> peers =
        candidates(qp.snapshot, std::string(qp.peer_address), has_number ? Number(qp.dest_qpn) : Number());
    if (!has_number)
        for (Peer& peer : peers)
            peer.qp = index(peer.snapshot).qp_with_sockets(qp.peer_socket, qp.socket);
    if (peers.size() > 1 || !has_number)
        std::erase_if(peers, [&](const Peer& peer) {
            return peer.qp == nullptr || peer.qp->device != peer.device || (has_number && peer.qp->dest_qpn != qp.qpn);
        });
    if (peers.size() != 1)
        return std::nullopt;
    Peer& peer = peers.front();
    if (peer.qp != nullptr && serves_another(*peer.qp, qp))
        peer.namesake = std::exchange(peer.qp, nullptr);
    return peer;
}

std::optional<Peer> Joins::destination_of(const Stored<WorkRequest>& datagram) {
    const auto peers = candidates(datagram.snapshot, port_address(datagram.dgid, datagram.dlid), datagram.dest_qpn);
    return peers.size() == 1 && datagram.dest_qpn ? std::optional(peers.front()) : std::nullopt;
}

const QpEnd* Joins::qp_of(const Stored<Completion>& completion) {
    SnapshotIndex& tables = index(completion.snapshot);
    const QpEnd* qp = tables.qp(QpId::of(completion));
    return qp != nullptr && tables.can_be_of(*qp, completion.cqn) ? qp : nullptr;
}

std::optional<Stored<WorkRequest>> Joins::request_of(const Stored<Completion>& completion) {
    const QpEnd* qp = qp_of(completion);
    if (qp == nullptr)
        return std::nullopt;
    SnapshotIndex& tables = index(completion.snapshot);
    std::vector<Stored<WorkRequest>> fitting;
    for (const QueueSide side : {QueueSide::send, QueueSide::recv})
        if (!completion.side || completion.side == side)
            for (auto& request : tables.requests(*qp, side))
                if (can_complete(completion, request))
                    fitting.push_back(std::move(request));
    const bool is_real_error = CompletionStatus{completion.status}.is_real_error();
    const auto failed_alike = [&](const WorkRequest& request) { return request.status == completion.status; };
    if (is_real_error && std::count_if(fitting.begin(), fitting.end(), failed_alike) == 1)
        return *std::find_if(fitting.begin(), fitting.end(), failed_alike);
    // Without one queue's order to go by, only a single candidate is an answer.
    const bool is_ordered = completion.cqn && completion.side && (completion.side == QueueSide::send || !qp->srqn);
    if (fitting.empty() || (!is_ordered && fitting.size() > 1))
        return std::nullopt;
    const bool is_ambiguous = is_ordered && (fitting.size() > 1 || !is_real_error);
    const std::size_t later = is_ambiguous ? later_namesakes(completion, tables.completions(*qp)) : 0;
    return later < fitting.size() ? std::optional(fitting[fitting.size() - 1 - later]) : std::nullopt;
}

} // namespace rdmascope
