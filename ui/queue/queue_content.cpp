#include "queue/queue_content.h"

#include "overview/finding_card.h"

#include <map>

namespace rdmascope::ui {
namespace {

constexpr std::size_t most_findings = 10;
constexpr std::size_t most_traced_failures = 64;

/// For each kind of ring: whose it is, and where its entries are.
struct RingKind {
    const char* queue;
    const char* title;
    const char* owner_table;
    const char* number; ///< The column that holds the ring's number, in the owner and in the entries.
    const char* entry_table;
};

constexpr std::array<RingKind, 7> ring_kinds{{{"send", "Send queue", "qps", "qpn", "work_requests"},
                                              {"recv", "Receive queue", "qps", "qpn", "work_requests"},
                                              {"srq", "SRQ", "srqs", "srqn", "work_requests"},
                                              {"cq", "CQ", "cqs", "cqn", "completions"},
                                              {"eq", "EQ", "eqs", "eqn", "events"},
                                              {"rcvhdr", "Header queue", "receive_contexts", "ctxt", "packets"},
                                              {"sdma", "Descriptors", "sdma_engines", "engine", "sdma_descriptors"}}};

const RingKind& kind_of(std::string_view queue) {
    static constexpr RingKind other{"", "Ring", "", "", ""};
    const auto* found = std::ranges::find(ring_kinds, queue, &RingKind::queue);
    return found == ring_kinds.end() ? other : *found;
}

/// Which ring, by what a row says of it.
struct RingKey {
    std::string queue;
    Value device, number, port;

    bool is_of_qp() const { return queue == "send" || queue == "recv"; }
    /// QP 0 and 1 exist once per port.
    bool needs_port() const {
        return is_of_qp() && (number == Value(std::int64_t{0}) || number == Value(std::int64_t{1}));
    }
};

RingKey key_of(const std::string& queue, const NamedValues& row, const char* number) {
    return {queue, value_of(row, "device"), value_of(row, number), value_of(row, "port")};
}

std::optional<RingKey> ring_holding(std::string_view table, const NamedValues& row) {
    if (table == "rings")
        return key_of(text_in(row, "queue").value_or(""), row, "number");
    if (!number_in(row, "slot"))
        return std::nullopt;
    if (table == "work_requests" && (number_in(row, "qpn") || !number_in(row, "srqn")))
        return key_of(text_in(row, "queue").value_or(""), row, "qpn");
    for (const RingKind& kind : ring_kinds)
        if (table == kind.entry_table && std::string_view(kind.owner_table) != "qps")
            return key_of(kind.queue, row, kind.number);
    return std::nullopt;
}

class Reader {
public:
    Reader(const Store& store, SnapshotId snapshot) : store_(store), snapshot_(snapshot), links_(store) {}

    Links& links() { return links_; }

    /// The row whose page shows `subject`.
    RowId page_owner(RowId subject) {
        const std::string table = store_.table_of(subject);
        const NamedValues values = store_.row(subject);
        const std::optional<RingKey> key = ring_holding(table, values);
        if (!key)
            return subject;
        if (const RowId qp = table == "completions" ? owner_of(key_of("send", values, "qpn")) : 0) {
            const NamedValues owner = store_.row(qp);
            if (value_of(owner, "send_cqn") == key->number || value_of(owner, "recv_cqn") == key->number)
                return qp;
        }
        if (const RowId owner = owner_of(*key))
            return owner;
        const RowId ring = ring_row(*key);
        return ring != 0 ? ring : subject;
    }

    std::vector<TitledRing> rings_of(const std::string& table, const NamedValues& row) {
        if (table == "qps") {
            qpn_ = number_in(row, "qpn");
            const bool has_one_cq = value_of(row, "send_cqn") == value_of(row, "recv_cqn");
            // The CQs come first, since they say which requests failed.
            add_shared(has_one_cq ? "CQ" : "Send CQ", key_of("cq", row, "send_cqn"));
            if (!has_one_cq)
                add_shared("Receive CQ", key_of("cq", row, "recv_cqn"));
            const auto cqs = std::ssize(rings_);
            add(key_of("send", row, "qpn"));
            add(key_of("recv", row, "qpn"));
            add_shared("SRQ", key_of("srq", row, "srqn"));
            std::rotate(rings_.begin(), rings_.begin() + cqs, rings_.end());
        } else if (table == "rings") {
            add(key_of(text_in(row, "queue").value_or(""), row, "number"));
        }
        for (const RingKind& kind : ring_kinds)
            if (table == kind.owner_table && table != "qps")
                add(key_of(kind.queue, row, kind.number));
        return std::move(rings_);
    }

private:
    /// The named columns of the rows of a table that have the key.
    Query select(const std::string& columns, const std::string& table, const std::string& number, const RingKey& key,
                 bool by_queue) const {
        return store_.query("SELECT " + columns + " FROM " + table + " WHERE snapshot = ?1 AND device IS ?2 AND " +
                                number + " IS ?3" + (key.needs_port() ? " AND port IS ?4" : " AND ?4 IS ?4") +
                                (by_queue ? " AND queue = ?5" : " AND ?5 IS ?5"),
                            {snapshot_, key.device, key.number, key.port, key.queue});
    }

