#include "export/psns.h"

#include <algorithm>

namespace rdmascope {
namespace {

/// Counting across a request of unknown size is a guess.
PsnBasis counted_from(const RequestPsn& anchor, const RequestPsn& crossed) {
    return std::max(anchor.basis, crossed.count ? PsnBasis::counted : PsnBasis::estimated);
}

} // namespace

void fill_psns(std::vector<RequestPsn>& queue, Number next_psn) {
    const auto has_psn = [](const RequestPsn& request) { return request.first.has_value(); };
    queue.emplace_back(); // the next request, which anchors a queue in which all are done
    if (std::ranges::none_of(queue, has_psn)) {
        RequestPsn& anchor =
            next_psn ? *std::find_if(queue.begin(), queue.end() - 1, [](auto& one) { return one.is_outstanding; })
                     : queue.front();
        anchor.first = next_psn.value_or(0);
        anchor.basis = next_psn ? PsnBasis::estimated : PsnBasis::placeholder;
    }
    const std::size_t first_known = std::ranges::find_if(queue, has_psn) - queue.begin();
    for (std::size_t i = first_known; i > 0; --i) {
        RequestPsn& earlier = queue[i - 1];
        earlier.first = queue[i].first.value_or(0) - earlier.count.value_or(1);
        earlier.basis = counted_from(queue[i], earlier);
    }
    for (std::size_t i = first_known + 1; i < queue.size(); ++i) {
        const RequestPsn& earlier = queue[i - 1];
        if (queue[i].first)
            continue;
        queue[i].first = earlier.first.value_or(0) + earlier.count.value_or(1);
        queue[i].basis = counted_from(earlier, earlier);
    }
    queue.pop_back();
}

} // namespace rdmascope
