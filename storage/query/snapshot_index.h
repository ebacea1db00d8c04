#pragma once
// One snapshot's objects, found by number or key. Each kind is indexed in one pass when it is first asked for; only
// row ids and a few columns stay in memory.

#include "model/completion.h"
#include "model/device.h"
#include "model/qp_id.h"
#include "model/queue_pair.h"
#include "model/queue_side.h"
#include "model/resource.h"
#include "model/ring.h"
#include "query/completeness.h"

#include <map>
#include <set>

namespace rdmascope {

/// The columns of a QP that joins and rules read for every QP. Text belongs to the index; empty is unknown.
struct QpEnd {
    using Small = std::optional<std::uint32_t>;

    SnapshotId snapshot = 0;
    RowId id = 0;
    std::string_view device, type, state, comm;
    std::string_view address, peer_address; ///< See query/addresses.h.
    std::string_view socket, peer_socket;   ///< From its connection id.
    std::uint32_t qpn = 0;
    Small port, dest_qpn, hw_qpn, send_cqn, recv_cqn, srqn, pdn, pid, sq_outstanding, rq_outstanding, sq_depth;
    Small rnr_waiting, mtu, pkey, qkey, max_rd_atomic, max_dest_rd_atomic, next_psn, expected_psn;

    QpId identity() const { return {device.empty() ? Text() : Text(device), qpn, port}; }
    bool is_connected_type() const { return type == "RC" || type == "UC"; }
    bool is_in_error() const { return state == "ERR" || state == "SQE"; }
    bool has_path() const { return !state.empty() && state != "RESET" && state != "INIT"; }
    bool is_receiving() const { return has_path() && !is_in_error(); }
    bool is_sending() const { return state == "RTS" && sq_outstanding > 0U; }
};

class SnapshotIndex {
public:
    SnapshotIndex(const Store& store, SnapshotId snapshot) : store_(store), snapshot_(snapshot) {}

    SnapshotId snapshot() const { return snapshot_; }

    template <class RowType>
    std::optional<Stored<RowType>> load(RowId id) const {
        std::optional<Stored<RowType>> row(std::in_place);
        row->snapshot = snapshot_;
        row->id = id;
        if (!fill(*row, id))
            row.reset();
        return row;
    }

    /// The first row that meets an SQL condition. It scans the table: for small tables, or one look-up.
    template <class RowType>
    std::optional<Stored<RowType>> first(const std::string& where, const std::vector<Value>& parameters) const {
        std::optional<Stored<RowType>> found;
        const auto keep = [&](const Stored<RowType>& row) { found = found ? found : row; };
        store_.each<RowType>(snapshot_, keep, where, parameters);
        return found;
    }

    const std::vector<QpEnd>& qps();
    /// The same, or none if no QP meets the SQL condition: one column is much cheaper to scan than all are to read.
    std::span<const QpEnd> qps_if_any(const std::string& where);
    const QpEnd* qp(const QpId& id);
    /// False for one in a CQ that the QP does not use: that is of an earlier QP with the same number or address.
    bool can_be_of(const QpEnd& qp, Number cqn);
    const QpEnd* qp_with_sockets(std::string_view socket, std::string_view peer_socket);
    std::vector<const QpEnd*> qps_on_cq(const Text& device, Number cqn);
    std::vector<const QpEnd*> qps_on_srq(const Text& device, Number srqn);

    std::optional<Stored<CompletionQueue>> cq(const Text& device, Number cqn);
    std::optional<Stored<CompletionQueue>> cq_by_hardware_number(const Text& device, Number hw_cqn);
    std::optional<Stored<SharedReceiveQueue>> srq(const Text& device, Number srqn);
    std::optional<Stored<ProtectionDomain>> domain(const Text& device, Number pdn);
    std::optional<Stored<Port>> port(const Text& device, Number port);
    std::optional<Stored<Ring>> ring(const Text& device, std::string_view queue, Number number, Number port = {});
    std::optional<Stored<MemoryRegion>> region_with_lkey(const Text& device, Number lkey);
    std::optional<Stored<MemoryRegion>> region_with_rkey(const Text& device, Number rkey);

