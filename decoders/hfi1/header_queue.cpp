#include "hfi1/header_queue.h"

#include "base/error.h"
#include "layout/catalog.h"
#include "wire/headers.h"

namespace rdmascope::hfi1 {
namespace {

constexpr std::size_t rhf_size = 8;
constexpr std::size_t dword = 4;

Bytes header_of(Bytes entry, const Record& rhf) {
    const Bytes before_flags = entry.first(entry.size() - rhf_size);
    return before_flags.subspan(std::min<std::size_t>(rhf["hdrq_offset"] * dword, before_flags.size()));
}

std::string errors_of(const Record& rhf) {
    std::string names;
    const auto add = [&](const std::string& name) { names.append(names.empty() ? "" : "|").append(name); };
    for (const char* flag : {"k_hdr_len_err", "dc_unc_err", "dc_err", "tid_err", "len_err", "ecc_err", "icrc_err"})
        if (rhf[flag] != 0)
            add(flag);
    const Text type = rhf.name_of("rcv_type");
    if (rhf["rcv_type_err"] != 0 && (type == "EXPECTED" || type == "ERROR"))
        add(rhf.name_of(type == "ERROR" ? "packet_err" : "expected_err").value_or("rcv_type_err"));
    else if (rhf["rcv_type_err"] != 0)
        add("rcv_type_err");
    return names;
}

std::optional<Packet> parsed_packet(Bytes bytes, wire::Start start) try {
    const auto parsed = wire::parse(bytes, start);
    return parsed ? std::optional(wire::to_row(*parsed, bytes)) : std::nullopt;
} catch (const Error&) {
    return std::nullopt; // The adapter hands over damaged packets too.
}

} // namespace

std::uint64_t next_sequence(std::uint64_t sequence) {
    constexpr std::uint64_t last = 13;
    return sequence >= last ? 1 : sequence + 1;
}

Record rhf_of(Bytes entry) {
    return make_record("hfi1_rhf", slice(entry, std::max(entry.size(), rhf_size) - rhf_size, rhf_size));
}

ring::Cursors cursors_by_sequence(const ring::Slots& entries, std::uint64_t head, std::uint64_t due) {
    ring::Cursors cursors = ring::Cursors::between(head, head, entries.count());
    for (; cursors.used + 1 < cursors.slots && rhf_of(entries[cursors.producer()])["rcv_seq"] == due; ++cursors.used)
        due = next_sequence(due);
    return cursors;
}

std::uint64_t producer_by_sequence(const ring::Slots& entries) {
    std::uint64_t due = rhf_of(entries[0])["rcv_seq"];
    std::uint64_t slot = 0;
    for (; due != 0 && slot < entries.count() && rhf_of(entries[slot])["rcv_seq"] == due; ++slot)
        due = next_sequence(due);
    return slot % entries.count();
}

std::uint64_t eager_size(Bytes entry) {
    const Record rhf = rhf_of(entry);
    const std::uint64_t header = header_of(entry, rhf).size();
    return rhf["use_egr_bfr"] != 0 && rhf["pkt_bytes"] > header ? rhf["pkt_bytes"] - header : 0;
}

Packet packet(Bytes entry, Bytes eager) {
    const Record rhf = rhf_of(entry);
    const Bytes header = header_of(entry, rhf);
    Buffer bytes(header.begin(), header.end());
    bytes.insert(bytes.end(), eager.begin(), eager.end());
    const Text type = rhf.name_of("rcv_type");
    Packet row = parsed_packet(bytes, type == "BYPASS" ? wire::Start::opa_16b : wire::Start::opa_9b).value_or(Packet());
    if (!row.header) {
        row.header.emplace(header.begin(), header.end());
        row.length = rhf["pkt_bytes"];
    }
    row.direction = "in";
    row.rhf = read_uint(rhf.bytes, 0, rhf_size, ByteOrder::little);
    if (type)
        row.detail("rcv_type", *type);
    const std::string errors = errors_of(rhf);
    if (!errors.empty())
        row.detail("errors", errors);
    if (errors.empty() || rhf["icrc_err"] != 0)
        row.icrc_ok = errors.empty();
    row.records = {rhf};
    return row;
}

bool EagerHistory::is_intact(const Record& rhf) {
    if (rhf["use_egr_bfr"] == 0)
        return true;
    const std::uint64_t index = rhf["egr_index"];
    if (index >= buffers_)
        return false;
    if (index_ == index && rhf["egr_offset"] >= offset_)
        buffers_back_ += buffers_;
    else if (index_)
        buffers_back_ += ring::distance(index, *index_, buffers_);
    index_ = index;
    offset_ = rhf["egr_offset"];
    // The adapter may have begun the buffer after the newest.
    return buffers_back_ + 1 < buffers_;
}

} // namespace rdmascope::hfi1
