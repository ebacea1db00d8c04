#include "base/error.h"
#include "base/text.h"
#include "hex/hex_text.h"
#include "support/catch.h"
#include "support/scratch.h"

#include <random>

using namespace rdmascope;
using namespace rdmascope::testing;

namespace {

std::string read(std::string_view text, const HexOptions& options = {}) {
    try {
        return hex_bytes(read_hex_text(text, options).bytes);
    } catch (const Error& error) {
        return error.what();
    }
}

/// Random bytes, rows that repeat, and rows whose text column looks like hex or an address.
std::string awkward_bytes() {
    std::mt19937 random(7); // NOLINT(cert-msc51-cpp): seeded to be repeatable
    std::string bytes = "0123456789abcdef" + std::string(64, '\0') + "ab cd ef 01 23 4| beef: 00 11 $ |";
    bytes.resize(112);
    bytes += std::string(16, ' ');
    while (bytes.size() < 512)
        bytes += static_cast<char>(random());
    return bytes + std::string(48, 'f') + "12345678";
}

} // namespace

TEST_CASE("what xxd and hexdump print is read back") {
    using Words = std::vector<std::string>;
    const Words command = GENERATE(Words{"xxd"}, Words{"xxd", "-p"}, Words{"xxd", "-a", "-u"}, Words{"xxd", "-g1"},
                                   Words{"xxd", "-g4", "-c32"}, Words{"xxd", "-e"}, Words{"xxd", "-i"},
                                   Words{"hexdump", "-C"}, Words{"hexdump"});
    const std::string bytes = awkward_bytes();
    const std::string listing = run_program(command, bytes).out;
    CAPTURE(command, listing);
    CHECK(read(listing) == hex_bytes(as_bytes(bytes)));

    std::string mailed = "\xef\xbb\xbf> ";
    for (const char letter : listing)
        if (letter != ' ' || mailed.back() != ' ')
            mailed += letter == '\n' ? std::string("\r\n> ") : std::string(1, letter);
    CHECK(read(mailed) == hex_bytes(as_bytes(bytes)));
}

TEST_CASE("gdb and crash print the host's words") {
    const std::string bytes = "000102030405060741424344454647ff";
    CHECK(read("(gdb) x/4xw &cq\n0x555555558040 <ns::cq+16>:\t0x03020100\t0x07060504\t0x44434241\t0xff474645") ==
          bytes);
    CHECK(read("0x7ffe10:\t0x00\t0x01\t0x02\t0x03\n0x7ffe14:\t0x04\t0x05\t0x06\t0x07\n") == bytes.substr(0, 16));
    CHECK(read("0x7ffe10:\t0x0001020304050607\t0x41424344454647ff", {.words = ByteOrder::big}) == bytes);
    CHECK(read("crash> rd ffff888003a5c000 2\n"
               "ffff888003a5c000:  0706050403020100 ff47464544434241   ........ABCDEFG.\n") == bytes);
    CHECK(read("c000000003a5c000:  0001020304050607 41424344454647ff   ........ABCDEFG.\n") == bytes);
    CHECK(read_hex_text("0x7ffe10:\t0x03020100", {}).warnings.size() == 1);
}

TEST_CASE("bare hex is in the order written, unless it is said to be words") {
    CHECK(read("00010203 04050607\n0809") == "00010203040506070809");
    CHECK(read("00010203 04050607", {.words = ByteOrder::little}) == "0302010007060504");
    CHECK(read("0x8000000000002010", {.struct_order = ByteOrder::little}) == "1020000000000080");
    CHECK(read("{0x1, 0x20, 0x3}") == "012003");
    CHECK(read("dump error cqe\n[  12.500000] cqe_dump: 00000000: 00 01\n[  12.500001] cqe_dump: 00000002: 02 03") ==
          "00010203");
}

TEST_CASE("an edited row keeps its bytes, whatever its text column says") {
    CHECK(read("00000000: 4142 ff44  ABCD") == "4142ff44");
}

TEST_CASE("faulty hex is refused by line") {
    CHECK(read("0011 2233\n4455 66z7\n") == "line 2: '66z7' is not hex");
    CHECK(read("00112") == "line 1: '00112' has an odd number of digits");
    CHECK(read("0x00000001 0x20").starts_with("line 1: '20' has 2 digits"));
    CHECK(read("00000000: 0011\n00000004: 2233\n").starts_with("line 2: the address is 0x4"));
    CHECK(read("00000000: 0011\n00000000: 2233\n", {.record_size = 2}) == "00112233");
    CHECK(read("00000000  00 11  |..|\n*\n").starts_with("the listing ends with '*'"));
    CHECK(read("00000000  00 11  |..|\n*\nfffffffffff0\n").starts_with("line 3: the listing stands for more"));
    CHECK(read("nothing here").starts_with("there is no hex"));
}

TEST_CASE("a star stands for any number of whole rows") {
    CHECK(read("00000000  aa bb  |..|\n00000002  00 11  |..|\n*\n0000000e  cc dd  |..|\n") ==
          "aabb001100110011001100110011ccdd");
}
