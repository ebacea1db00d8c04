#include "live/steady.h"
#include "model/completion.h"
#include "model/finding.h"
#include "model/ring.h"
#include "model/send_engine.h"
#include "sinks/collector.h"
#include "support/catch.h"

using namespace rdmascope;

namespace {

void add_cq(Sink& sink, std::uint64_t cqn, std::uint64_t producer, std::uint64_t wr_id = 1) {
    Ring ring;
    ring.device = "rxe0";
    ring.queue = "cq";
    ring.number = cqn;
    ring.state = "read";
    ring.producer = producer;
    sink.add(ring);
    Completion completion;
    completion.device = "rxe0";
    completion.cqn = cqn;
    completion.wr_id = wr_id;
    sink.add(completion);
    CompletionQueue cq;
    cq.device = "rxe0";
    cq.cqn = cqn;
    cq.pending = producer;
    sink.add(cq);
}

/// `walk` gets the number of the pass, from 1. Returns how many there were.
int read(Collector& rows, const std::function<void(Sink&, int)>& walk) {
    int passes = 0;
    live::read_steadily([&](Sink& sink) { walk(sink, ++passes); }, rows);
    return passes;
}

} // namespace

TEST_CASE("a ring that holds still is read twice and kept once") {
    Collector rows;
    CHECK(read(rows, [](Sink& sink, int) { add_cq(sink, 1, 5); }) == 2);
    CHECK(rows.all<Completion>().size() == 1);
    CHECK(rows.all<Ring>().at(0).state == "read");
}

TEST_CASE("a ring that comes to rest is kept as it rests, with its queue's row of the same pass") {
    Collector rows;
    read(rows, [](Sink& sink, int pass) { add_cq(sink, 1, pass == 1 ? 5 : 6); });
    CHECK(rows.all<Ring>().at(0).state == "read");
    CHECK(rows.all<Ring>().at(0).producer == 6U);
    CHECK(rows.all<CompletionQueue>().at(0).pending == 6U);
}

TEST_CASE("only the ring that keeps moving is unstable, even if its cursors come round to the same place") {
    Collector rows;
    const int passes = read(rows, [](Sink& sink, int pass) {
        add_cq(sink, 1, 5, static_cast<std::uint64_t>(pass));
        add_cq(sink, 2, 5);
    });
    CHECK(passes == live::most_passes);
    CHECK(rows.all<Ring>().at(0).state == "unstable");
    CHECK(rows.all<Ring>().at(1).state == "read");
    CHECK(rows.all<Completion>().at(0).wr_id == live::most_passes - 1U); // the last one known to be no freed memory
}

TEST_CASE("what was freed during a pass leaves neither rows nor problems") {
    Collector rows;
    read(rows, [](Sink& sink, int pass) {
        sink.problem(ProblemKind::malformed, "CQ 3", "lasting damage");
        if (pass == 1) {
            add_cq(sink, 1, 0xdead);
            sink.problem(ProblemKind::malformed, "CQ 2", "damaged or freed");
        }
    });
    CHECK(rows.all<CompletionQueue>().empty());
    CHECK(rows.all<Completion>().empty());
    REQUIRE(rows.all<Problem>().size() == 1);
    CHECK(rows.all<Problem>()[0].location == "CQ 3");
}

TEST_CASE("a table that looks damaged for a while loses no object, and is not called damaged") {
    const int first_disturbed = GENERATE(1, 2);
    const int disturbed = GENERATE(1, 2, live::most_tries - 1);
    Collector rows;
    read(rows, [&](Sink& sink, int pass) {
        if (pass >= first_disturbed && pass < first_disturbed + disturbed)
            sink.problem(ProblemKind::malformed, "the table of CQs", "a node is damaged");
        else
            add_cq(sink, 1, 5);
    });
    CHECK(rows.all<Problem>().empty());
    CHECK(rows.all<CompletionQueue>().size() == 1);
}

TEST_CASE("an SDMA ring whose descriptors keep changing is unstable, though its cursors rest") {
    Collector rows;
    read(rows, [](Sink& sink, int pass) {
        Ring ring;
        ring.queue = "sdma";
        ring.number = 3;
        ring.state = "read";
        sink.add(ring);
        SdmaDescriptor descriptor;
        descriptor.engine = 3;
        descriptor.length = pass;
        sink.add(descriptor);
    });
    CHECK(rows.all<Ring>().at(0).state == "unstable");
}
