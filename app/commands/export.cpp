#include "export/export.h"

#include "base/text.h"
#include "capturing/live_input.h"
#include "cli/terminal.h"
#include "commands/commands.h"
#include "export/html.h"
#include "export/metrics.h"
#include "export/output_file.h"
#include "export/redact.h"
#include "opened_input.h"
#include "temporary_folder.h"

#include <algorithm>
#include <filesystem>
#include <fmt/core.h>
#include <unistd.h>

namespace rdmascope {
namespace {

class ExportCommand : public Command {
public:
    std::vector<Argument> arguments() override {
        return with_import_arguments(
            live_.with_arguments(
                {{"INPUT", &input_, "A store, STORE#N, or anything importable"},
                 {"-o,--output", &output_,
                  "A .pcapng, .pcap, .csv, .json, .html or .prom file; with --redact also a new .rdmascope store. "
                  "- is standard output",
                  "FILE", true},
                 {"--format", &format_, "What to write, if the name does not say (for -: pcapng)", "FORMAT"},
                 {"--snapshot", &snapshot_, "Only this snapshot", "N"},
                 {"--device", &device_, "Only this device", "NAME"},
                 {"--qp", &qp_, "Only this QP", "[DEVICE:]N"},
                 {"--finding", &finding_, "Only what a finding is about, by its rule or id", "FINDING"},
                 {"--view", &options_.view, "CSV and JSON: the view to write", "VIEW"},
                 {"--frames", &frames_, "Which of packets, rebuilt and records to write (default: all)", "KINDS"},
                 {"--payload", &options_.payload, "Rebuilt packets carry their data where it is known, and not zeros"},
                 {"--max-packets", &max_packets_, "Of one request; 0 is no limit (default: 16384)", "N"},
                 {"--redact", &redact_, "Replace host names, addresses and keys; leave out raw bytes and log text"}}),
            import_options_);
    }

    int run() override {
        settle_format();
        settle_selection();
        check_arguments();
        const OpenedInput input = open_input();
        if (format_ == "rdmascope") {
            StoreWriter copy(output_);
            const std::size_t count = copy_redacted(input.store(), input.snapshots(), copy).size();
            tell(fmt::format("{}: {} redacted snapshot{}", output_, count, count == 1 ? "" : "s"));
        } else if (redact_) {
            write_redacted(input);
        } else {
            if (format_ == "html" || format_ == "prom")
                input.warn_of_old_findings();
            write(input.store(), input.snapshots());
        }
        return exit_status::done;
    }

private:
    bool writes_frames() const { return format_ == "pcap" || format_ == "pcapng"; }
    bool writes_view() const { return format_ == "csv" || format_ == "json"; }

    void settle_format() {
        if (format_.empty())
            format_ = output_ == "-" ? "pcapng" : output_.substr(output_.rfind('.') + 1);
        format_ = lower_case(format_);
        if (!writes_frames() && !writes_view() && format_ != "html" && format_ != "prom" && format_ != "rdmascope")
            throw Failure(fmt::format("cannot tell what to write to {}: end its name in .pcapng, .pcap, .csv, .json, "
                                      ".html or .prom, or give one of those with --format",
                                      output_));
        options_.format = export_format_named(format_).value_or(options_.format);
        options_.max_packets = max_packets_.value_or(options_.max_packets);
        if (!frames_.empty())
            options_.frames = frame_kinds_named(frames_);
    }

    void settle_selection() {
        ExportSelection& selection = options_.selection;
        if (!device_.empty())
            selection.device = device_;
        if (!finding_.empty())
            selection.finding = finding_;
        if (qp_.empty())
            return;
        const std::size_t colon = qp_.rfind(':');
        selection.qpn = parse_number(qp_.substr(colon + 1));
        if (!selection.qpn)
            throw Failure(fmt::format("--qp {}: give a QP as N or DEVICE:N", qp_));
        if (colon != std::string::npos && selection.device.value_or(qp_.substr(0, colon)) != qp_.substr(0, colon))
            throw Failure("--qp and --device name different devices");
        if (colon != std::string::npos)
            selection.device = qp_.substr(0, colon);
    }

