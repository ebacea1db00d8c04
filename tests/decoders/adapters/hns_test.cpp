#include "decoders/adapters/image.h"
#include "hns/completions.h"
#include "hns/hop_tables.h"
#include "hns/requests.h"

#include <array>
#include <map>

using namespace rdmascope;
using namespace rdmascope::testing;

namespace {

/// Tables of four entries, built from the leaves up as the driver links them.
struct Tables {
    static constexpr std::uint64_t fan = 4, root = 0x100000;
    hns::HopTree tree{root, 8 * fan, {}};
    std::vector<std::uint64_t> pages;
    std::map<std::uint64_t, Buffer> tables;
    std::map<std::tuple<std::size_t, std::uint64_t, std::uint64_t>, std::uint64_t> children;

    void add_region(const char* name, std::uint64_t hops, std::uint64_t count) {
        const std::uint64_t first = pages.size();
        std::vector<std::uint64_t> row;
        for (std::uint64_t i = 0; i < count; ++i)
            row.push_back(pages.emplace_back(0x80000000 + 0x3000 * (first + i)));
        for (std::uint64_t level = hops, span = fan; level > 1; --level, span *= fan) {
            std::vector<std::uint64_t> parents;
            for (std::size_t i = 0; i < row.size(); ++i) {
                if (i % fan == 0)
                    children[{tree.regions.size(), level - 1, first + i / fan * span}] =
                        parents.emplace_back(root + 0x1000 * (tables.size() + 1));
                append_uint(tables[parents.back()], row[i], 8, ByteOrder::little);
            }
            row = parents;
        }
        for (std::size_t i = 0; hops > 0 && i < row.size(); ++i)
            append_uint(tables[root], row[i], 8, ByteOrder::little);
        tree.regions.push_back({name, hops, first, count, pages[first + count - 1]});
    }

    std::vector<HopEntry> walk(bool ok) const {
        const hns::HopTruth truth{root, pages,
                                  [&](std::size_t region, std::uint64_t level, std::uint64_t page) {
                                      return children.at({region, level, page});
                                  },
                                  [&](std::uint64_t table) { return tables.at(table); }};
        std::vector<HopEntry> found;
        hns::walk_hops(tree, truth, [&](const HopEntry& entry) {
            if (entry.ok == Number(ok))
                found.push_back(entry);
        });
        return found;
    }
};

} // namespace

TEST_CASE("hns hop tables of mixed depth lead to every page") {
    Tables buffer;
    buffer.add_region("sq", GENERATE(1, 2, 3), 21);
    const std::uint64_t sge_hops = GENERATE(0, 1, 3);
    buffer.add_region("sge", sge_hops, 3);
    buffer.add_region("rq", 2, 6);
    CHECK(buffer.walk(false).empty());
    const auto leaves = std::ranges::count(buffer.walk(true), Text("page"), &HopEntry::points_to);
    CHECK(leaves == (sge_hops == 0 ? 28 : 30));
}

TEST_CASE("a wrong hns hop entry is blamed once, at its own level") {
    Tables buffer;
    buffer.add_region("sq", 1, 2);
    buffer.add_region("rq", 3, 21);
    const std::uint64_t level = GENERATE(1, 2, 3);
    const std::uint64_t page = std::array{1, 6, 15}.at(level - 1);
    const std::uint64_t table =
        std::array{Tables::root, buffer.children.at({1, 1, 2}), buffer.children.at({1, 2, 14})}.at(level - 1);
    buffer.tables.at(table)[8 + 1] ^= 0x10;
    const auto wrong = buffer.walk(false);
    REQUIRE(wrong.size() == 1);
    CHECK(wrong[0].level == level);
    CHECK(wrong[0].page == page);
    CHECK(wrong[0].address == (*wrong[0].expected ^ 0x1000));
}

TEST_CASE("with no hops, the root of an hns buffer is its first page") {
    Tables buffer;
    buffer.add_region("sq", 0, 2);
    CHECK(buffer.walk(false).size() == 1);
    buffer.tree.root = buffer.pages[0];
    CHECK(buffer.walk(false).empty());
}

TEST_CASE("an hns CQ is read at every lap, with either entry size") {
    const std::size_t stride = GENERATE(32, 64);
    const std::uint64_t written = GENERATE(3, 8, 13, 21);
    Buffer image(8 * stride);
    for (std::uint64_t i = 0; i < written; ++i) {
        put_le(image, i % 8 * stride, 4, i << 16 | 0x13 << 8 | (i / 8 % 2 == 0 ? 0x80 : 0) | 3);
        put_le(image, i % 8 * stride + 12, 4, 0x0700002a);
    }
    const auto contents = hns::read_completions({image, stride}, written - 2);
    CHECK(contents.cursors.used == 2);
    REQUIRE(contents.entries.size() == std::min<std::uint64_t>(written, 8));
    const Completion& newest = contents.entries.back();
    CHECK(newest.wqe_index == written - 1);
    CHECK(newest.status == "REM_ACCESS_ERR");
    CHECK(newest.opcode == "RDMA_WRITE");
    CHECK(newest.qpn == 42U);
    CHECK(newest.vendor_err == 7U);
    CHECK(read_image("hns_roce_v2_cqe", stride, image).all<Ring>().at(0).producer == written % 8);
}

TEST_CASE("on an odd lap, an hns completion event for CQ 0 is all zeros and still counts") {
    Buffer image(4 * 4);
    for (std::size_t slot = 1; slot < 4; ++slot)
        put_le(image, 4 * slot, 4, 0x80000005);
    const auto contents = hns::read_events("hns_roce_ceqe", {image, 4}, 4);
    CHECK(contents.cursors.used == 1);
    CHECK(contents.entries.back().object == 0U);
    CHECK(hns::read_events("hns_roce_ceqe", {Buffer(16), 4}, 0).entries.empty());
}

TEST_CASE("an hns send takes further buffers and long inline data from the extended ring, across its end") {
    Buffer extended(4 * 16);
    for (std::size_t slot = 0; slot < 4; ++slot)
        put_le(extended, 16 * slot, 4, 100 + slot);
    Buffer wqe(64);
    put_le(wqe, 4, 4, 40);
    wqe[15] = 4;
    put_le(wqe, 16, 4, 3);
    put_le(wqe, 24, 8, 0xdead);
    const WorkRequest send = hns::send_request(wqe, false, ring::Slots(extended, 16));
    REQUIRE(send.records.size() == 5);
    CHECK(send.records[3]["len"] == 103);
    CHECK(send.records[4]["len"] == 100);
    CHECK(!send.remote_addr);

    wqe[1] = 0x10;
    wqe[19] = 0x80;
    const WorkRequest with_inline = hns::send_request(wqe, false, ring::Slots(extended, 16));
    REQUIRE(with_inline.payload.value().size() == 40);
    CHECK(with_inline.payload->at(0) == 103);
    CHECK(with_inline.payload->at(32) == 101);
    CHECK(!hns::send_request(wqe, false).payload);
}
