#pragma once
// The ways in which data comes into the window: each asks what it must, then starts a job.

#include "jobs.h"

#include <QStringList>

class QMimeData;

namespace rdmascope::ui {

class MainWindow;

class Inputs {
public:
    Inputs(MainWindow& window, Jobs& jobs) : window_(window), jobs_(jobs) {}

    void open_files();
    void open_folder();
    void open_samples();
    void add_files();
    void compare_with_file();
    void paste();
    /// What was dropped or pasted: files are opened, and text is added as a snapshot.
    void take(const QMimeData& data);
    void save();

private:
    void add_text(const QString& text);
    void show_newest();

    MainWindow& window_;
    Jobs& jobs_;
};

std::vector<ImportRequest> import_requests(const QStringList& paths);

} // namespace rdmascope::ui
