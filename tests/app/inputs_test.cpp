// Inputs as people really give them: several hosts in a folder, links, empty files, the same log twice.

#include "support/catch.h"
#include "support/scratch.h"

#include <filesystem>

using namespace rdmascope::testing;

namespace {

constexpr const char* failing_log = "mlx5_0:dump_cqe:262:(pid 0): dump error cqe\n"
                                    "00000000 00000000 00000000 00000000\n"
                                    "00000000 00000000 00000000 00000000\n"
                                    "00000000 00000000 00000000 00000000\n"
                                    "00000000 00008813 08000123 00055ad2\n";

/// With no limit on memory, which AddressSanitizer's shadow would exceed.
Outcome batch(const Scratch& scratch) {
    return run_rdmascope({"batch", scratch.path("in"), "-o", scratch.path("all.rdmascope"), "--memory", "0"});
}

} // namespace

TEST_CASE("two hosts' listings in one folder are not mixed silently") {
    const Scratch scratch;
    scratch.write("in/node1/qp.txt", "link rxe0/1 lqpn 17 state RTS comm x\n");
    scratch.write("in/node1/again.txt", "link rxe0/1 lqpn 17 state RTS comm x\n");
    CHECK(run_rdmascope({"list", scratch.path("in"), "qps"}).err.empty());
    scratch.write("in/node2/qp.txt", "link rxe0/1 lqpn 17 state ERR comm x\n");
    CHECK_THAT(run_rdmascope({"list", scratch.path("in"), "qps"}).err,
               ContainsSubstring("node2/qp.txt:1: an object is listed again"));
}

TEST_CASE("a link out of a folder is named, and one within it is not") {
    const Scratch scratch;
    const std::string inside = scratch.write("in/notes", "nothing\n");
    std::filesystem::create_symlink(inside, scratch.path("in/same"));
    std::filesystem::create_symlink("nowhere", scratch.path("in/dangling"));
    std::filesystem::create_symlink(scratch.write("inside-not/log", failing_log), scratch.path("in/out"));
    CHECK(run_rdmascope(
              {"query", scratch.path("in"), "SELECT count(*) n, location LIKE '%/out' is_out FROM problems", "--json"})
              .out == "{\"n\": 1, \"is_out\": 1}\n");
}

TEST_CASE("what could not be read does not pass for healthy") {
    const Scratch scratch;
    const std::string empty = scratch.write("in/vmcore-incomplete", "");
    CHECK_THAT(run_rdmascope({"explain", empty}).out, ContainsSubstring("Cannot tell"));
    CHECK_THAT(batch(scratch).out, ContainsSubstring("cannot-tell: 1 input\n  it is empty"));
    CHECK(run_rdmascope({"check", scratch.path("all.rdmascope")}).status == 2);
    CHECK(run_rdmascope({"check", "-"}, "no RDMA here\n").status == 0);
}

TEST_CASE("a batch tells of a link that leads nowhere") {
    const Scratch scratch;
    std::filesystem::create_directory(scratch.path("in"));
    std::filesystem::create_symlink("/not/mounted/vmcore", scratch.path("in/vmcore"));
    const Outcome outcome = batch(scratch);
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, ContainsSubstring("in/vmcore: No such file"));
}

TEST_CASE("small inputs that share a worker each get their own outcome") {
    const Scratch scratch;
    std::filesystem::create_directory(scratch.path("in"));
    for (int n = 0; n < 6; ++n)
        scratch.write("in/" + std::to_string(n), "host" + std::to_string(n) + ": ibv_reg_mr failed, errno=12\n");
    scratch.write("in/1-picture", std::string(100, '\x01'));
    scratch.write("in/2-dump", "KDUMP   " + std::string(100, '\x01'));
    const std::string store = scratch.path("all.rdmascope");
    CHECK_THAT(run_rdmascope({"batch", scratch.path("in"), "-o", store, "-j", "1", "--memory", "0"}).out,
               ContainsSubstring("6 decoded, 0 done before, 1 failed, 1 of no known kind"));
    CHECK(run_rdmascope(
              {"query", store, "--json",
               "SELECT count(*) AS n FROM failed_calls c JOIN snapshots s ON s.id = snapshot AND source = origin"})
              .out == "{\"n\": 6}\n");
}

TEST_CASE("a batch of many workers stores every input once") {
    const Scratch scratch;
    for (int n = 0; n < 25; ++n)
        scratch.write("in/" + std::to_string(n), failing_log);
    const std::string store = scratch.path("all.rdmascope");
    CHECK(run_rdmascope({"batch", scratch.path("in"), "-o", store, "-j", "25", "--memory", "0"}).status == 0);
    CHECK(run_rdmascope({"query", store, "--json",
                         "SELECT count(DISTINCT source) AS n FROM completions c JOIN mlx5_err_cqe r ON r._id = record "
                         "JOIN snapshots s ON s.id = c.snapshot AND source = origin AND r._origin LIKE source || ':%'"})
              .out == "{\"n\": 25}\n");
}

