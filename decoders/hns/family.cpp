#include "family.h"

#include "hns/completions.h"
#include "hns/contexts.h"
#include "hns/requests.h"
#include "layout/catalog.h"

namespace rdmascope {
namespace hns {
namespace {

constexpr std::string_view cqe = "hns_roce_v2_cqe";
constexpr std::string_view datagram_wqe = "hns_roce_v2_ud_send_wqe";

bool is_event(const std::string& type) {
    return type == "hns_roce_aeqe" || type == "hns_roce_ceqe";
}

bool is_send(const std::string& type) {
    return type == "hns_roce_v2_rc_send_wqe" || type == datagram_wqe;
}

template <class NeutralRow>
std::unique_ptr<Row> holding(NeutralRow row, const Record& record) {
    row.records = {record};
    return std::make_unique<NeutralRow>(std::move(row));
}

std::unique_ptr<Row> to_neutral(const Record& record) {
    const std::string& type = record.layout->name();
    if (type == cqe)
        return holding(completion(record), record);
    if (is_event(type))
        return holding(event(record), record);
    if (is_send(type))
        return holding(send_request(record.bytes, type == datagram_wqe), record);
    if (type == "hns_roce_v2_qp_context")
        return holding(queue_pair(record), record);
    if (type == "hns_roce_v2_cq_context")
        return holding(completion_queue(record), record);
    if (type == "hns_roce_srq_context")
        return holding(shared_receive_queue(record), record);
    if (type == "hns_roce_eq_context")
        return holding(event_queue(record), record);
    if (type == "hns_roce_v2_mpt_entry")
        return holding(memory_region(record), record);
    return nullptr;
}

template <class Entry>
Entry without_state(Entry entry) {
    entry.state.reset();
    return entry;
}

bool read_ring_image(const LayoutPtr& entry, std::size_t stride, Bytes image, Sink& sink) {
    const std::string& type = entry->name();
    if (type == cqe)
        ring::add_owned_image(sink, "cq", {image, stride}, entry_owner,
                              [&](Bytes slot) { return without_state(completion(make_record(type, slot))); });
    else if (is_event(type))
        ring::add_owned_image(sink, "eq", {image, stride}, event_owner,
                              [&](Bytes slot) { return without_state(event(make_record(type, slot))); });
    else if (is_send(type))
        ring::add_owned_image(sink, "send", {image, send_size}, entry_owner,
                              [&](Bytes slot) { return send_request(slot, type == datagram_wqe); });
    else
        return false;
    return true;
}

} // namespace
} // namespace hns

Family hns_family() {
    return {"hns", hns::to_neutral, nullptr, hns::read_ring_image};
}

} // namespace rdmascope
