#include "window/inputs.h"

#include "common/files.h"
#include "window/main_window.h"

#include <QClipboard>
#include <QFileInfo>
#include <QGuiApplication>
#include <QMimeData>
#include <QUrl>

namespace rdmascope::ui {

std::vector<ImportRequest> import_requests(const QStringList& paths) {
    std::vector<ImportRequest> inputs;
    for (const QString& path : paths)
        inputs.push_back({path.toStdString()});
    return inputs;
}

void Inputs::open_files() {
    ask_for_files(&window_, "Open", [this](const QStringList& paths) { window_.open(paths); });
}

void Inputs::open_folder() {
    ask_for_folder(&window_, "Open a folder as one snapshot", [this](const QString& path) { window_.open({path}); });
}

void Inputs::open_samples() {
    QStringList paths;
    for (const std::string& path : jobs_.samples())
        paths << QString::fromStdString(path);
    if (paths.isEmpty())
        return window_.notify(Tone::warning, "The samples are not installed. They are in samples/ of the source.");
    window_.open(paths);
}

void Inputs::add_files() {
    ask_for_files(&window_, "Add inputs", [this](const QStringList& paths) {
        window_.document().add(import_requests(paths), [this] { show_newest(); });
    });
}

void Inputs::compare_with_file() {
    ask_for_files(&window_, "Compare with", [this, earlier = window_.place().snapshot](const QStringList& paths) {
        window_.document().add(import_requests(paths), [this, earlier] {
            window_.go({.view = View::compare, .snapshot = window_.snapshots().back().id, .earlier_snapshot = earlier});
        });
    });
}

void Inputs::paste() {
    const QMimeData* data = QGuiApplication::clipboard()->mimeData();
    take(data ? *data : static_cast<const QMimeData&>(QMimeData()));
}

void Inputs::take(const QMimeData& data) {
    QStringList paths;
    for (const QUrl& url : data.urls())
        if (url.isLocalFile())
            paths << url.toLocalFile();
    if (!paths.isEmpty())
        window_.open(paths);
    else if (data.text().trimmed().isEmpty())
        window_.notify(Tone::info, "There is no text to paste. Copy log lines, the output of rdma, or hex.");
    else
        add_text(data.text());
}

void Inputs::add_text(const QString& text) {
    window_.document().add(
        "Reading the pasted text", "Pasted text",
        [&jobs = jobs_, text = text.toStdString()](const auto& store, const auto& progress, const auto& committed) {
            jobs.import_text(text, store, progress);
            committed();
            return std::string();
        },
        [this] { show_newest(); });
}

void Inputs::show_newest() {
    if (window_.document().is_open())
        window_.go({.snapshot = window_.snapshots().back().id});
}

void Inputs::save() {
    ask_where_to_save(&window_, "Save as a store",
                      QFileInfo(window_.document().name()).completeBaseName() + ".rdmascope", {"Store (*.rdmascope)"},
                      [this](const QString& path) { window_.document().save_as(path); });
}

} // namespace rdmascope::ui
