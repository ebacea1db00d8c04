# Writes rdmascope.1 from the program's own help, so that the two cannot disagree.
function(help_of result)
    execute_process(COMMAND ${PROGRAM} ${ARGN} --help OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
    string(REPLACE "\\" "\\e" text "${text}")
    string(REPLACE "-" "\\-" text "${text}")
    string(REGEX REPLACE "\n([.'])" "\n\\\\&\\1" text "${text}")
    set(${result} "${text}" PARENT_SCOPE)
endfunction()

help_of(overview)
file(WRITE rdmascope.1 [[
.TH RDMASCOPE 1
.SH NAME
rdmascope \- a debugger for RDMA queues
.SH DESCRIPTION
Snapshots QP, CQ and EQ tables and their rings from crash dumps, live hosts and logs into an SQLite file,
and says what went wrong.
.SH EXIT STATUS
0 if done; 1 if diff found differences, check found errors or batch had failures; 2 if it could not be done.
.SH COMMANDS
]])
string(REGEX MATCH "Subcommands:.*" listing "${overview}")
string(REGEX MATCHALL "\n  [a-z][^ ]*" commands "${listing}")
foreach(command IN LISTS commands)
    string(STRIP "${command}" heading)
    string(REPLACE "\\" "" command "${heading}")
    help_of(text ${command})
    file(APPEND rdmascope.1 ".SS ${heading}\n.nf\n${text}.fi\n")
endforeach()
file(APPEND rdmascope.1 ".SH SEE ALSO\nrdmascope\\-gui(1), rdma(8), and the pages in /usr/share/doc/rdmascope.\n")
