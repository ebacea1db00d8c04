#include "cli/command.h"

int main(int argc, char** argv) {
    return rdmascope::run_command_line(argc, argv);
}
