#include "import.h"

#include "input/stream.h"
#include "model/merger.h"

#include <fmt/core.h>

namespace rdmascope {
namespace {

const Importer* choose_importer(Input& input, const ImportOptions& options) {
    for (const Importer& importer : importers())
        if (options.as == importer.name)
            return &importer;
    for (const Importer& importer : importers())
        if (importer.recognises(input.head()))
            return &importer;
    return nullptr;
}

/// One snapshot's worth of inputs.
class Import {
public:
    Import(const ImportOptions& options, Sink& sink) : options_(options), sink_(sink), merger_(sink) {}

    void run(const std::string& name, const std::function<void(const InputVisitor&)>& each) {
        sink_.snapshot().source = name;
        const InputVisitor visitor{[&](Input& input, bool is_member) { read(input, is_member); },
                                   [&](const std::string& member, const Error& error) { sink_.problem(error, member); },
                                   [&](const std::string& file, std::uint64_t done, std::uint64_t total) {
                                       sink_.progress(file, done, total);
                                   }};
        try {
            each(visitor);
        } catch (const Error& error) {
            if (std::string_view(error.what()).starts_with(name + ':'))
                throw;
            throw Error(error.kind(), fmt::format("{}: {}", name, error.what()));
        }
        merger_.flush();
    }

private:
    void read(Input& input, bool is_member) {
        const Importer* importer = choose_importer(input, options_);
        if (importer == nullptr) {
            // Folders and archives hold much else.
            if (is_member || input.head().empty())
                return;
            throw UnknownInput(input.name() + ": " +
                               (as_text(input.head()).starts_with("SQLite format 3")
                                    ? "this is a database. To join stores, use `rdmascope merge`."
                                    : "not a crash dump, packet capture, trace or text. "
                                      "For raw structs, use `rdmascope decode --type T --binary`."));
        }
        sink_.snapshot().kind = is_member ? "folder" : importer->name;
        // A lone dump tells of each object once, and can hold too many of them to keep back.
        const bool needs_merging = is_member || std::string_view(importer->name) != "dump";
        importer->import(input, options_, needs_merging ? merger_ : sink_);
    }

    const ImportOptions& options_;
    Sink& sink_;
    Merger merger_;
};

} // namespace

void import_path(const std::string& path, const ImportOptions& options, Sink& sink) {
    Import(options, sink).run(path == "-" ? "standard input" : path, [&](const InputVisitor& visitor) {
        each_input(path, visitor);
    });
}

void import_text(const std::string& name, std::string_view text, const ImportOptions& options, Sink& sink) {
    Import(options, sink).run(name, [&](const InputVisitor& visitor) { each_input_in_text(name, text, visitor); });
}

} // namespace rdmascope
