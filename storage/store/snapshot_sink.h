#pragma once
// The sink that writes: each row goes to its neutral table, and each of its records to the table of its type.

#include "store/table_writer.h"

namespace rdmascope {

class SnapshotSink : public Sink {
public:
    /// Only a new snapshot shares rows with the one before it.
    SnapshotSink(Database& database, SnapshotId id, SnapshotInfo info, bool is_new);

    SnapshotInfo& snapshot() override { return info_; }
    void add(const Row& row) override;

    /// Writes the last spans and the snapshot's description.
    void finish();

private:
    struct Destination {
        TableWriter* table = nullptr;
        std::unique_ptr<Statement> insert;
        std::int64_t layout_id = 0;
    };

    Destination open(const TableDefinition& definition, std::size_t compared_columns);
    SnapshotId previous_snapshot();
    RowId add_record(const Record& record, const Row& row, const Value& device, const Value& owner);

    Database& database_;
    SnapshotId id_;
    SnapshotInfo info_;
    bool is_new_;
    std::map<std::string, TableWriter> tables_;
    std::map<const Table*, Destination> for_rows_;
    std::map<LayoutPtr, Destination> for_records_;
    std::vector<Value> row_values_;
    std::vector<Value> record_values_;
};

} // namespace rdmascope
