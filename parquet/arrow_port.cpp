// The Parquet port on Apache Arrow's C++ library. No exception leaves this file.
#include "gluestick/parquet.h"

#include <cstdio>
#include <future>
#include <memory>
#include <new>
#include <string_view>
#include <unordered_set>
#include <vector>

#include <arrow/c/bridge.h>
#include <arrow/io/file.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <arrow/util/byte_size.h>
#include <arrow/util/io_util.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>
#include <parquet/exception.h>

namespace
{

using arrow::Result;
using arrow::Status;
using Batch = std::shared_ptr<arrow::RecordBatch>;
using FileReader = parquet::arrow::FileReader;

constexpr int64_t default_group_bytes = 32 << 20;

template <typename Work> Status without_exceptions(Work work)
{
    try {
        return work();
    } catch (const std::bad_alloc &) {
        return Status::OutOfMemory("out of memory");
    } catch (const std::exception &exception) {
        return Status::Invalid(exception.what());
    }
}

template <typename Work> gs_status run(gs_error *error, Work work)
{
    Status status = without_exceptions(work);
    if (status.ok())
        return GS_OK;
    // Arrow reports corrupt files as an IOError too, but without a number.
    error->system_code = arrow::internal::ErrnoFromStatus(status);
    error->status = status.IsOutOfMemory() ? GS_ERROR_MEMORY : error->system_code ? GS_ERROR_IO : GS_ERROR_DATA;
    std::snprintf(error->message, sizeof error->message, "%s", status.message().c_str());
    return error->status;
}

// Decodes each batch, its columns in parallel, while the caller works on the one before.
class ReadAhead : public arrow::RecordBatchReader
{
  public:
    ReadAhead(std::unique_ptr<FileReader> file, std::unique_ptr<arrow::RecordBatchReader> batches)
        : file_(std::move(file)), batches_(std::move(batches))
    {
    }

    std::shared_ptr<arrow::Schema> schema() const override
    {
        return batches_->schema();
    }

    Status ReadNext(Batch *batch) override
    {
        return without_exceptions([&] {
            ARROW_ASSIGN_OR_RAISE(*batch, next_.valid() ? next_.get() : batches_->Next());
            if (*batch)
                next_ = std::async(std::launch::async, [this] { return batches_->Next(); });
            return Status::OK();
        });
    }

  private:
    std::unique_ptr<FileReader> file_;
    std::unique_ptr<arrow::RecordBatchReader> batches_;
    std::future<Result<Batch>> next_; // Last, since its destructor waits for a thread that uses the others.
};

Result<std::unique_ptr<FileReader>> open_file(const char *path, int64_t batch_rows)
{
    parquet::ReaderProperties bytes;
    bytes.enable_buffered_stream(); // So that memory does not grow with a row group's size.
    bytes.set_buffer_size(1 << 20);
    parquet::arrow::FileReaderBuilder builder;
    ARROW_RETURN_NOT_OK(builder.OpenFile(path, false, bytes));

    parquet::ArrowReaderProperties rows(/*use_threads=*/true);
    rows.set_pre_buffer(false);
    rows.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
    rows.set_batch_size(batch_rows);
    return builder.properties(rows)->Build();
}

// Parquet numbers the leaves of nested columns, not the columns.
void add_leaves(std::vector<int> &leaves, const parquet::arrow::SchemaField &field)
{
    if (field.is_leaf())
        leaves.push_back(field.column_index);
    for (const auto &child : field.children)
        add_leaves(leaves, child);
}

gs_status read_rows(ArrowArrayStream *rows, void *, const char *path, const gs_parquet_read_options *options,
                    gs_error *error)
{
    return run(error, [&] {
        ARROW_ASSIGN_OR_RAISE(auto file, open_file(path, options->batch_rows));
        const char *const *columns = options->columns;
        std::unordered_set<std::string_view> wanted(columns, columns + (columns ? options->column_count : 0));
        std::vector<int> groups, leaves;
        for (size_t i = 0; i < options->group_count; i++)
            groups.push_back(static_cast<int>(options->groups[i].index));
        for (const auto &field : file->manifest().schema_fields)
            if (!columns || wanted.contains(field.field->name()))
                add_leaves(leaves, field);
        ARROW_ASSIGN_OR_RAISE(auto batches, file->GetRecordBatchReader(groups, leaves));
        return arrow::ExportRecordBatchReader(std::make_shared<ReadAhead>(std::move(file), std::move(batches)), rows);
    });
}

Status write_batches(parquet::arrow::FileWriter &writer, arrow::RecordBatchReader &batches, int64_t group_bytes)
{
    int64_t held_bytes = 0;
    for (auto next : batches) {
        ARROW_ASSIGN_OR_RAISE(Batch batch, next);
        if (held_bytes >= group_bytes) {
            ARROW_RETURN_NOT_OK(writer.NewBufferedRowGroup());
            held_bytes = 0;
        }
        ARROW_RETURN_NOT_OK(writer.WriteRecordBatch(*batch));
        held_bytes += arrow::util::TotalBufferSize(*batch);
    }
    return writer.Close();
}

gs_status write_rows(void *, const char *path, ArrowArrayStream *rows, const gs_parquet_write_options *options,
                     gs_error *error)
{
    return run(error, [&] {
        ARROW_ASSIGN_OR_RAISE(auto batches, arrow::ImportRecordBatchReader(rows));
        auto pairs = std::make_shared<arrow::KeyValueMetadata>();
        for (size_t i = 0; i < options->metadata_count; i++)
            pairs->Append(options->metadata[i].key, options->metadata[i].value);
        auto schema = batches->schema()->WithMetadata(pairs);
        parquet::WriterProperties::Builder bytes;
        bytes.compression(parquet::Compression::ZSTD);
        if (options->omit_statistics)
            bytes.disable_statistics();
        int64_t group_bytes = options->group_bytes ? options->group_bytes : default_group_bytes;
        if (options->group_rows) {
            bytes.max_row_group_length(options->group_rows);
            group_bytes = INT64_MAX;
        }
        auto columns = parquet::ArrowWriterProperties::Builder().store_schema()->set_use_threads(true)->build();

        ARROW_ASSIGN_OR_RAISE(auto file, arrow::io::FileOutputStream::Open(path));
        ARROW_ASSIGN_OR_RAISE(auto writer, parquet::arrow::FileWriter::Open(*schema, arrow::default_memory_pool(), file,
                                                                            bytes.build(), columns));
        ARROW_RETURN_NOT_OK(write_batches(*writer, *batches, group_bytes));
        return file->Close();
    });
}

} // namespace

gs_parquet_port gs_arrow_parquet(void)
{
    return {nullptr, read_rows, write_rows, false};
}
