#include "layout/catalog.h"

#include "base/error.h"
#include "layout/built_in.h"
#include "layout/layout_file.h"

#include <algorithm>
#include <fmt/core.h>
#include <map>
#include <mutex>
#include <numeric>
#include <utility>

namespace rdmascope {
namespace {

constexpr std::size_t deepest_nesting = 32;

class Catalog {
public:
    LayoutPtr type(std::string_view name) {
        if (const auto ready = layouts_.find(name); ready != layouts_.end())
            return ready->second;
        if (!entries_.contains(name))
            read_file_with(fmt::format("[types.{}]", name));
        const auto entry = entries_.find(name);
        return entry == entries_.end() ? nullptr : build(*entry->second);
    }

    std::vector<LayoutPtr> all() {
        while (!unread_.empty())
            read(unread_.begin());
        std::vector<LayoutPtr> layouts;
        layouts.reserve(entries_.size());
        for (const auto& entry : entries_)
            layouts.push_back(type(entry.first));
        return layouts;
    }

    /// A user's file is checked at once, so that its faults are reported before any work starts.
    void add(const LayoutFile& file) {
        for (const TypeEntry& entry : file.types)
            if (type(entry.name))
                fail_at(entry.file, entry.line, fmt::format("there is a type {} already; rename this one", entry.name));
        enter(file);
        for (const TypeEntry& entry : file.types)
            type(entry.name);
    }

    std::shared_ptr<const Enumeration> enumeration(const std::string& name) {
        for (const char* kind : {"enums", "flags"})
            if (!enumerations_.contains(name))
                read_file_with(fmt::format("[{}.{}]", kind, name));
        const auto found = enumerations_.find(name);
        return found == enumerations_.end() ? nullptr : found->second;
    }

    LayoutScope scope() {
        return {[this](const std::string& name) { return type(name); },
                [this](const std::string& name) { return enumeration(name); }};
    }

private:
    /// Searching the text for a table's header costs far less than parsing every file at start-up.
    void read_file_with(const std::string& header) {
        const std::boyer_moore_horspool_searcher searcher(header.begin(), header.end());
        const auto file = std::find_if(unread_.begin(), unread_.end(), [&](const BuiltInFile& each) {
            return std::search(each.text.begin(), each.text.end(), searcher) != each.text.end();
        });
        if (file != unread_.end())
            read(file);
    }

    void read(std::vector<BuiltInFile>::iterator file) {
        enter(read_layout_file(std::string(file->name), file->text));
        unread_.erase(file);
    }

    void enter(LayoutFile file) {
        for (TypeEntry& entry : file.types) {
            auto& slot = entries_[entry.name];
            slot = std::make_shared<const TypeEntry>(std::move(entry));
        }
        for (const auto& names : file.enumerations)
            enumerations_[names->name] = names;
    }

    LayoutPtr build(const TypeEntry& entry) {
        if (nesting_ >= deepest_nesting)
            fail_at(entry.file, entry.line, fmt::format("{} contains itself, or is nested too deeply", entry.name));
        ++nesting_;
        LayoutPtr layout = flatten(entry, scope());
        --nesting_;
        return layouts_[entry.name] = layout;
    }

    std::vector<BuiltInFile> unread_ = built_in_layout_files();
    std::map<std::string, std::shared_ptr<const TypeEntry>, std::less<>> entries_;
    std::map<std::string, std::shared_ptr<const Enumeration>> enumerations_;
    std::map<std::string, LayoutPtr, std::less<>> layouts_;
    std::size_t nesting_ = 0;
};

std::mutex catalog_mutex;

Catalog& catalog() {
    static Catalog instance;
    return instance;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t i = 1; i < row.size(); ++i)
            diagonal = std::exchange(row[i], std::min({row[i] + 1, row[i - 1] + 1, diagonal + (letter != b[i - 1])}));
    }
    return row.back();
}

std::string near_names(std::string_view wanted) {
    std::vector<std::pair<std::size_t, std::string>> near;
    for (const LayoutPtr& layout : all_layouts())
        if (const auto distance = edit_distance(wanted, layout->name());
            distance <= 3 || layout->name().find(wanted) != std::string::npos)
            near.emplace_back(distance, layout->name());
    std::sort(near.begin(), near.end());
    near.resize(std::min<std::size_t>(near.size(), 5));
    std::string names;
    for (const auto& each : near)
        names += (names.empty() ? "" : ", ") + each.second;
    return names;
}

} // namespace

LayoutPtr find_layout(std::string_view name) {
    const std::lock_guard lock(catalog_mutex);
    return catalog().type(name);
}

LayoutPtr layout_named(std::string_view name) {
    if (LayoutPtr layout = find_layout(name))
        return layout;
    const std::string near = near_names(name);
    throw Failure(fmt::format("there is no type '{}'. {}`rdmascope types` lists them all.", name,
                              near.empty() ? "" : fmt::format("Near names: {}. ", near)));
}

std::vector<LayoutPtr> all_layouts() {
    const std::lock_guard lock(catalog_mutex);
    std::vector<LayoutPtr> layouts = catalog().all();
    std::stable_sort(layouts.begin(), layouts.end(),
                     [](const LayoutPtr& a, const LayoutPtr& b) { return a->family() < b->family(); });
    return layouts;
}

void add_layouts(const std::string& file_name, std::string_view toml) {
    const LayoutFile file = read_layout_file(file_name, toml);
    const std::lock_guard lock(catalog_mutex);
    // On a copy, so that a faulty file leaves nothing behind.
    Catalog extended = catalog();
    for (const auto& names : file.enumerations)
        if (extended.enumeration(names->name))
            throw Error(ProblemKind::malformed,
                        fmt::format("{}: there is an enum {} already; rename this one", file_name, names->name));
    extended.add(file);
    catalog() = std::move(extended);
}

Record make_record(std::string_view type, Bytes bytes, Trust trust) {
    LayoutPtr layout = layout_named(type);
    const Bytes kept = bytes.first(std::min(bytes.size(), layout->size()));
    return {std::move(layout), Buffer(kept.begin(), kept.end()), trust};
}

std::vector<std::string> lint_built_in_layouts() {
    std::vector<std::string> complaints;
    std::map<std::string, int> definitions;
    Catalog built_in;
    for (const BuiltInFile& source : built_in_layout_files()) {
        const LayoutFile file = read_layout_file(std::string(source.name), source.text);
        for (const TypeEntry& entry : file.types) {
            ++definitions["type " + entry.name];
            if (!built_in.type(entry.name))
                fail_at(entry.file, entry.line, fmt::format("write the header as [types.{}]", entry.name));
            for (std::string& complaint : lint(entry, built_in.scope()))
                complaints.push_back(std::move(complaint));
        }
        for (const auto& names : file.enumerations)
            ++definitions["enum " + names->name];
    }
    for (const auto& [name, count] : definitions)
        if (count > 1)
            complaints.push_back(name + " is defined more than once");
    return complaints;
}

} // namespace rdmascope
