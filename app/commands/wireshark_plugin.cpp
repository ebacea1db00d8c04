#include "cli/terminal.h"
#include "commands/commands.h"
#include "export/export.h"
#include "opened_input.h"

#include <filesystem>
#include <fmt/core.h>

namespace rdmascope {
namespace {

namespace fs = std::filesystem;

fs::path folder_from(const char* variable, const fs::path& otherwise = {}) {
    const char* value = std::getenv(variable);
    return value != nullptr && *value != '\0' ? value : otherwise;
}

void link_extcap(const fs::path& folder) {
    const fs::path link = folder / "rdmascope";
    fs::create_directories(folder);
    if (fs::is_symlink(link))
        fs::remove(link);
    fs::create_symlink(fs::read_symlink("/proc/self/exe"), link);
    tell(fmt::format("linked {}", link.string()));
}

void install(const Store* store) {
    const fs::path home = folder_from("HOME");
    if (home.empty())
        throw Failure("HOME is not set; write the plugin with -o FILE");
    const fs::path library = home / ".local/lib/wireshark";
    const fs::path plugin = library / "plugins/rdmascope.lua";
    fs::create_directories(plugin.parent_path());
    export_dissector(store, plugin);
    tell(fmt::format("wrote {}", plugin.string()));
    // Wireshark 4.2 looks beside the plugins. Older ones look among the settings, which may be in ~/.wireshark.
    link_extcap(library / "extcap");
    const fs::path settings = folder_from("XDG_CONFIG_HOME", home / ".config") / "wireshark";
    const bool has_old_settings = !fs::exists(settings) && fs::exists(home / ".wireshark");
    link_extcap(folder_from("WIRESHARK_CONFIG_DIR", has_old_settings ? home / ".wireshark" : settings) / "extcap");
}

class PluginCommand : public Command {
public:
    std::vector<Argument> arguments() override {
        return with_import_arguments(
            {{"INPUT", &input_, "A store or dump, whose kernel's own structs are added to the built-in layouts"},
             {"-o,--output", &output_, "Where the Lua goes (default: standard output)", "FILE"},
             {"--install", &install_, "Put it among your Wireshark plugins, and rdmascope in its interface list"}},
            options_);
    }

    int run() override {
        std::error_code ignored;
        if (install_ && !output_.empty())
            throw Failure("--install chooses the file itself; leave out -o");
        if (fs::equivalent(input_, output_, ignored))
            throw Failure(fmt::format("{} is the input, and is not overwritten; choose another name", output_));
        const auto input = input_.empty() ? nullptr : std::make_unique<OpenedInput>(input_, options_);
        const Store* store = input ? &input->store() : nullptr;
        if (install_)
            install(store);
        else
            export_dissector(store, output_.empty() ? "-" : output_);
        return exit_status::done;
    }

private:
    std::string input_, output_;
    bool install_ = false;
    ImportOptions options_;
};

} // namespace

CommandInfo wireshark_plugin_command() {
    return {"wireshark-plugin", "Generate the Lua dissector for exported records",
            "rdmascope wireshark-plugin --install\n"
            "rdmascope wireshark-plugin vmcore -o rdmascope.lua",
            make_command<PluginCommand>};
}

} // namespace rdmascope
