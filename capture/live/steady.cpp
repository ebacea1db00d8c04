#include "live/steady.h"

#include "model/columns.h"
#include "model/finding.h"
#include "model/ring.h"
#include "model/ring_kind.h"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

namespace rdmascope::live {
namespace {

ColumnOf columns_of(const Row& row) {
    return [&row](std::string_view name) {
        for (const Column& column : row.table().columns)
            if (name == column.name)
                return column_value(row, column);
        return Value();
    };
}

std::string owner_key(const RingKey& ring) {
    return std::string(ring.kind->owner_table) + ' ' + to_text(ring.device) + ' ' + to_text(ring.number) + ' ' +
           to_text(ring.port);
}

/// The queue that a ring or one of its entries belongs to.
Text queue_of_content(const Row& row) {
    const auto ring = ring_holding(row.table().name, columns_of(row));
    return ring ? owner_key(*ring) : Text();
}

/// A queue's own row goes with its rings, since it counts their entries. Any other row stands alone.
std::string object_of(const Row& row) {
    if (const auto rings = rings_owned_by(row.table().name, columns_of(row)); !rings.empty())
        return owner_key(rings.front());
    // Damage that a second look does not find was only a race.
    const bool is_problem = dynamic_cast<const Problem*>(&row) != nullptr;
    std::string key = row.table().name;
    for (const Column& column : row.table().columns)
        if (is_problem || role::has(column.roles, role::key))
            key.append(1, '\0').append(to_text(column_value(row, column)));
    return key;
}

/// Cursors alone would miss a ring that went round exactly once, so the entries' bytes count too.
std::size_t fingerprint(const Row& content) {
    std::string state;
    for (const Column& column : content.table().columns)
        state.append(to_text(column_value(content, column))).push_back('\0');
    for (const Record& record : content.records)
        state.append(as_text(record.bytes));
    return std::hash<std::string>()(state);
}

/// What one pass saw of one object.
struct Sighting {
    std::vector<std::unique_ptr<Row>> rows;
    std::size_t content = 0;
};

class Pass : public Sink {
public:
    explicit Pass(Sink& final_sink) : final_sink_(final_sink) {}

    SnapshotInfo& snapshot() override { return final_sink_.snapshot(); }
    void progress(std::string_view stage, std::uint64_t done, std::uint64_t total) override {
        final_sink_.progress(stage, done, total);
    }

    void add(const Row& row) override {
        const Text queue = queue_of_content(row);
        const auto [place, is_new] = sightings_.try_emplace(queue ? *queue : object_of(row));
        if (is_new)
            order_.push_back(place->first);
        if (queue || dynamic_cast<const Coverage*>(&row) != nullptr) // a race can make one pass look damaged
            place->second.content += fingerprint(row);
        if (const auto* problem = dynamic_cast<const Problem*>(&row);
            problem != nullptr && problem->kind == "malformed")
            damage_.insert(place->first);
        fill_gaps(*place->second.rows.emplace_back(row.table().make()), row);
    }

    const std::vector<std::string>& objects() const { return order_; }
    const std::set<std::string>& damage() const { return damage_; }

    Sighting* find(const std::string& object) {
        const auto found = sightings_.find(object);
        return found == sightings_.end() ? nullptr : &found->second;
    }

private:
    Sink& final_sink_;
    std::vector<std::string> order_;
    std::set<std::string> damage_;
    std::unordered_map<std::string, Sighting> sightings_;
};

/// A table that changes under a walk looks damaged, and hides objects that are there. The kernel reuses its memory, so
/// the same may well happen twice. `lasting` is the damage that walking again did not cure.
std::unique_ptr<Pass> undisturbed_pass(const std::function<void(Sink&)>& walk, Sink& sink,
                                       std::set<std::string>& lasting) {
    for (int tries = 1;; ++tries) {
        auto pass = std::make_unique<Pass>(sink);
        walk(*pass);
        if (tries == most_tries)
            lasting.insert(pass->damage().begin(), pass->damage().end());
        if (std::ranges::includes(lasting, pass->damage()))
            return pass;
    }
}

void mark_unstable(Sighting& sighting) {
    for (const auto& row : sighting.rows)
        if (auto* ring = dynamic_cast<Ring*>(row.get()); ring != nullptr && ring->state != "missing")
            ring->state = "unstable";
}

/// Settles the objects that `again` confirms or lacks, and updates the others. Returns those others.
std::vector<std::string> compare(const std::vector<std::string>& unsettled, Pass& kept, Pass& again, bool is_last) {
    std::vector<std::string> still_moving;
    for (const std::string& object : unsettled) {
        Sighting& before = *kept.find(object);
        Sighting* after = again.find(object);
        if (after == nullptr) {
            before.rows.clear();
        } else if (after->content != before.content) {
            if (!is_last) // nothing would show that the object outlived the last pass
                before = std::move(*after);
            still_moving.push_back(object);
        }
    }
    return still_moving;
}

} // namespace

void read_steadily(const std::function<void(Sink&)>& walk, Sink& sink) {
    std::set<std::string> damage;
    const std::unique_ptr<Pass> first = undisturbed_pass(walk, sink, damage);
    Pass& kept = *first;
    std::vector<std::string> unsettled = kept.objects();
    for (int passes = 1; passes < most_passes && !unsettled.empty(); ++passes)
        unsettled = compare(unsettled, kept, *undisturbed_pass(walk, sink, damage), passes + 1 == most_passes);
    for (const std::string& object : unsettled)
        mark_unstable(*kept.find(object));
    for (const std::string& object : kept.objects())
        for (const auto& row : std::exchange(kept.find(object)->rows, {}))
            sink.add(*row);
}

} // namespace rdmascope::live
