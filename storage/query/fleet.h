#pragma once
// One identity for each host: its name, addresses, GUIDs and ranks, joined from captures, logs and the names of files.
// Whatever two hosts both claim identifies neither.

#include "query/hosts.h"

#include <deque>
#include <set>

namespace rdmascope {

/// The `kind` of the snapshot that stands for a host that did not answer. Its one problem says why.
inline constexpr const char* unreachable_kind = "unreachable";

struct FleetHost {
    std::string name;                  ///< Or else its address, or its file.
    std::vector<SnapshotId> snapshots; ///< Those that tell of it, oldest first. None if it is only someone's peer.
    std::set<std::string> addresses;   ///< As in query/addresses.h.
    std::set<std::uint64_t> ranks;

    /// "node37 (rank 296)", "node37 (ranks 296-303)"
    std::string title() const;
};

class Fleet {
public:
    Fleet(const Store& store, const Hosts& hosts, std::vector<SnapshotId> snapshots);

    const std::deque<FleetHost>& all() const { return all_; }

    /// The host of a row: the one that it names, as a log's rows may, or else that of its snapshot.
    const FleetHost& of(SnapshotId snapshot, const Text& name = {});
    /// By a peer as a host logged it: an address, a LID or a name. One that is not known is added.
    const FleetHost& at(const std::string& peer, const FleetHost& seen_from);
    /// By the very name that it has here.
    const FleetHost& called(const std::string& name);
    const FleetHost* of_rank(Number rank) const;

private:
    using Claims = std::map<std::string, FleetHost*>; ///< Null where several hosts claim the key.

    FleetHost& add(const std::string& name);
    FleetHost& named(const std::string& name);
    const FleetHost& addressed(const std::string& peer);
    FleetHost& unnamed(SnapshotId snapshot);
    void add_machines(const std::vector<SnapshotId>& snapshots);
    void add_addresses(const Store& store);
    void add_logged(const Store& store, const std::string& among);
    void claim_address(FleetHost& host, const std::string& address);
    void claim_rank(FleetHost& host, Number rank);

    const Hosts& hosts_;
    std::deque<FleetHost> all_;
    std::map<SnapshotId, FleetHost*> by_snapshot_;
    Claims by_name_, by_address_, by_guid_, by_rank_, by_title_;
};

/// Whether it can tell one host from another, as "localhost" cannot.
bool is_real_name(const Text& name);
/// Without the domain, which logs drop and captures keep.
std::string short_name(const std::string& name);

/// "3, 8-15"
std::string ranges_text(const std::set<std::uint64_t>& numbers);

} // namespace rdmascope