    /// Oldest first. A QP's receives are those of its SRQ, if it has one.
    std::vector<Stored<WorkRequest>> requests(const QpEnd& qp, QueueSide side);
    std::vector<Stored<WorkRequest>> outstanding_sends(const QpEnd& qp);
    /// Receives that a message to this QP could use, its SRQ's included.
    Number receives_posted(const QpEnd& qp);
    /// Those in rings, not in logs.
    std::vector<Stored<Completion>> completions(const QpEnd& qp);
    std::optional<Stored<Completion>> first_error(const QpEnd& qp);
    std::optional<Stored<Completion>> oldest_pending(const Text& device, Number cqn);

    /// What a rule found of a QP, once the rules have run on this snapshot.
    std::optional<Stored<Finding>> finding(std::string_view rule, const QpEnd& qp);
    /// Before they run on it again.
    void forget_findings();

    /// The few rows of an SQL query that sums up this snapshot, `?1`. It is run only once.
    const std::vector<std::vector<Value>>& summary(const std::string& sql);

    const Completeness& completeness();
    /// Whether a key that no region has here was not valid on the device.
    bool lists_every_key(const std::string& device);

    /// A completion, with its device's own name and, where the source did not give it, its device's family.
    std::optional<Stored<Completion>> completion(RowId id);
    Text driver_of(const Text& device);
    /// The RDMA device that a log calls by its PCI address or network interface; otherwise the name as it is.
    Text device_called(const Text& name);

    /// How many rows `load` has read, for callers that bound their work.
    std::uint64_t rows_loaded() const { return rows_loaded_; }

private:
    struct Key {
        std::string_view device;
        std::uint64_t number = 0;
        std::uint64_t port = 0;
        bool operator==(const Key&) const = default;
        /// Numbers first, since nearly all keys have the same device.
        std::strong_ordering operator<=>(const Key& other) const {
            return std::tie(number, port, device) <=> std::tie(other.number, other.port, other.device);
        }
    };
    /// Sorted by key, and else in the order of the input. A ring's entries are one span.
    using Entries = std::vector<std::pair<Key, RowSpan>>;

    bool fill(Row& row, RowId id) const;
    std::string_view kept(std::string_view text);
    void read_qps();
    void read_sockets();
    std::vector<const QpEnd*> qps_in(const Entries& positions, const Text& device, Number number) const;
    /// `from` is the SQL for device, number, port and id, up to the end of a WHERE clause; it also names the index.
    std::vector<RowId> ids(const std::string& from, const Text& device, Number number, Number port = {});
    /// `from` is a view with a `qpn`, and `where` an SQL condition.
    std::vector<RowId> ids_of_qp(std::string_view from, std::string_view where, const QpEnd& qp);
    std::vector<Stored<Completion>> completions_where(std::string_view where, const QpEnd& qp);

    template <class RowType>
    std::optional<Stored<RowType>> load_first(const std::vector<RowId>& ids) const;
    template <class RowType>
    std::vector<Stored<RowType>> load_in_order(const std::vector<RowId>& ids) const;

    const Store& store_;
    SnapshotId snapshot_;
    std::set<std::string, std::less<>> texts_;
    bool has_read_qps_ = false;
    std::vector<QpEnd> qps_;
    Entries qp_by_number_, qp_by_cq_, qp_by_srq_; ///< To positions in `qps_`.
    std::map<std::pair<std::string_view, std::string_view>, const QpEnd*> qp_by_sockets_;
    std::map<std::string, Entries> indexes_;
    std::map<std::string, std::vector<std::vector<Value>>> summaries_;
    std::optional<std::map<std::string, std::string>> device_aliases_;
    mutable std::uint64_t rows_loaded_ = 0;
    std::optional<Completeness> completeness_;
    std::map<std::string, bool> has_keys_;
    std::map<Text, Text> drivers_;
};

/// One of a row's `details`.
Text detail_text(const Row& row, std::string_view name);
Number detail_number(const Row& row, std::string_view name);
Real real_of(const Value& value);
/// Nothing for empty text.
Text known(std::string_view text);

} // namespace rdmascope
