// Logs and pastes cut records short anywhere.

#include "base/error.h"
#include "family.h"
#include "layout/catalog.h"
#include "model/queue_pair.h"
#include "support/catch.h"

using namespace rdmascope;

namespace {

void check_every_length(const Family& family, const Layout& layout, std::uint8_t filling) {
    const Buffer image(layout.size(), filling);
    for (std::size_t size = 1; size < image.size(); ++size) {
        try {
            const auto row = family.to_neutral(make_record(layout.name(), Bytes(image).first(size)));
            const auto* request = dynamic_cast<const WorkRequest*>(row.get());
            if (request != nullptr && request->payload)
                CHECK(request->payload->size() < size);
        } catch (const Error& error) {
            CHECK(error.kind() == ProblemKind::truncated);
        }
    }
}

} // namespace

TEST_CASE("a record of any length gives a row, or says that it is cut short") {
    constexpr std::uint8_t opcodes = 32;
    for (const LayoutPtr& layout : all_layouts()) {
        CAPTURE(layout->name());
        const Family* family = find_family(layout->family());
        if (family != nullptr && family->to_neutral != nullptr && layout->size() <= 512)
            for (std::uint8_t filling = 0; filling < opcodes; ++filling)
                check_every_length(*family, *layout, filling);
    }
}

TEST_CASE("an inline siw send that ends before its data has no payload") {
    Buffer sqe(38);
    sqe[8] = 2;  // flags: inline
    sqe[10] = 1; // num_sge
    sqe[11] = 3; // opcode: SEND
    sqe[32] = 8; // sge[0].length
    const auto row = find_family("siw")->to_neutral(make_record("siw_sqe", sqe));
    const auto& request = dynamic_cast<const WorkRequest&>(*row);
    CHECK(request.length == 8U);
    CHECK_FALSE(request.payload);
}