    static RowId first_id(Query rows) { return rows.next() ? std::get<std::int64_t>(rows[0]) : 0; }

    RowId ring_row(const RingKey& key) const { return first_id(select("id", "rings", "number", key, true)); }

    RowId owner_of(const RingKey& key) const {
        const RingKind& kind = kind_of(key.queue);
        return !is_null(key.number) && store_.table(kind.owner_table)
                   ? first_id(select("id", kind.owner_table, kind.number, key, false))
                   : 0;
    }

    void add_shared(const QString& title, const RingKey& key) {
        if (!is_null(key.number) && add(key))
            rings_.back() = {title + ' ' + value_text(key.number), owner_of(key), rings_.back().picture};
    }

    bool add(const RingKey& key) {
        const auto found = store_.all<Ring>(snapshot_, "id = ?", {ring_row(key)});
        if (found.empty())
            return false;
        const RingKind& kind = kind_of(key.queue);
        const bool has_entries = store_.table(kind.entry_table).has_value();
        rings_.push_back(
            {kind.title, 0,
             std::make_shared<RingPicture>(found[0], has_entries ? entries(kind, key) : std::vector<SlotRun>(),
                                           has_entries ? SlotKind::missing : SlotKind::outstanding)});
        return true;
    }

    std::vector<SlotRun> entries(const RingKind& kind, const RingKey& key) {
        const std::string table = kind.entry_table;
        const std::string particular = table == "work_requests" ? "status, slot_count, NULL"
                                       : table == "completions" ? "status, 1, qpn"
                                       : table == "events"      ? "nullif(severity = 'error', 0), 1, NULL"
                                       : table == "packets"     ? "nullif(icrc_ok = 0, 0), 1, NULL"
                                                                : "NULL, 1, NULL";
        const auto text = [](const Value& value) { return is_null(value) ? Text() : to_text(value); };
        const auto number = [](const Value& value) {
            return value.index() == 1 ? Number(std::get<1>(value)) : Number();
        };
        std::vector<SlotRun> runs;
        for (Query rows = select("id, slot, state, " + particular, table, kind.number, key, key.is_of_qp());
             rows.next();) {
            const Number slot = number(rows[1]), qpn = number(rows[5]);
            if (!slot)
                continue;
            SlotRun run{*slot, *slot + number(rows[4]).value_or(1), slot_kind(text(rows[2]), text(rows[3])),
                        std::get<std::int64_t>(rows[0]), qpn_ && qpn && qpn != qpn_};
            if (failed_requests_.contains(run.row))
                run.kind = failed_requests_[run.row];
            else if (table == "completions" && qpn_ && !run.is_foreign && run.kind >= SlotKind::flushed)
                trace_failure(run);
            runs.push_back(run);
        }
        return runs;
    }

    void trace_failure(const SlotRun& completion) {
        if (++traced_[completion.kind] > most_traced_failures)
            return;
        for (const RowLink& link : links_.of(snapshot_, completion.row))
            if (store_.table_of(link.row) == "work_requests")
                failed_requests_[link.row] = completion.kind;
    }

    const Store& store_;
    SnapshotId snapshot_;
    Links links_;
    Number qpn_;
    std::vector<TitledRing> rings_;
    std::map<RowId, SlotKind> failed_requests_;
    std::map<SlotKind, std::size_t> traced_;
};

std::vector<Finding> findings_about(const Store& store, SnapshotId snapshot, const std::string& table,
                                    const NamedValues& row) {
    const Value& device = value_of(row, "device");
    if (table == "qps")
        return gravest_findings(store, snapshot, most_findings,
                                "device IS ? AND iif(qpn IS NULL, cqn IN (?, ?), qpn = ? AND (qpn > 1 OR port IS ?))",
                                {device, value_of(row, "send_cqn"), value_of(row, "recv_cqn"), value_of(row, "qpn"),
                                 value_of(row, "port")});
    if (table == "cqs")
        return gravest_findings(store, snapshot, most_findings, "device IS ? AND cqn = ?",
                                {device, value_of(row, "cqn")});
    if (table == "receive_contexts")
        return gravest_findings(store, snapshot, most_findings, "device IS ? AND ctxt = ?",
                                {device, value_of(row, "ctxt")});
    return {};
}

} // namespace

QueueContent::QueueContent(const Store& store, SnapshotId snapshot, RowId subject) {
    Reader reader(store, snapshot);
    row = reader.page_owner(subject);
    table = store.table_of(row);
    values = store.row(row);
    links = reader.links().of(snapshot, row);
    std::erase_if(links, [&](const RowLink& link) { return store.table_of(link.row) == "rings"; });
    findings = findings_about(store, snapshot, table, values);
    rings = reader.rings_of(table, values);
}

bool belongs_on_queue_page(std::string_view table, const NamedValues& row) {
    return ring_holding(table, row) || std::ranges::count(ring_kinds, table, &RingKind::owner_table) > 0;
}

} // namespace rdmascope::ui
