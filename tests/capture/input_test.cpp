#include "input/stream.h"
#include "support/catch.h"
#include "support/scratch.h"

#include <filesystem>
#include <map>

using namespace rdmascope;
using namespace rdmascope::testing;

namespace {

struct Seen {
    std::map<std::string, std::string> starts; ///< By the last part of each input's name.
    std::string damage;
};

Seen read_all(const std::string& path) {
    Seen seen;
    const auto read = [&](Input& input, bool /*is_member*/) {
        seen.starts[std::filesystem::path(input.name()).filename()] = as_text(input.head()).substr(0, 20);
        for (Buffer block(1 << 20); input.read(block) != 0;) {
        }
    };
    each_input(path, {read, [&](const std::string& /*name*/, const Error& error) { seen.damage += error.what(); },
                      [](const std::string& /*name*/, std::uint64_t /*done*/, std::uint64_t /*total*/) {}});
    return seen;
}

void shell(const Scratch& scratch, const std::string& commands) {
    REQUIRE(run_program({"sh", "-ec", "cd \"$0\"; " + commands, scratch.path()}).status == 0);
}

} // namespace

TEST_CASE("compressed files are recognised by their content") {
    const Scratch scratch;
    const std::string packer = GENERATE("gzip", "xz", "zstd");
    shell(scratch, "printf hello | " + packer + " >log");
    CHECK(read_all(scratch.path("log")).starts.at("log") == "hello");
}

TEST_CASE("an archive's members are read, and their paths and links lead nowhere") {
    const Scratch scratch;
    shell(scratch, "mkdir in; printf one >outside; printf two | gzip >in/nested.gz; ln -s /etc/passwd in/link; "
                   "cd in; tar -P -cJf ../sos.tar.xz ../outside nested.gz link; rm ../outside");
    const Seen seen = read_all(scratch.path("sos.tar.xz"));
    CHECK(seen.starts == std::map<std::string, std::string>{{"outside", "one"}, {"nested.gz", "two"}});
    CHECK(!std::filesystem::exists(scratch.path("outside")));
}

TEST_CASE("an archive that is cut short gives the members before the cut") {
    const Scratch scratch;
    shell(scratch, "printf one >a; seq 1000000 >b; tar -czf whole.tgz a b; head -c 500000 whole.tgz >cut.tgz");
    const Seen seen = read_all(scratch.path("cut.tgz"));
    CHECK(seen.starts.at("a") == "one");
    CHECK_THAT(seen.damage, ContainsSubstring("cannot unpack the rest"));
}

TEST_CASE("bombs are refused") {
    const Scratch scratch;
    SECTION("nested") {
        shell(scratch, "printf deep >file; for i in 1 2 3 4 5 6; do tar -czf next file; mv next file; done");
        CHECK_THAT(read_all(scratch.path("file")).damage, ContainsSubstring("nested over"));
    }
    SECTION("huge") {
        shell(scratch,
              "head -c 100M /dev/zero | tr -c a a | zstd >part; for i in $(seq 1000); do cat part; done >bomb");
        CHECK_THROWS_WITH(read_all(scratch.path("bomb")), ContainsSubstring("unpacks to over"));
    }
}
