#include "table/column_chooser.h"

#include "common/theme.h"
#include "common/widgets.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QLineEdit>
#include <QPushButton>
#include <QTreeWidget>

namespace rdmascope::ui {
namespace {

void fill(QTreeWidget& tree, const std::vector<TableColumn>& all, const std::vector<TableColumn>& shown) {
    QHash<QString, QTreeWidgetItem*> groups;
    for (const TableColumn& column : all) {
        const QString group = column.path.empty() ? "Columns" : "Fields of " + one_line(column.record_type);
        if (!groups.contains(group))
            groups[group] = new QTreeWidgetItem(&tree, {group});
        auto* item = new QTreeWidgetItem(groups[group], {one_line(column.title()), one_line(column.meaning)});
        const bool is_shown = std::ranges::count(shown, column.name, &TableColumn::name) > 0;
        item->setData(0, Qt::UserRole, QString::fromStdString(column.name));
        item->setCheckState(0, is_shown ? Qt::Checked : Qt::Unchecked);
        item->setForeground(1, tone_color(Tone::muted));
    }
    tree.expandAll();
    fit_tree_columns(tree, 40);
}

} // namespace

void choose_columns(QWidget* parent, const std::vector<TableColumn>& all, const std::vector<TableColumn>& shown,
                    std::function<void(const QStringList&)> chosen) {
    auto* dialog = named(new QDialog(parent), "Columns");
    dialog->setWindowTitle("Columns");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->resize(680, 520);
    auto* search = named(new QLineEdit, "Find a column");
    search->setPlaceholderText("Find a column or hardware field");
    QTreeWidget* tree = tree_widget("Available columns", {"Name", "Meaning"});
    fill(*tree, all, shown);
    auto* buttons =
        new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel | QDialogButtonBox::RestoreDefaults);
    QVBoxLayout* column = column_in(dialog, 12, 8);
    for (QWidget* part : std::initializer_list<QWidget*>{search, tree, buttons})
        column->addWidget(part);

    QObject::connect(search, &QLineEdit::textChanged, tree,
                     [tree](const QString& wanted) { show_only_matching(*tree, wanted); });
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    QObject::connect(buttons->button(QDialogButtonBox::RestoreDefaults), &QPushButton::clicked, dialog, [=] {
        dialog->accept();
        chosen({});
    });
    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, [=, chosen = std::move(chosen)] {
        QStringList names;
        for (QTreeWidgetItemIterator item(tree, QTreeWidgetItemIterator::Checked); *item; ++item)
            names << (*item)->data(0, Qt::UserRole).toString();
        dialog->accept();
        chosen(names);
    });
    dialog->open();
}

} // namespace rdmascope::ui
