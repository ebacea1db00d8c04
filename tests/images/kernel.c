/* The core kernel: its name, one process, and one loaded module. */
#include "kernel.h"

const char linux_banner[] = "Linux version " RELEASE " (staged) #1 SMP " BUILD "\n";

struct uts_namespace {
    atomic_t kref;
    char name[6][65];
} init_uts_ns = {{1}, {"Linux", "staged-" MODULE, RELEASE, "#1 SMP", MACHINE}};

struct task_struct solver = {.comm = "solver"};
struct pid solver_pid = {.tasks = {{&solver.pids[0].node}}, .numbers = {{4242}}};
struct ib_ucontext solver_context = {.tgid = &solver_pid};
struct ib_uobject solver_object = {.context = &solver_context};

/* The linker script stands in for the module loader. */
extern char module_data[], module_bss[];

struct module_sect_attrs {
    unsigned int nsections;
    struct module_sect_attr {
        const char* name;
        unsigned long address;
    } attrs[2];
} sections = {2, {{".data", (unsigned long)module_data}, {".bss", (unsigned long)module_bss}}};

extern struct list_head modules;
struct module __this_module = {.list = {&modules, &modules}, .name = MODULE, .sect_attrs = &sections};
struct list_head modules = {&__this_module.list, &__this_module.list};

/* So that the debug info has these types. */
struct page* mem_map;
struct device_private* some_device;
