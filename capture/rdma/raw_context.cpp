#include "rdma/raw_context.h"

#include "base/text.h"
#include "family.h"
#include "layout/catalog.h"
#include "model/columns.h"
#include "model/completion.h"
#include "model/queue_pair.h"
#include "model/resource.h"
#include "rdma/resource_dump.h"

#include <algorithm>
#include <array>
#include <fmt/core.h>

namespace rdmascope {
namespace {

struct Form {
    std::string_view kind;
    std::size_t size;
    const char* type;
    std::size_t offset = 0;
};

constexpr std::array<Form, 9> hns_forms{{{"qp", 136, "hns_roce_qp_field_list"},
                                         {"cq", 60, "hns_roce_cq_field_list"},
                                         {"mr", 36, "hns_roce_mr_field_list"},
                                         {"qp", 256, "hns_roce_v2_qp_context"},
                                         {"qp", 512, "hns_roce_v2_qp_context"},
                                         {"qp", 576, "hns_roce_v2_qp_context"},
                                         {"cq", 64, "hns_roce_v2_cq_context"},
                                         {"srq", 64, "hns_roce_srq_context"},
                                         {"mr", 64, "hns_roce_v2_mpt_entry"}}};

/// If the payload is the answer to a query command, the context lies here, and `size` is where it ends.
constexpr std::array<Form, 3> mlx5_forms{
    {{"qp", 256, "mlx5_qpc", 24}, {"cq", 80, "mlx5_cqc", 16}, {"mr", 80, "mlx5_mkc", 16}}};

void add_with_columns(Row& row, const Record& record) {
    const Family* family = find_family(record.layout->family());
    if (const auto neutral = family->to_neutral != nullptr ? family->to_neutral(record) : nullptr;
        neutral && &neutral->table() == &row.table()) {
        neutral->records.clear();
        fill_gaps(row, *neutral);
    }
    row.records.push_back(record);
}

void add_hns_context(Row& row, Bytes payload) {
    const auto* form = std::ranges::find_if(
        hns_forms, [&](const Form& each) { return each.kind == row.table().kind && each.size == payload.size(); });
    if (form == hns_forms.end())
        throw Error(ProblemKind::unsupported,
                    fmt::format("{} raw bytes are no {} context of hns or mlx5", payload.size(), row.table().kind));
    const Record record = make_record(form->type, payload);
    add_with_columns(row, record);
    if (const Bytes rest = payload.subspan(record.bytes.size()); !all_zero(rest))
        row.detail("undocumented_context", hex_bytes(rest));
}

/// Whether the context agrees with the row; none if the row says nothing that could tell.
std::optional<bool> agrees(const Row& row, const Record& context) {
    if (const auto* qp = dynamic_cast<const QueuePair*>(&row)) {
        if (qp->dest_qpn.value_or(0) != 0)
            return qp->dest_qpn == context["remote_qpn"];
        if (qp->type == "UD" || qp->type == "UC")
            return qp->type == context.name_of("st");
    }
    if (const auto* cq = dynamic_cast<const CompletionQueue*>(&row); cq != nullptr && cq->depth)
        return *cq->depth + 1 == context["depth"];
    if (const auto* mr = dynamic_cast<const MemoryRegion*>(&row); mr != nullptr && mr->length.value_or(0) != 0)
        return mr->length == context["len"];
    return std::nullopt;
}

} // namespace

std::vector<std::string_view> hns_kinds_of_size(std::size_t size) {
    std::vector<std::string_view> kinds;
    for (const Form& form : hns_forms)
        if (form.size == size)
            kinds.push_back(form.kind);
    return kinds;
}

std::vector<std::string_view> mlx5_kinds_of_size(std::size_t size) {
    std::vector<std::string_view> kinds;
    for (const Form& form : mlx5_forms)
        if (form.size <= size)
            kinds.push_back(form.kind);
    return kinds;
}

bool add_mlx5_context(Row& row, Bytes payload) {
    const auto* form = std::ranges::find(mlx5_forms, row.table().kind, &Form::kind);
    if (form == mlx5_forms.end() || payload.size() < form->size)
        throw Error(ProblemKind::unsupported,
                    fmt::format("a segment of {} bytes holds no {} context", payload.size(), row.table().kind));
    const Record context = make_record(form->type, payload.subspan(form->offset), Trust::inferred);
    const std::optional<bool> agreement = agrees(row, context);
    if (agreement == false)
        throw Error(
            ProblemKind::malformed,
            fmt::format("the bytes where the {} context was expected contradict the listing, and were not "
                        "decoded. The object changed in between, or this firmware lays its dumps out otherwise.",
                        row.table().kind));
    row.detail("context_position", agreement ? "confirmed by the listing" : "not confirmed");
    if (agreement)
        add_with_columns(row, context);
    else
        row.records.push_back(context);
    return agreement.has_value();
}

void add_raw_context(Row& row, Bytes payload) {
    if (payload.empty())
        throw Error(ProblemKind::missing, "the driver gave an empty context, as mlx5 does when it is too large");
    if (!rdma::is_resource_dump(payload))
        return add_hns_context(row, payload);
    const rdma::ResourceDump dump = rdma::read_resource_dump(payload);
    for (const rdma::Segment& segment : dump.segments)
        if (segment.is_resource())
            return void(add_mlx5_context(row, segment.payload));
    throw Error(ProblemKind::missing, dump.errors.empty() ? "firmware's dump holds no context"
                                                          : "firmware could not dump it: " + dump.errors.front());
}

} // namespace rdmascope
