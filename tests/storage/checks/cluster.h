#pragma once
// Stores built in code, for faults that Soft-RoCE cannot stage.

#include "checks/checks.h"
#include "model/finding.h"
#include "query/snapshot_index.h"
#include "support/catch.h"
#include "support/scratch.h"

namespace rdmascope::testing {

/// Host N is "nodeN", with the device "hca0" at 192.0.2.N.
class Host {
public:
    explicit Host(int number, int seconds = 0, const char* kind = "dump");

    template <class RowType>
    RowType& add() {
        auto row = std::make_shared<RowType>();
        row->device = "hca0";
        rows.push_back(row);
        return *row;
    }

    /// Idle and in RTS, with one receive posted. Its CQ has its own number.
    QueuePair& qp(std::uint64_t qpn, int peer_host, std::uint64_t dest_qpn);
    /// Signalled, of 64 bytes.
    WorkRequest& send(QueuePair& qp, const char* opcode = "SEND", const char* state = "outstanding");
    Completion& complete(const WorkRequest& request, const char* status = "SUCCESS");
    /// A request that failed, and took its QP to ERR.
    WorkRequest& fail(QueuePair& qp, const char* opcode, const char* status);
    Completion& log(const char* status, Number qpn = {});
    MemoryRegion& region(std::uint64_t key, const char* access = "LOCAL_WRITE|REMOTE_WRITE");

    void counter(const char* name, std::uint64_t value);
    /// As a source says how much it read; with no reason, all of it.
    void cover(const char* part, const char* reason = nullptr, const Text& of_device = {});

    SnapshotInfo info;
    std::vector<std::shared_ptr<Row>> rows;
    Device* device = nullptr;
    Port* port = nullptr;

private:
    int number_;
};

class Cluster {
public:
    Cluster() = default;
    Cluster(std::initializer_list<Host> hosts);

    SnapshotId add(const Host& host) { return add_together({host}); }
    /// As `merge` does. Returns the last.
    SnapshotId add_together(const std::vector<Host>& hosts);
    const Store& store() const { return writer_.store(); }

    /// A rule's findings in all snapshots, as "error/cause, info".
    std::string verdict(const std::string& rule) const;
    /// There must be exactly one.
    Stored<Finding> finding(const std::string& rule) const;
    std::string summary(const std::string& rule) const { return finding(rule).summary.value_or(""); }

private:
    std::vector<Stored<Finding>> findings(const std::string& rule) const;

    Scratch scratch_;
    StoreWriter writer_{scratch_.path("cluster.rdmascope")};
    Checker checker_{writer_};
};

inline std::string verdict(const std::string& rule, std::initializer_list<Host> hosts) {
    return Cluster(hosts).verdict(rule);
}

} // namespace rdmascope::testing
