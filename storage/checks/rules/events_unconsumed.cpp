// Events wait in an EQ. A few are normal, and a crash stops interrupts; the same ones a second later are not.

#include "checks/rule.h"
#include "model/event.h"

namespace rdmascope {
namespace {

bool was_waiting_at_same_slot(Inspection& inspection, SnapshotIndex& earlier, const EventQueue& eq) {
    const auto now = inspection.index().ring(eq.device, "eq", eq.eqn);
    const auto then = earlier.ring(eq.device, "eq", eq.eqn);
    return now && then && then->consumer && then->consumer == now->consumer && then->used > 0U &&
           now->used >= then->used;
}

} // namespace

void check_events_unconsumed(Inspection& inspection) {
    inspection.each<EventQueue>("pending > 0", [&](const Stored<EventQueue>& eq) {
        SnapshotIndex* earlier = inspection.earlier();
        const bool is_stuck = earlier != nullptr && was_waiting_at_same_slot(inspection, *earlier, eq);
        const bool is_full = eq.depth && eq.pending >= eq.depth;
        const std::string name = object_name(eq.device, "EQ", eq.eqn);
        inspection.report(
            {.severity = is_stuck || is_full ? Severity::warning : Severity::info,
             .about = {eq.device},
             .summary = fmt::format("{} holds {} that the driver has not handled{}.", name,
                                    count_of(eq.pending.value_or(0), "event"),
                                    is_stuck  ? ", and it has taken none " + inspection.since(earlier->snapshot())
                                    : is_full ? ", and is full"
                                              : ""),
             .advice =
                 "If they stay, the queue's interrupt is lost or its CPU is stuck: watch its line in /proc/interrupts.",
             .evidence = {link_to(eq, "EQ: " + name)},
             .details = {{"eqn", sql_value(eq.eqn)}}});
    });
}

} // namespace rdmascope
