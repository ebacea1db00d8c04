#pragma once
// What the window shows while nothing is open: the ways in, and recent files.

#include "common/widgets.h"

class QAction;

namespace rdmascope::ui {

class StartPage : public Sheet {
public:
    /// Each action becomes a tile, with its status tip as the explanation.
    void show_choices(const QList<QAction*>& ways_in, const QStringList& recent,
                      const std::function<void(const QString& path)>& open);
};

} // namespace rdmascope::ui
