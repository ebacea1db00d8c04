#include "support/scratch.h"

#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <spawn.h>
#include <sstream>
#include <sys/wait.h>
#include <unistd.h>

namespace rdmascope::testing {

namespace fs = std::filesystem;

Scratch::Scratch() : folder_(fs::temp_directory_path() / "rdmascope-test-XXXXXX") {
    if (mkdtemp(folder_.data()) == nullptr)
        throw std::runtime_error("cannot make " + folder_);
}

Scratch::~Scratch() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
}

std::string Scratch::path(const std::string& name) const {
    return name.empty() ? folder_ : folder_ + "/" + name;
}

std::string Scratch::write(const std::string& name, std::string_view content) const {
    fs::create_directories(fs::path(path(name)).parent_path());
    std::ofstream(path(name), std::ios::binary) << content;
    return path(name);
}

std::string read_file(const std::string& path) {
    std::ostringstream content;
    content << std::ifstream(path, std::ios::binary).rdbuf();
    return content.str();
}

Outcome run_program(const std::vector<std::string>& command, std::string_view input) {
    const Scratch scratch;
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, 0, scratch.write("in", input).c_str(), O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, 1, scratch.path("out").c_str(), O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_addopen(&files, 2, scratch.path("err").c_str(), O_WRONLY | O_CREAT, 0600);
    std::vector<char*> words;
    words.reserve(command.size() + 1);
    for (const std::string& word : command)
        words.push_back(const_cast<char*>(word.c_str()));
    words.push_back(nullptr);
    pid_t child = 0;
    const int error = posix_spawnp(&child, command.at(0).c_str(), &files, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&files);
    if (error != 0)
        throw std::runtime_error("cannot run " + command[0]);
    int status = 0;
    waitpid(child, &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(scratch.path("out")),
            read_file(scratch.path("err"))};
}

std::string rdmascope_path() {
    return fs::read_symlink("/proc/self/exe").replace_filename("rdmascope");
}

Outcome run_rdmascope(std::vector<std::string> arguments, std::string_view input) {
    arguments.insert(arguments.begin(), rdmascope_path());
    return run_program(arguments, input);
}

} // namespace rdmascope::testing