TEST_CASE("a batch that runs out of room keeps what is done, and blames no input") {
    const Scratch scratch;
    std::string long_log;
    for (int n = 0; n < 100; ++n)
        long_log += failing_log;
    for (int n = 0; n < 200; ++n)
        scratch.write("in/" + std::to_string(n), long_log);
    const std::string store = scratch.path("all.rdmascope");
    CHECK(run_program({"prlimit", "--fsize=3000000", rdmascope_path(), "batch", scratch.path("in"), "-o", store, "-j",
                       "1", "--memory", "0"})
              .status == 2);
    CHECK(run_rdmascope({"query", store, "--json", "SELECT DISTINCT kind FROM snapshots"}).out ==
          "{\"kind\": \"log\"}\n");
}

TEST_CASE("workers are waited for, even if the parent ignored its children") {
    const Scratch scratch;
    scratch.write("in/job.out", failing_log);
    CHECK(run_program({"env", "--ignore-signal=CHLD", rdmascope_path(), "batch", scratch.path("in"), "-o",
                       scratch.path("all.rdmascope"), "--memory", "0"})
              .status == 0);
}

TEST_CASE("nothing is lost where no thread can start") {
    // No system grants a thread a stack of a terabyte unless it overcommits without bound.
    const Outcome outcome =
        run_program({"prlimit", "--stack=1099511627776", rdmascope_path(), "check", "-"}, failing_log);
    CHECK(outcome.status == 1);
}

TEST_CASE("stores are explained together, and one in a folder is not passed over in silence") {
    const Scratch scratch;
    scratch.write("in/notes.txt", "hello\n");
    const std::string failing = scratch.path("in/a.rdmascope"), other = scratch.path("b.rdmascope");
    REQUIRE(run_rdmascope({"import", "-", "-o", failing}, failing_log).status == 0);
    REQUIRE(run_rdmascope({"import", "-", "-o", other}, "ibv_reg_mr failed: Cannot allocate memory\n").status == 0);
    CHECK_THAT(run_rdmascope({"explain", failing, other, scratch.path("in/notes.txt")}).out,
               ContainsSubstring("_ERR") && ContainsSubstring("registration-failed"));
    const Outcome folder = run_rdmascope({"check", scratch.path("in")});
    CHECK(folder.status == 2);
    CHECK_THAT(folder.err, ContainsSubstring("a.rdmascope: this is a store"));
    run_program({"sqlite3", scratch.write("sos/rpmdb.sqlite", ""), "CREATE TABLE packages (name)"});
    CHECK(run_rdmascope({"check", scratch.path("sos")}).status == 0);
}

TEST_CASE("a log that grew between two batches has its errors explained once") {
    const Scratch scratch;
    const std::string store = scratch.path("all.rdmascope");
    for (const char* tail : {"", "more\n"}) {
        scratch.write("in/job.out", std::string(failing_log) + tail);
        batch(scratch);
    }
    CHECK_THAT(run_rdmascope({"explain", store, "--json"}).out, ContainsSubstring("\"count\": 1,"));
    scratch.write("in/other.out", failing_log);
    batch(scratch);
    CHECK_THAT(run_rdmascope({"explain", store, "--json"}).out, ContainsSubstring("\"count\": 2,"));
}

TEST_CASE("an input that failed and was then mended leaves no failed snapshot") {
    const Scratch scratch;
    const std::string store = scratch.path("all.rdmascope");
    scratch.write("in/vmcore", "KDUMP   cut");
    CHECK(batch(scratch).status == 1);
    scratch.write("in/vmcore", failing_log);
    CHECK(batch(scratch).status == 0);
    CHECK(run_rdmascope({"list", store, "snapshots", "--columns", "kind", "--json"}).out == "{\"kind\": \"log\"}\n");
}

TEST_CASE("explain takes several logs, and a store that was packed to be mailed") {
    const Scratch scratch;
    const std::string first = scratch.write("in/a.log", failing_log);
    const std::string both = run_rdmascope({"explain", first, scratch.write("b.log", "IBV_WC_RETRY_EXC_ERR\n")}).out;
    CHECK_THAT(both, ContainsSubstring("[remote-access]") && ContainsSubstring("[retry-exceeded]"));

    const std::string store = scratch.path("in/x.rdmascope");
    REQUIRE(run_rdmascope({"import", first, "-o", store}).status == 0);
    REQUIRE(run_program({"xz", store}).status == 0);
    CHECK_THAT(run_rdmascope({"explain", store + ".xz#1"}).out, ContainsSubstring("[remote-access]"));
    CHECK_THAT(batch(scratch).err, ContainsSubstring("passed over 1 store"));
}

TEST_CASE("a mistyped command, file of types or filter value is pointed out") {
    CHECK_THAT(run_rdmascope({"explian", "x"}).err, ContainsSubstring("'explian' is no command"));
    CHECK_THAT(run_rdmascope({"explain", "--types", "/nope"}, failing_log).err, ContainsSubstring("--types /nope"));
    const auto listing = [](const char* filter) {
        return run_rdmascope({"list", "-", "completions", "--where", filter}, failing_log).err;
    };
    CHECK_THAT(listing("status = error"), ContainsSubstring("no row passes"));
    CHECK(listing("status = REM_ACCESS_ERR").empty());
}
