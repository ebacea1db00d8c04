#pragma once
// File dialogs. They return at once, and call back if the user chose something.

#include <QStringList>

#include <functional>

class QWidget;

namespace rdmascope::ui {

void ask_for_files(QWidget* parent, const QString& title, std::function<void(const QStringList& paths)> chosen);
void ask_for_folder(QWidget* parent, const QString& title, std::function<void(const QString& path)> chosen);

/// `kinds` are like "CSV (*.csv)". A name with no ending gets that of the chosen kind.
void ask_where_to_save(QWidget* parent, const QString& title, const QString& name, const QStringList& kinds,
                       std::function<void(const QString& path)> chosen);

} // namespace rdmascope::ui
