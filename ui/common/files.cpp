#include "common/files.h"

#include <QFileDialog>

namespace rdmascope::ui {
namespace {

QFileDialog* file_dialog(QWidget* parent, const QString& title, QFileDialog::FileMode mode,
                         std::function<void(const QStringList&)> chosen) {
    auto* dialog = new QFileDialog(parent, title);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(mode);
    QObject::connect(dialog, &QDialog::accepted, dialog,
                     [dialog, chosen = std::move(chosen)] { chosen(dialog->selectedFiles()); });
    return dialog;
}

auto with_first(std::function<void(const QString&)> chosen) {
    return [chosen = std::move(chosen)](const QStringList& paths) { chosen(paths.value(0)); };
}

} // namespace

void ask_for_files(QWidget* parent, const QString& title, std::function<void(const QStringList&)> chosen) {
    file_dialog(parent, title, QFileDialog::ExistingFiles, std::move(chosen))->open();
}

void ask_for_folder(QWidget* parent, const QString& title, std::function<void(const QString&)> chosen) {
    file_dialog(parent, title, QFileDialog::Directory, with_first(std::move(chosen)))->open();
}

void ask_where_to_save(QWidget* parent, const QString& title, const QString& name, const QStringList& kinds,
                       std::function<void(const QString&)> chosen) {
    QFileDialog* dialog = file_dialog(parent, title, QFileDialog::AnyFile, with_first(std::move(chosen)));
    const auto use_kind = [dialog](const QString& kind) { dialog->setDefaultSuffix(kind.section('.', -1).chopped(1)); };
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setNameFilters(kinds);
    dialog->selectFile(name);
    use_kind(kinds.first());
    QObject::connect(dialog, &QFileDialog::filterSelected, dialog, use_kind);
    dialog->open();
}

} // namespace rdmascope::ui
