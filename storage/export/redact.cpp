#include "export/redact.h"

#include "base/text.h"
#include "checks/checks.h"
#include "export/stand_ins.h"
#include "model/columns.h"
#include "model/device.h"
#include "model/finding.h"
#include "model/resource.h"
#include "query/completeness.h"

#include <algorithm>
#include <fmt/core.h>

namespace rdmascope {
namespace {

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, name) != names.end();
}

/// Details are free in form, so only those that are known to be harmless are kept.
bool is_harmless_detail(std::string_view name) {
    return is_among(name, {"state", "cause", "errors", "error_bits", "operation", "hw_syndrome", "dest_qpn", "damaged",
                           "hop_limit", "traffic_class", "sgid_index", "hw_send_cqn", "hw_recv_cqn", "hw_srqn",
                           "id_from", "tgid"});
}

bool looks_like_pointer(std::uint64_t value) {
    constexpr int user_bits = 47;
    constexpr int least_bits = 40;
    return (value >> least_bits != 0 && value >> user_bits == 0) || ~value >> user_bits == 0;
}

/// Our own sentence, less the words that could be paths, addresses or long numbers.
std::string plain_words(const std::string& text) {
    std::string kept;
    for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
        end = std::min(text.find(' ', start), text.size());
        const std::string word = text.substr(start, end - start);
        const bool is_plain = word.find("0x") == std::string::npos && word.find_first_of("/.:'\"") >= word.size() - 1;
        kept += (start == 0 ? "" : " ") + (is_plain ? word : "...");
    }
    return kept;
}

class RedactingSink : public Sink {
public:
    RedactingSink(Sink& next, StandIns& stand_ins) : next_(next), stand_ins_(stand_ins) {}

    SnapshotInfo& snapshot() override { return original_; }

    void add(const Row& row) override {
        const std::unique_ptr<Row> copy = row.table().make();
        for (const Column& column : row.table().columns) {
            set_column(*copy, column, column_value(row, column));
            std::visit([&](auto member) { redact(column, (*copy).*member); }, column.member);
        }
        copy->line = row.line;
        copy->origin = row.line && row.origin ? stand_ins_.file(*row.origin) : Text();
        copy_details(row, *copy);
        if (auto* problem = dynamic_cast<Problem*>(copy.get()))
            redact_problem(*problem);
        // Such a region is addressed by offset, and offsets do not move with the addresses.
        if (auto* region = dynamic_cast<MemoryRegion*>(copy.get()))
            if (region->iova == 0U || region->access.value_or("").find("ZERO_BASED") != std::string::npos)
                region->iova.reset();
        next_.add(*copy);
    }

private:
    /// A sensitive value that has no stand-in is dropped, so a column that is added later is safe.
    Number replaced(std::string_view name, std::uint64_t value) {
        if (is_among(name, {"lid", "slid", "dlid", "sm_lid"}))
            return stand_ins_.lid(value);
        if (is_among(name, {"lkey", "rkey", "local_dma_lkey", "unsafe_global_rkey"}))
            return stand_ins_.memory_key(value);
        if (is_among(name, {"iova", "remote_addr", "local_addr"}))
            return stand_ins_.memory_address(value);
        if (name == "pkey")
            return stand_ins_.partition_key(value);
        return name == "qkey" ? stand_ins_.queue_key(value) : Number();
    }

    Text replaced(std::string_view name, const std::string& value) {
        if (is_among(name, {"gid", "sgid", "dgid", "src", "dst", "src_addr", "dst_addr", "peer", "ip"}))
            return stand_ins_.endpoint(value);
        if (is_among(name, {"mac", "smac", "dmac"}))
            return stand_ins_.mac(value);
        if (name.ends_with("_guid"))
            return stand_ins_.guid(value);
        return name == "host" ? stand_ins_.host(value) : Text();
    }

    void redact(const Column& column, Number& value) {
        if (value && role::has(column.roles, role::sensitive))
            value = replaced(column.name, *value);
        else if (value && std::string_view(column.name) == "wr_id" && looks_like_pointer(*value))
            value = stand_ins_.memory_address(*value);
    }

    void redact(const Column& column, Text& value) {
        if (value && role::has(column.roles, role::sensitive))
            value = replaced(column.name, *value);
        else if (value && is_among(column.name, {"device", "netdev"}))
            value = stand_ins_.interface(*value);
    }

    template <class Other>
    static void redact(const Column& column, std::optional<Other>& value) {
        if (role::has(column.roles, role::sensitive))
            value.reset();
    }

    void copy_details(const Row& row, Row& copy) {
        for (const auto& [name, value] : row.details) {
            const Number number = parse_number(to_text(value));
            if (is_harmless_detail(name))
                copy.details.emplace_back(name, value);
            else if (const Number new_number = number ? replaced(name, *number) : Number())
                copy.detail(name, hex(*new_number));
            else if (const Text new_text = number ? Text() : replaced(name, to_text(value)))
                copy.detail(name, *new_text);
        }
    }

    /// Those of a text can quote it.
    void redact_problem(Problem& problem) const {
        const bool is_ours = (original_.kind == "dump" || original_.kind == "core") && problem.device;
        problem.location = is_ours ? plain_words(problem.location.value_or("")) : "redacted";
        problem.message = is_ours ? plain_words(problem.message.value_or("")) : "part of the input could not be read";
    }

    Sink& next_;
    StandIns& stand_ins_;
    SnapshotInfo original_;
};

void describe(const SnapshotInfo& original, StandIns& stand_ins, SnapshotInfo& copy) {
    copy.source = stand_ins.file(original.source);
    copy.kind = original.kind;
    copy.host = original.host ? stand_ins.host(*original.host) : Text();
    copy.kernel = original.kernel;
    copy.taken_at = original.taken_at;
    copy.uptime = original.uptime;
    copy.note = "redacted";
}

} // namespace

std::vector<SnapshotId> copy_redacted(const Store& store, const std::vector<SnapshotId>& snapshots, StoreWriter& into) {
    StandIns stand_ins;
    for (const SnapshotId snapshot : snapshots)
        store.each<Port>(
            snapshot, [&](const Port& port) { stand_ins.lid(port.lid.value_or(0), 1U << port.lmc.value_or(0)); },
            "lmc BETWEEN 1 AND 7");
    std::vector<std::string> left_out = derived_views;
    left_out.insert(left_out.end(), {"notes", "log_lines", "driver_files", "bare_records", "coverage"});
    std::vector<SnapshotId> copies;
    copies.reserve(snapshots.size());
    for (const SnapshotId snapshot : snapshots) {
        copies.push_back(into.add_snapshot([&](Sink& sink) {
            describe(snapshot_info(store, snapshot), stand_ins, sink.snapshot());
            RedactingSink redacting(sink, stand_ins);
            replay_snapshot(store, snapshot, redacting, left_out);
            const Completeness read(store, snapshot);
            for (const Coverage& row : read.rows())
                if (row.part != "log_lines")
                    redacting.add(row);
            if (read.of("log_lines", {}) != nullptr)
                sink.not_read("log_lines", Reason::filtered);
        }));
    }
    Checker(into).check(copies);
    into.commit();
    return copies;
}

} // namespace rdmascope