    void check_arguments() const {
        std::error_code ignored;
        const ExportSelection& selection = options_.selection;
        if (!writes_view() && !options_.view.empty())
            throw Failure("--view goes with .csv and .json");
        if (!writes_frames() && (!frames_.empty() || options_.payload || max_packets_))
            throw Failure("--frames, --payload and --max-packets go with .pcapng and .pcap");
        if (!writes_frames() && !writes_view() && (selection.device || selection.qpn || selection.finding))
            throw Failure("a report or a copy of a store has whole snapshots; leave out --device, --qp and --finding");
        if (redact_ && selection.finding && parse_number(*selection.finding))
            throw Failure("findings get new ids in a redacted copy; give --finding the rule's name");
        if (format_ == "rdmascope" && !redact_)
            throw Failure("export writes a store only with --redact; for a plain copy, use `rdmascope merge`");
        // Adding to a store would pass its unredacted snapshots off as redacted.
        if (format_ == "rdmascope" && (output_ == "-" || std::filesystem::exists(output_, ignored)))
            throw Failure(fmt::format("{}: a redacted store must be a new file", output_));
        if (overwrites_input())
            throw Failure(
                fmt::format("{} is an input or a store, and is not overwritten; choose another name", output_));
        if (writes_frames() && output_ == "-" && isatty(STDOUT_FILENO) != 0)
            throw Failure("standard output is a terminal; pipe the frames into `tshark -r -` or `wireshark -k -i -`");
    }

    bool overwrites_input() const {
        namespace fs = std::filesystem;
        std::error_code ignored;
        if (output_ == "-" || !fs::is_regular_file(output_, ignored))
            return false;
        const fs::path input = input_ == "-" ? "/dev/stdin" : input_;
        for (fs::path place = fs::canonical(output_, ignored); place.has_relative_path(); place = place.parent_path())
            if (fs::equivalent(input, place, ignored))
                return true;
        return Store::is_store(output_);
    }

    OpenedInput open_input() const {
        try {
            return live_.open(input_, import_options_, snapshot_);
        } catch (const Cancelled&) {
            throw;
        } catch (const std::runtime_error&) {
            // The last metrics of a host that has lost its adapter would go on saying that it is well.
            if (format_ == "prom" && live_.is_asked_for() && input_.empty())
                write_page(metrics_of_nothing_read());
            throw;
        }
    }

    void write_page(const std::string& page) const {
        OutputFile file(output_);
        // node_exporter runs as a user of its own, and metrics have no addresses or keys.
        if (format_ == "prom")
            file.let_all_read();
        file.write(page);
        file.finish();
    }

    void write_redacted(const OpenedInput& input) {
        std::optional<Store> redacted;
        std::vector<SnapshotId> snapshots;
        {
            // The open file outlives its folder, so a closed pipe leaves nothing behind.
            const TemporaryFolder scratch;
            const std::string file = scratch.file("redacted.rdmascope");
            {
                StoreWriter copy(file);
                snapshots = copy_redacted(input.store(), input.snapshots(), copy);
            }
            redacted.emplace(file);
        }
        write(*redacted, snapshots);
    }

    void write(const Store& store, const std::vector<SnapshotId>& snapshots) {
        if (format_ == "html" || format_ == "prom") {
            write_page((format_ == "html" ? html_report : prometheus_metrics)(store, snapshots));
            return;
        }
        const char* unit = writes_frames() ? "frame" : "row";
        options_.selection.snapshots = snapshots;
        const Progress progress = terminal_progress();
        options_.progress = [&](std::uint64_t written) { progress("exporting", written, 0); };
        const ExportReport report = export_store(store, options_, output_);
        show_progress({}, 0, 0);
        if (output_ != "-")
            tell(fmt::format("{}: {} {}{}", output_, report.written, unit, report.written == 1 ? "" : "s"));
        for (const std::string& note : report.notes)
            tell(note);
    }

    std::string input_, output_, format_, device_, qp_, finding_, frames_;
    Number snapshot_, max_packets_;
    bool redact_ = false;
    LiveInput live_;
    ExportOptions options_;
    ImportOptions import_options_;
};

} // namespace

CommandInfo export_command() {
    return {"export", "Write packets for Wireshark, a view as CSV or JSON, an HTML report, or metrics",
            "rdmascope export vmcore -o queues.pcapng\n"
            "rdmascope export x.rdmascope#2 --qp mlx5_0:17 -o - | wireshark -k -i -\n"
            "rdmascope export vmcore --view completions -o completions.csv\n"
            "rdmascope export vmcore --redact -o report.html",
            make_command<ExportCommand>};
}

} // namespace rdmascope
