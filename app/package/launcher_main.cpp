// bin/rdmascope of the self-contained archive. It is linked statically, and starts the real program under the archive's
// own dynamic loader and libraries, so that the host's, however old, are not used.

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <unistd.h>
#include <vector>

int main(int argc, char** argv) {

    const std::string libraries = std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../lib/rdmascope";
    const std::string loader = libraries + "/ld.so";
    const std::string program = libraries + "/rdmascope";
    setenv("GCONV_PATH", (libraries + "/gconv").c_str(), 1);

    std::vector<const char*> words{loader.c_str(), "--library-path", libraries.c_str(), program.c_str()};
    words.insert(words.end(), argv + 1, argv + argc + 1);
    execv(loader.c_str(), const_cast<char* const*>(words.data()));
    std::perror(loader.c_str());
    return 2;
}
