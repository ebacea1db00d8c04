#include "window/main_window.h"
#include "window/program_jobs.h"

#include <QApplication>
#include <QCommandLineParser>

#include <csignal>
#include <cstdio>

int main(int argc, char** argv) {
    using namespace rdmascope;
    const QApplication application(argc, argv);
    QApplication::setOrganizationName("rdmascope");
    QApplication::setApplicationName("rdmascope");
    QApplication::setApplicationVersion(RDMASCOPE_VERSION);
    QApplication::setDesktopFileName("rdmascope");
    std::signal(SIGPIPE, SIG_IGN); // a capture's ssh may end at any time

    QCommandLineParser arguments;
    arguments.setApplicationDescription("The window of rdmascope, a debugger for RDMA queues");
    arguments.addHelpOption();
    arguments.addVersionOption();
    arguments.addOption({"layouts", "Add the layout files (*.toml) of a folder", "DIR"});
    arguments.addPositionalArgument("INPUT", "Stores, or anything importable", "[INPUT...]");
    arguments.process(application);

    try {
        ProgramJobs jobs;
        for (const QString& folder : arguments.values("layouts"))
            jobs.add_layouts(folder.toStdString());
        {
            ui::MainWindow window(jobs);
            window.show();
            window.open(arguments.positionalArguments());
            QApplication::exec();
        }
        ui::Task::wait_for_all();
    } catch (const std::runtime_error& failure) {
        std::fprintf(stderr, "rdmascope: %s\n", failure.what());
        return exit_status::failed;
    }
}
