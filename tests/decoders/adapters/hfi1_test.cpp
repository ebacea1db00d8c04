#include "decoders/adapters/image.h"
#include "hfi1/header_queue.h"
#include "hfi1/sdma.h"

using namespace rdmascope;
using namespace rdmascope::testing;

namespace {

/// An RC SEND_ONLY of five bytes, which start an eager buffer.
Buffer entry(std::uint64_t counter, std::uint64_t eager_index = 0, std::uint64_t eager_offset = 0) {
    constexpr std::uint64_t dwords = (8 + 12 + 8 + 4) / 4;
    Buffer bytes(128);
    put_be(bytes, 100, 2, 2);
    put_be(bytes, 104, 2, dwords);
    put_be(bytes, 108, 4, 0x0430ffff);
    put_be(bytes, 112, 4, 0x22);
    put_be(bytes, 116, 4, 0x40000000 + counter);
    put_le(bytes, 120, 8,
           dwords | 2 << 12 | 1 << 15 | eager_index << 16 | (counter % 13 + 1) << 28 | eager_offset << 32 |
               25ULL << 44);
    return bytes;
}

} // namespace

TEST_CASE("an hfi1 packet joins its header entry and eager payload") {
    Buffer bytes = entry(7);
    CHECK(hfi1::eager_size(bytes) == 12);
    const Packet row = hfi1::packet(bytes, as_bytes("hello...crc."));
    CHECK(row.opcode == 4U);
    CHECK(row.qpn == 0x22U);
    CHECK(row.psn == 0x40000007U);
    CHECK(as_text(row.payload.value()) == "hello");
    CHECK(!hfi1::packet(bytes).payload);

    bytes[127] |= 0x80;
    bytes[101] = 0;
    const Packet damaged = hfi1::packet(bytes);
    CHECK(!damaged.qpn);
    CHECK(damaged.icrc_ok == 0U);
    CHECK(damaged.header.value().size() == 20);
}

TEST_CASE("an hfi1 header queue's sequence numbers give its producer") {
    const std::uint64_t written = GENERATE(1, 13, 31, 32, 33, 100);
    Buffer image(32 * 128);
    for (std::uint64_t i = 0; i < written; ++i)
        write_around(image, i * 128, entry(i));
    const std::uint64_t head = written - std::min<std::uint64_t>(written, 20);
    CHECK(hfi1::cursors_by_sequence({image, 128}, head % 32, head % 13 + 1).used == written - head);
    const Collector rows = read_image("hfi1_rhf", 8, image);
    CHECK(rows.all<Ring>().at(0).producer == written % 32);
    CHECK(rows.all<Packet>().size() == std::min<std::uint64_t>(written, 32));
    CHECK(rows.all<Packet>().back().psn == 0x40000000 + written - 1);
}

TEST_CASE("an hfi1 payload is stale once the eager buffers have come round") {
    hfi1::EagerHistory history(4);
    const auto is_intact = [&](std::uint64_t index, std::uint64_t offset) {
        return history.is_intact(hfi1::rhf_of(entry(0, index, offset)));
    };
    CHECK(is_intact(1, 5));
    CHECK(is_intact(1, 0));
    CHECK(is_intact(0, 9));
    CHECK(is_intact(3, 0));
    CHECK(!is_intact(2, 9));
    CHECK(!is_intact(1, 9));
}

TEST_CASE("an SDMA ring's generations give its producer, whatever header edits stand in their place") {
    const std::uint64_t packets = GENERATE(range(1, 14));
    const std::uint64_t pieces = GENERATE(1, 3, 5);
    Buffer image(16 * 16);
    for (std::uint64_t i = 0; i < packets * pieces; ++i) {
        const std::uint64_t piece = i % pieces;
        const bool is_edit = piece == 1 && pieces > 1;
        const std::uint64_t mode = piece == 0 && pieces > 1 ? 3 : 0;
        put_le(image, i % 16 * 16, 8,
               (piece == 0 ? 1ULL << 63 : 0) | (piece == pieces - 1 ? 1ULL << 62 : 0) | 64ULL << 48 | i);
        put_le(image, i % 16 * 16 + 8, 8, is_edit ? 0xffff : mode << 13 | (i / 16 + 1) % 4 << 2);
    }
    const Collector rows = read_image("hfi1_sdma_desc", 16, image);
    CHECK(rows.all<Ring>().at(0).producer == packets * pieces % 16);
    CHECK(rows.all<SdmaDescriptor>().back().address == packets * pieces - 1);
}
