#pragma once

#include "support/catch.h"
#include "ui/support/driver.h"
#include "ui/support/scene.h"

namespace rdmascope::testing {

using Texts = std::vector<std::string>;

/// The window with the scene open, at the overview of its second snapshot.
struct OpenScene : Scratch, Driver {
    OpenScene() {
        write_scene(store);
        open(store);
    }

    void filter(const QString& wanted) {
        press("Ctrl+F");
        press("Backspace");
        type(wanted);
        press("Return");
    }

    const std::string store = path("scene.rdmascope");
};

} // namespace rdmascope::testing
