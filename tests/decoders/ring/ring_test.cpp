// Each property is held against a simulated ring, started just before every wrap that a counter has.

#include "ring/ledger.h"
#include "ring/rows.h"
#include "support/catch.h"

#include <deque>
#include <random>

using namespace rdmascope;
using namespace rdmascope::ring;

namespace {

std::uint64_t start_near_a_wrap(std::mt19937_64& random, std::uint64_t slots) {
    const std::uint64_t wraps[] = {slots, 2 * slots, 3 * slots, 1U << 16, 1U << 24, 1ULL << 32};
    return wraps[random() % std::size(wraps)] - random() % (slots + 1);
}

/// A work queue in which a random part of the requests completes, and a random part of those is polled.
struct History {
    std::uint64_t posted = 0, polled = 0, covered = 0;
    std::deque<std::uint64_t> pending, consumed;

    History(std::mt19937_64& random, std::uint64_t slots, bool every_request_completes) {
        posted = polled = covered = start_near_a_wrap(random, slots);
        for (std::uint64_t step = random() % (8 * slots); step > 0; --step) {
            const auto action = random() % 4;
            if (action < 2 && posted - polled < slots) {
                ++posted;
            } else if (action == 2 && covered < posted) {
                covered += every_request_completes ? 1 : 1 + random() % (posted - covered);
                pending.push_back(covered - 1);
            } else if (action == 3 && !pending.empty()) {
                consumed.push_front(pending.front());
                polled = pending.front() + 1;
                pending.pop_front();
            }
        }
    }

    bool is_settled_by(Ledger ledger, std::uint64_t index_mask) const {
        bool right = true;
        for (const std::uint64_t request : pending)
            right &= ledger.pending(request & index_mask) == request % ledger.slots();
        for (const std::uint64_t request : consumed)
            right &= ledger.consumed(request & index_mask) ==
                     (posted - request <= ledger.slots() ? Number(request % ledger.slots()) : std::nullopt);
        return right && ledger.uncovered() == posted - covered;
    }
};

} // namespace

TEST_CASE("owner bits give the producer at every wrap") {
    std::mt19937_64 random(1);
    for (int round = 0; round < 2000; ++round) {
        const std::uint64_t slots = 1U << random() % 6;
        const bool first_lap_owner = random() % 2 == 1;
        const std::uint64_t consumer = start_near_a_wrap(random, slots);
        const std::uint64_t producer = consumer + random() % (slots + 1);
        std::vector<std::optional<bool>> owners(slots);
        for (std::uint64_t n = producer - std::min(producer, slots); n < producer; ++n)
            owners[n & (slots - 1)] = ((n & slots) != 0) != first_lap_owner;
        const auto owner_of = [&](std::uint64_t slot) { return owners.at(slot); };

        CAPTURE(slots, consumer, producer);
        for (const std::uint64_t mask : {0xffffffULL, 0xffffffffULL})
            REQUIRE(cursors_by_owner(consumer & mask, slots, first_lap_owner, owner_of).used == producer - consumer);
        REQUIRE(producer_by_owner(slots, owner_of) == producer % slots);
    }
}

TEST_CASE("an owner bit that changes back shows no producer") {
    CHECK_THROWS_WITH(producer_by_owner(8, [](std::uint64_t slot) { return slot % 2 == 0; }),
                      ContainsSubstring("at slot 1 and again at slot 2"));
}

TEST_CASE("places run from the oldest slot to the newest in a ring of any size") {
    for (std::uint64_t slots = 1; slots < 8; ++slots) {
        for (std::uint64_t pair = 0; pair < slots * slots; ++pair) {
            const std::uint64_t consumer = pair / slots, producer = pair % slots;
            std::vector<std::uint64_t> expected, waiting;
            for (std::uint64_t slot = consumer; slot != producer; slot = (slot + 1) % slots)
                expected.push_back(slot);
            const auto places = Cursors::between(consumer, producer, slots).places();
            for (const Place& place : places)
                if (place.is_waiting)
                    waiting.push_back(place.slot);
            REQUIRE(places.size() == slots);
            REQUIRE(places.front().slot == producer);
            REQUIRE(waiting == expected);
        }
    }
}

TEST_CASE("a consumer behind a counter that has just wrapped") {
    Ring ring;
    set_cursors(ring, Cursors::behind(1, 3, 8));
    CHECK(ring.consumer == 6U);
    CHECK(ring.producer == 1U);
    CHECK(Cursors::behind(1, 3, 8).places()[5].slot == 6);
}

TEST_CASE("an entry is read across the ring's end") {
    const Buffer image{0, 1, 2, 3, 4, 5};
    CHECK(Slots(image, 2).run(5, 2) == Buffer{4, 5, 0, 1});
    CHECK_THROWS_AS(Slots(image, 2).run(0, 4), Error);
}

TEST_CASE("numbers that fit no ring are refused") {
    CHECK_THROWS_WITH(Slots(Buffer(65), 64), ContainsSubstring("65 bytes"));
    CHECK_THROWS_AS(Slots(Buffer(64), 0), Error);
    CHECK_THROWS_AS(Cursors::between(0, 8, 8), Error);
    CHECK_THROWS_AS(Cursors::behind(0, 9, 8), Error);
    CHECK_THROWS_AS(Ledger(0, 0, 0, Naming::in_order), Error);
    CHECK_THROWS_AS(Ledger(12, 0, 0, Naming::in_order), Error);
}

TEST_CASE("a ledger pairs completions with requests at every wrap") {
    std::mt19937_64 random(2);
    for (int round = 0; round < 3000; ++round) {
        const std::uint64_t slots = 2U << random() % 5;
        const auto naming = static_cast<Naming>(round % 3);
        const History history(random, slots, naming == Naming::in_order);
        const Ledger kernel(slots, history.posted & 0xffffffff, history.posted - history.polled, naming);
        CAPTURE(round, slots, history.posted, history.polled, history.covered);
        REQUIRE(history.is_settled_by(kernel, 0xffff));
        if (naming != Naming::by_counter)
            REQUIRE(history.is_settled_by(kernel, slots - 1));
        else if (!history.pending.empty() || !history.consumed.empty())
            REQUIRE(history.is_settled_by(Ledger(slots, history.posted & 0xffff, std::nullopt, naming), 0xffff));
    }
}

TEST_CASE("a ledger does not guess at a process's queue") {
    SECTION("whose completions may have been overwritten") {
        Ledger ledger(8, 5, std::nullopt, Naming::by_counter);
        CHECK_FALSE(ledger.uncovered());
        ledger.history_is_whole();
        CHECK(ledger.uncovered() == 5U);
    }
    SECTION("whose last completion is of an earlier QP") {
        Ledger ledger(8, 5, std::nullopt, Naming::by_counter);
        CHECK_FALSE(ledger.consumed(900));
        CHECK_FALSE(ledger.uncovered());
    }
    SECTION("that is either full or empty") {
        const auto uncovered_after = [](std::uint64_t index) {
            Ledger ledger(8, 28, std::nullopt, Naming::by_slot);
            ledger.consumed(index);
            return ledger.uncovered();
        };
        CHECK_FALSE(uncovered_after(3));
        CHECK(uncovered_after(19) == 8U);
        CHECK(uncovered_after(27) == 0U);
        CHECK(uncovered_after(1) == 2U);
    }
}

TEST_CASE("a consumed completion that was copied when its CQ was compacted names no request") {
    Ledger ledger(8, 6, 2, Naming::in_order);
    CHECK(ledger.pending(4) == 4U);
    CHECK_FALSE(ledger.consumed(4));
    CHECK_FALSE(ledger.consumed(3));
}
