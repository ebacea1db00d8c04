#pragma once
// Joins that need judgement: which request a completion belongs to, and which QP is the other end of a connection.
// QP numbers repeat, so a peer is found by its address first. Where two answers fit, there is none.

#include "query/addresses.h"
#include "query/hosts.h"
#include "query/snapshot_index.h"

namespace rdmascope {

/// The port that a QP sends to, and the QP there: null if that port's snapshot has no such QP.
struct Peer : Place {
    const QpEnd* qp = nullptr;
    const QpEnd* namesake = nullptr; ///< It has the peer's number, but serves another connection.
};

class Joins {
public:
    explicit Joins(const Store& store) : store_(store), hosts_(store) {}

    const Store& store() const { return store_; }
    const Hosts& hosts() const { return hosts_; }
    /// Takes in the snapshots that were added or removed since.
    void catch_up();
    SnapshotIndex& index(SnapshotId snapshot);

    /// Once true, peers in snapshots that are not yet indexed stay unknown. That bounds the work on a large cluster.
    bool is_full() const { return in_use_.size() >= most_indexes; }
    /// Starts anew with `kept`. Whatever points into another snapshot's index is then invalid.
    void make_room(SnapshotId kept);

    /// The ports that have an address: the snapshot's own, or else other machines'.
    std::vector<Place> places(SnapshotId seen_from, const std::string& address);

    std::optional<Peer> peer_of(const QpEnd& qp);
    std::optional<Peer> destination_of(const Stored<WorkRequest>& datagram);

    const QpEnd* qp_of(const Stored<Completion>& completion);
    std::optional<Stored<WorkRequest>> request_of(const Stored<Completion>& completion);

private:
    static constexpr std::size_t most_indexes = 32;
    using Directory = std::map<std::string, std::vector<Place>>;

    void add_addresses(const std::vector<SnapshotId>& snapshots, Directory& directory) const;
    std::vector<Peer> candidates(SnapshotId seen_from, const std::string& address, Number qpn);
    bool serves_another(const QpEnd& namesake, const QpEnd& qp);

    const Store& store_;
    Hosts hosts_;
    std::map<SnapshotId, SnapshotIndex> indexes_;
    std::set<SnapshotId> in_use_;
    std::map<SnapshotId, std::uint64_t> last_used_;
    std::uint64_t uses_ = 0;
    std::map<SnapshotId, Directory> own_addresses_;
    std::optional<Directory> all_addresses_;
};

} // namespace rdmascope
