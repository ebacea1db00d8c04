#include "base/error.h"
#include "base/text.h"
#include "layout/built_in.h"
#include "layout/catalog.h"
#include "layout/layout_file.h"
#include "support/catch.h"
#include "support/scratch.h"

using namespace rdmascope;

namespace {

/// A record of the type that the manual uses as its example.
Record example() {
    if (!find_layout("acme_wqe")) {
        const std::string page = testing::read_file("docs/layouts.md");
        const std::size_t start = page.find("```toml") + 7;
        add_layouts("acme.toml", page.substr(start, page.find("```", start) - start));
    }
    return make_record("acme_wqe", Buffer{0x11, 0x07, 0x30, 0, 0, 0, 0, 9, 0, 0, 0, 2, 0, 0, 0, 1,
                                          0,    0,    0,    5, 0, 0, 0, 6, 0, 0, 0, 7, 0, 0, 1, 0});
}

const Field& field(const Record& record, const char* path) {
    const Field* found = record.layout->find(path);
    REQUIRE(found);
    return *found;
}

std::string one_type(const std::string& fields) {
    return "order = 'big'\n[types.faulty]\nsize = 4\n[types.faulty.fields]\n" + fields;
}

} // namespace

TEST_CASE("the built-in layouts have no gaps, overlaps or unknown names") {
    CHECK(lint_built_in_layouts() == std::vector<std::string>{});
}

TEST_CASE("the manual's example decodes as it says") {
    const Record wqe = example();
    CHECK(wqe.name_of("opcode") == "WRITE");
    CHECK(wqe.name_of("flags") == "SIGNALED|FENCE|0x4");
    CHECK(wqe["size"] == 128);
    CHECK(wqe["address"] == 0x100000002000);
    CHECK(wqe["sge[1].length"] == 256);
    CHECK(is_active(wqe, field(wqe, "rkey")));
    CHECK(is_active(wqe, field(wqe, "sge[1].lkey")));
    CHECK_FALSE(is_active(wqe, field(wqe, "imm")));
    CHECK(field(wqe, "reserved").reserved);
    CHECK(public_value(field(wqe, "address"), wqe.bytes) == Value("0x100000002000"));
    CHECK(field_mask(field(wqe, "opcode"), 2) == Buffer{0xf0, 0});
}

TEST_CASE("fields past the end of a short record are not known") {
    Record wqe = example();
    wqe.bytes.resize(12);
    CHECK(wqe["page_l"] == 2);
    CHECK_FALSE(wqe.find("address"));
    CHECK(is_null(stored_value(field(wqe, "page_h"), wqe.bytes)));
    CHECK_THROWS_AS(wqe["page_h"], Error);
}

TEST_CASE("a field at any position agrees with the plain bit reader") {
    const Buffer bytes{0x9d, 0x31, 0xe7, 0x48, 0xa2, 0x5c, 0xf0, 0x1b, 0x86, 0xd9, 0x73};
    for (const ByteOrder order : {ByteOrder::big, ByteOrder::little})
        for (const std::uint32_t width : {1, 7, 24, 33, 58, 64})
            for (std::uint32_t bit = 0; bit + width <= bytes.size() * 8; ++bit)
                REQUIRE(stored_value({.bit = bit, .width = width, .order = order}, bytes) ==
                        Value(static_cast<std::int64_t>(read_bits(bytes, bit, width, order))));
}

TEST_CASE("arrays and formats") {
    const Buffer bytes{0xff, 0xfe, 'a', 0x1b, 0, 0, 0, 0, 0, 1};
    CHECK(stored_value({.width = 8, .count = 3}, bytes) == Value("fffe61"));
    CHECK(stored_value({.width = 16, .count = 2}, bytes) == Value("[65279, 7009]"));
    CHECK(stored_value({.width = 40, .count = 2}, bytes) == Value(R"(["0x1b61feff", "0x100000000"])"));
    CHECK(display_value({.width = 16, .format = FieldFormat::signed_decimal}, bytes) == "-257");
    CHECK(display_value({.width = 48, .format = FieldFormat::mac}, bytes) == "ff:fe:61:1b:00:00");
    CHECK(display_value({.bit = 16, .width = 8, .count = 4, .format = FieldFormat::text}, bytes) == "a\\x1b");
}

TEST_CASE("a layout survives the store, and a damaged one is refused") {
    const Record wqe = example();
    const std::string json = layout_to_json(*wqe.layout);
    const Record again{layout_from_json(json), wqe.bytes};
    CHECK(layout_to_json(*again.layout) == json);
    CHECK(again["size"] == 128);
    CHECK(again.name_of("opcode") == "WRITE");
    CHECK_FALSE(is_active(again, field(again, "imm")));
    CHECK_THROWS_AS(layout_from_json(json.substr(0, 50)), Error);
    CHECK_THROWS_AS(
        layout_from_json(R"({"name":"x","family":"","meaning":"","size":1,"fields":[{"path":"a","bit":1,"width":8}]})"),
        Error);
}

TEST_CASE("a faulty layout file is refused by line, and leaves nothing behind") {
    const auto [fields, message] = GENERATE(table<std::string, std::string>({
        {"a = { bit = 0, widht = 8 }", "f.toml:5: a field has no key 'widht'"},
        {"a = { bit = 30, width = 8 }", "f.toml:5: faulty.a: ends at bit 38"},
        {"a = { bit = 0, width = 8, enum = 'none' }", "unknown enum 'none'"},
        {"a = { bit = 0, type = 'none' }", "unknown type 'none'"},
        {"a = { bit = 0, type = 'faulty' }", "contains itself"},
        {"a = { bit = 0, width = 8, when = { b = 1 } }", "no integer field 'b'"},
        {"a = { bit = 0, width = 8 }\nb = { of = 'a', shift = 6, width = 4 }", "f.toml:6"},
        {"a = { bit = 0, width = 8 }\nA = { bit = 8, width = 8 }", "two fields named a"},
        {"a = { width = 8 }", "needs 'bit'"},
        {"a = {", "f.toml:5"},
    }));
    CHECK_THROWS_WITH(add_layouts("f.toml", one_type(fields)), ContainsSubstring(message));
    CHECK_FALSE(find_layout("faulty"));
}

TEST_CASE("the lint finds gaps and overlaps") {
    const LayoutFile file = read_layout_file("f", one_type("a = { bit = 0, width = 9 }\nb = { bit = 8, width = 8 }"));
    CHECK(lint(file.types.at(0), {}) ==
          std::vector<std::string>{"faulty: b overlaps a", "faulty: bits 16 to 31 are not described"});
}

TEST_CASE("a misspelt type gets suggestions") {
    example();
    CHECK_THROWS_WITH(layout_named("acme_wq"), ContainsSubstring("acme_wqe"));
}
