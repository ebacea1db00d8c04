#include "query/snapshot_index.h"

#include "base/text.h"
#include "model/columns.h"
#include "model/completion_status.h"
#include "query/addresses.h"

#include <algorithm>
#include <fmt/core.h>

namespace rdmascope {
namespace {

template <class Key>
void add_entry(std::vector<std::pair<Key, RowSpan>>& entries, const Key& key, RowId value) {
    if (!entries.empty() && entries.back().second.last + 1 == value && entries.back().first == key)
        entries.back().second.last = value;
    else
        entries.push_back({key, {value, value}});
}

template <class Key>
void sort_entries(std::vector<std::pair<Key, RowSpan>>& entries) {
    std::ranges::stable_sort(entries, std::less(), &std::pair<Key, RowSpan>::first);
}

template <class Key>
std::vector<RowId> values_at(const std::vector<std::pair<Key, RowSpan>>& entries, const Key& key) {
    std::vector<RowId> values;
    auto at = std::ranges::lower_bound(entries, key, std::less(), &std::pair<Key, RowSpan>::first);
    for (; at != entries.end() && at->first == key; ++at)
        for (RowId value = at->second.first; value <= at->second.last; ++value)
            values.push_back(value);
    return values;
}

constexpr std::pair<const char*, QpEnd::Small QpEnd::*> qp_numbers[]{
    {"port", &QpEnd::port},
    {"dest_qpn", &QpEnd::dest_qpn},
    {"hw_qpn", &QpEnd::hw_qpn},
    {"send_cqn", &QpEnd::send_cqn},
    {"recv_cqn", &QpEnd::recv_cqn},
    {"srqn", &QpEnd::srqn},
    {"pdn", &QpEnd::pdn},
    {"pid", &QpEnd::pid},
    {"sq_outstanding", &QpEnd::sq_outstanding},
    {"rq_outstanding", &QpEnd::rq_outstanding},
    {"sq_depth", &QpEnd::sq_depth},
    {"rnr_waiting", &QpEnd::rnr_waiting},
    {"mtu", &QpEnd::mtu},
    {"pkey", &QpEnd::pkey},
    {"qkey", &QpEnd::qkey},
    {"max_rd_atomic", &QpEnd::max_rd_atomic},
    {"max_dest_rd_atomic", &QpEnd::max_dest_rd_atomic},
    {"next_psn", &QpEnd::next_psn},
    {"expected_psn", &QpEnd::expected_psn},
};

} // namespace

Text detail_text(const Row& row, std::string_view name) {
    return text_of(value_of(row.details, name));
}

Number detail_number(const Row& row, std::string_view name) {
    return number_of(value_of(row.details, name));
}

Real real_of(const Value& value) {
    const auto* real = std::get_if<double>(&value);
    return real != nullptr ? Real(*real) : Real(number_of(value));
}

Text known(std::string_view text) {
    return text.empty() ? Text() : Text(text);
}

bool SnapshotIndex::fill(Row& row, RowId id) const {
    ++rows_loaded_;
    const NamedValues cells = store_.row(id);
    std::size_t position = 1; // Unless another release made the table, its columns follow the id in the model's order.
    for (const Column& column : row.table().columns) {
        const bool is_in_place = position < cells.size() && cells[position].first == column.name;
        set_column(row, column, is_in_place ? cells[position].second : value_of(cells, column.name));
        ++position;
    }
    row.origin = text_of(value_of(cells, "origin"));
    row.line = number_of(value_of(cells, "line"));
    if (const Text details = text_of(value_of(cells, "details")))
        row.details = named_values(*details);
    return !cells.empty();
}

std::string_view SnapshotIndex::kept(std::string_view text) {
    const auto found = texts_.find(text);
    return found != texts_.end() ? *found : *texts_.emplace(text).first;
}

void SnapshotIndex::read_qps() {
    qps_.reserve(store_.count(snapshot_, "qps"));
    std::string columns = "id, qpn, device, type, state, comm, sgid, slid, dgid, dlid";
    for (const auto& [name, member] : qp_numbers)
        columns += fmt::format(", {}", name);
    for (Query row =
             store_.query(fmt::format("SELECT {} FROM qps WHERE snapshot = ? AND qpn NOTNULL", columns), {snapshot_});
         row.next();) {
        const auto position = static_cast<RowId>(qps_.size());
        QpEnd& end = qps_.emplace_back();
        end.snapshot = snapshot_;
        end.id = row.id(0);
        end.qpn = row.number(1).value_or(0);
        std::size_t column = 2;
        for (std::string_view* text : {&end.device, &end.type, &end.state, &end.comm})
            *text = kept(row.text(column++));
        for (std::string_view* address : {&end.address, &end.peer_address}) {
            *address = kept(port_address(text_of(row[column]), row.number(column + 1)));
            column += 2;
        }
        for (const auto& [name, member] : qp_numbers)
            end.*member = row.number(column++);
        add_entry(qp_by_number_, {end.device, end.qpn, end.identity().telling_port()}, position);
        if (end.send_cqn)
            add_entry(qp_by_cq_, {end.device, *end.send_cqn}, position);
        if (end.recv_cqn && end.recv_cqn != end.send_cqn)
            add_entry(qp_by_cq_, {end.device, *end.recv_cqn}, position);
        if (end.srqn)
            add_entry(qp_by_srq_, {end.device, *end.srqn}, position);
    }
    for (Entries* entries : {&qp_by_number_, &qp_by_cq_, &qp_by_srq_})
        sort_entries(*entries);
}

void SnapshotIndex::read_sockets() {
    const auto add = [&](const Stored<ConnectionId>& id) {
        const QpEnd* found = qp({id.device, id.qpn});
        if (found == nullptr || !id.src_addr || !id.dst_addr)
            return;
        QpEnd& end = qps_[found - qps_.data()];
        end.socket = kept(*id.src_addr);
        end.peer_socket = kept(*id.dst_addr);
        if (end.peer_address.empty())
            end.peer_address = kept(address_in(*id.dst_addr));
        qp_by_sockets_[{end.socket, end.peer_socket}] = &end;
    };
    store_.each<ConnectionId>(snapshot_, add, "qpn > 1");
}

const std::vector<QpEnd>& SnapshotIndex::qps() {
    if (!has_read_qps_) {
        has_read_qps_ = true;
        read_qps();
        read_sockets();
    }
    return qps_;
}

std::span<const QpEnd> SnapshotIndex::qps_if_any(const std::string& where) {
    const bool is_wanted =
        has_read_qps_ ||
        store_.query(fmt::format("SELECT 1 FROM qps WHERE snapshot = ?1 AND ({})", where), {snapshot_}).next();
    return is_wanted ? qps() : std::span<const QpEnd>();
}

bool SnapshotIndex::can_be_of(const QpEnd& qp, Number cqn) {
    if (!cqn || !qp.send_cqn || !qp.recv_cqn || cqn == qp.send_cqn || cqn == qp.recv_cqn)
        return true;
    const auto shared = srq(known(qp.device), qp.srqn);
    return shared && shared->cqn == cqn;
}

const QpEnd* SnapshotIndex::qp(const QpId& id) {
    if (!id.qpn || qps().empty())
        return nullptr;
    const std::string name = id.device.value_or("");
    auto positions = values_at(qp_by_number_, Key{name, *id.qpn, id.telling_port()});
    return positions.size() == 1 ? &qps_[positions.front()] : nullptr;
}

const QpEnd* SnapshotIndex::qp_with_sockets(std::string_view socket, std::string_view peer_socket) {
    qps();
    const auto found = qp_by_sockets_.find({socket, peer_socket});
    return found == qp_by_sockets_.end() ? nullptr : found->second;
}

std::vector<const QpEnd*> SnapshotIndex::qps_in(const Entries& positions, const Text& device, Number number) const {
    std::vector<const QpEnd*> found;
    if (number)
        for (const RowId position : values_at(positions, Key{device.value_or(""), *number}))
            found.push_back(&qps_[position]);
    return found;
}

std::vector<const QpEnd*> SnapshotIndex::qps_on_cq(const Text& device, Number cqn) {
    qps();
    return qps_in(qp_by_cq_, device, cqn);
}

std::vector<const QpEnd*> SnapshotIndex::qps_on_srq(const Text& device, Number srqn) {
    qps();
    return qps_in(qp_by_srq_, device, srqn);
}

std::vector<RowId> SnapshotIndex::ids(const std::string& from, const Text& device, Number number, Number port) {
    if (!number)
        return {};
    auto index = indexes_.find(from);
    if (index == indexes_.end()) {
        Entries entries;
        for (Query row = store_.query("SELECT " + from, {snapshot_}); row.next();)
            if (const Number its_number = row.number(1))
                add_entry(entries, {kept(row.text(0)), *its_number, row.number(2).value_or(0)}, row.id(3));
        sort_entries(entries);
        index = indexes_.emplace(from, std::move(entries)).first;
    }
    return values_at(index->second, Key{device.value_or(""), *number, port.value_or(0)});
}

template <class RowType>
std::optional<Stored<RowType>> SnapshotIndex::load_first(const std::vector<RowId>& ids) const {
    return ids.empty() ? std::nullopt : load<RowType>(ids.front());
}

template <class RowType>
std::vector<Stored<RowType>> SnapshotIndex::load_in_order(const std::vector<RowId>& ids) const {
    std::vector<Stored<RowType>> rows;
    for (const RowId id : ids)
        if (auto row = load<RowType>(id))
            rows.push_back(std::move(*row));
    const auto is_older = [](const auto& a, const auto& b) { return a.seq < b.seq; };
    if (!std::is_sorted(rows.begin(), rows.end(), is_older))
        std::stable_sort(rows.begin(), rows.end(), is_older);
    return rows;
}

std::optional<Stored<CompletionQueue>> SnapshotIndex::cq(const Text& device, Number cqn) {
    return load_first<CompletionQueue>(ids("device, cqn, 0, id FROM cqs WHERE snapshot = ?", device, cqn));
}

std::optional<Stored<CompletionQueue>> SnapshotIndex::cq_by_hardware_number(const Text& device, Number hw_cqn) {
    return load_first<CompletionQueue>(ids("device, hw_cqn, 0, id FROM cqs WHERE snapshot = ?", device, hw_cqn));
}

std::optional<Stored<SharedReceiveQueue>> SnapshotIndex::srq(const Text& device, Number srqn) {
    return load_first<SharedReceiveQueue>(ids("device, srqn, 0, id FROM srqs WHERE snapshot = ?", device, srqn));
}

std::optional<Stored<ProtectionDomain>> SnapshotIndex::domain(const Text& device, Number pdn) {
    return load_first<ProtectionDomain>(ids("device, pdn, 0, id FROM pds WHERE snapshot = ?", device, pdn));
}

std::optional<Stored<Port>> SnapshotIndex::port(const Text& device, Number port) {
    return load_first<Port>(ids("device, port, 0, id FROM ports WHERE snapshot = ?", device, port));
}

std::optional<Stored<Ring>> SnapshotIndex::ring(const Text& device, std::string_view queue, Number number,
                                                Number port) {
    const auto from = fmt::format("device, number, port, id FROM rings WHERE snapshot = ? AND queue = '{}'", queue);
    return load_first<Ring>(ids(from, device, number, QpId{device, number, port}.telling_port()));
}

std::optional<Stored<MemoryRegion>> SnapshotIndex::region_with_lkey(const Text& device, Number lkey) {
    return load_first<MemoryRegion>(ids("device, lkey, 0, id FROM mrs WHERE snapshot = ?", device, lkey));
}

std::optional<Stored<MemoryRegion>> SnapshotIndex::region_with_rkey(const Text& device, Number rkey) {
    return load_first<MemoryRegion>(ids("device, rkey, 0, id FROM mrs WHERE snapshot = ?", device, rkey));
}

std::vector<RowId> SnapshotIndex::ids_of_qp(std::string_view from, std::string_view where, const QpEnd& qp) {
    const QpId id = qp.identity();
    return ids(
        fmt::format("device, qpn, {}, id FROM {} WHERE snapshot = ? AND {}", QpId::telling_port_sql, from, where),
        id.device, id.qpn, id.telling_port());
}

std::vector<Stored<WorkRequest>> SnapshotIndex::requests(const QpEnd& qp, QueueSide side) {
    return load_in_order<WorkRequest>(
        side == QueueSide::recv && qp.srqn
            ? ids("device, srqn, 0, id FROM work_requests WHERE snapshot = ? AND qpn IS NULL", known(qp.device),
                  qp.srqn)
            : ids_of_qp("work_requests", fmt::format("queue = '{}'", side_name(side)), qp));
}

std::vector<Stored<WorkRequest>> SnapshotIndex::outstanding_sends(const QpEnd& qp) {
    return load_in_order<WorkRequest>(ids_of_qp("work_requests", "queue = 'send' AND state = 'outstanding'", qp));
}

Number SnapshotIndex::receives_posted(const QpEnd& qp) {
    if (!qp.srqn)
        return qp.rq_outstanding;
    const auto shared = srq(known(qp.device), qp.srqn);
    return shared ? shared->outstanding : Number();
}

std::vector<Stored<Completion>> SnapshotIndex::completions_where(std::string_view where, const QpEnd& qp) {
    auto found =
        load_in_order<Completion>(ids_of_qp("completions", fmt::format("state IS NOT 'logged' AND {}", where), qp));
    std::erase_if(found, [&](const Completion& completion) { return !can_be_of(qp, completion.cqn); });
    return found;
}

std::vector<Stored<Completion>> SnapshotIndex::completions(const QpEnd& qp) {
    return completions_where("1", qp);
}

std::optional<Stored<Completion>> SnapshotIndex::first_error(const QpEnd& qp) {
    const auto errors = completions_where(CompletionStatus::is_real_error_sql, qp);
    return errors.empty() ? std::nullopt : std::optional(errors.front());
}

std::optional<Stored<Completion>> SnapshotIndex::oldest_pending(const Text& device, Number cqn) {
    // SQLite takes a bare column from the row that min() chose.
    return load_first<Completion>(ids("device, cqn, 0, id, min(seq) FROM completions "
                                      "WHERE snapshot = ? AND state = 'pending' GROUP BY device, cqn",
                                      device, cqn));
}

std::optional<Stored<Finding>> SnapshotIndex::finding(std::string_view rule, const QpEnd& qp) {
    return load_first<Finding>(ids_of_qp("findings", fmt::format("rule = '{}'", rule), qp));
}

void SnapshotIndex::forget_findings() {
    std::erase_if(indexes_, [](const auto& index) { return index.first.find("FROM findings") != std::string::npos; });
}

const std::vector<std::vector<Value>>& SnapshotIndex::summary(const std::string& sql) {
    if (const auto found = summaries_.find(sql); found != summaries_.end())
        return found->second;
    std::vector<std::vector<Value>> rows;
    for (Query row = store_.query(sql, {snapshot_}); row.next();)
        rows.push_back(row.values());
    return summaries_[sql] = std::move(rows);
}

const Completeness& SnapshotIndex::completeness() {
    return completeness_ ? *completeness_ : completeness_.emplace(store_, snapshot_);
}

bool SnapshotIndex::lists_every_key(const std::string& device) {
    const auto [has_keys, is_new] = has_keys_.try_emplace(device);
    if (is_new) {
        // Only root is told the keys.
        Query row =
            store_.query("SELECT count(*) > 0 AND count(lkey) = count(*) FROM mrs WHERE snapshot = ? AND device = ?",
                         {snapshot_, device});
        has_keys->second = row.next() && number_of(row[0]) == 1U;
    }
    return has_keys->second && completeness().is_whole("mrs", device);
}

std::optional<Stored<Completion>> SnapshotIndex::completion(RowId id) {
    auto found = load<Completion>(id);
    if (found) {
        found->device = device_called(found->device);
        found->family = found->family ? found->family : driver_of(found->device);
    }
    return found;
}

Text SnapshotIndex::driver_of(const Text& device) {
    const auto [driver, is_new] = drivers_.try_emplace(device);
    if (const auto row = is_new ? first<Device>("device = ?", {sql_value(device)}) : std::nullopt)
        driver->second = row->driver;
    return driver->second;
}

Text SnapshotIndex::device_called(const Text& name) {
    if (!device_aliases_) {
        device_aliases_.emplace();
        Query row = store_.query("SELECT pci_address, device FROM devices WHERE snapshot = ?1 UNION ALL "
                                 "SELECT substr(pci_address, 6), device FROM devices WHERE snapshot = ?1 UNION ALL "
                                 "SELECT netdev, device FROM ports WHERE snapshot = ?1",
                                 {snapshot_});
        while (row.next())
            if (!is_null(row[0]))
                device_aliases_->emplace(to_text(row[0]), to_text(row[1]));
    }
    const auto alias = name ? device_aliases_->find(*name) : device_aliases_->end();
    return alias == device_aliases_->end() ? name : alias->second;
}

} // namespace rdmascope
