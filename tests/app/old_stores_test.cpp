// Stores that earlier releases wrote. They are never remade.

#include "support/catch.h"
#include "support/scratch.h"

using namespace rdmascope::testing;

TEST_CASE("a store of format 1 opens whole, takes more snapshots, and merges") {
    const Scratch scratch;
    const std::string old = scratch.write("old.rdmascope", read_file("tests/storage/format-1.rdmascope"));
    const std::string merged = scratch.path("merged.rdmascope");
    const auto check_content = [](const std::string& store) {
        const auto answer = [&](const std::string& sql) { return run_rdmascope({"query", store, sql, "--json"}).out; };
        CHECK(answer("SELECT qpn, status, vendor_err FROM completions") ==
              "{\"qpn\": 300, \"status\": \"REM_ACCESS_ERR\", \"vendor_err\": 136}\n");
        CHECK(answer("SELECT syndrome, length(_raw) AS size FROM mlx5_err_cqe") ==
              "{\"syndrome\": 19, \"size\": 64}\n");
        CHECK(answer("SELECT count(*) AS n, count(DISTINCT id) AS kept FROM qps") == "{\"n\": 90, \"kept\": 45}\n");
        CHECK_THAT(run_rdmascope({"check", store + "#1"}).out, ContainsSubstring("remote-access"));
        CHECK(run_rdmascope({"diff", store + "#2", store + "#3"}).status == 0);
    };
    check_content(old);
    REQUIRE(run_rdmascope({"import", "-", "-o", old}, "nothing much\n").status == 0);
    check_content(old);
    REQUIRE(run_rdmascope({"merge", old, "-o", merged}).status == 0);
    check_content(merged);
}
