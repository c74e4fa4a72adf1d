// Older libparquet cannot write Arrow's view layouts, and older readers cannot read a file that names them.
#ifndef GS_PARQUET_WITHOUT_VIEWS_H
#define GS_PARQUET_WITHOUT_VIEWS_H

#include <arrow/compute/cast.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

namespace gs
{

inline arrow::FieldVector without_views(arrow::FieldVector fields);

inline std::shared_ptr<arrow::DataType> without_views(const std::shared_ptr<arrow::DataType> &type)
{
    arrow::FieldVector fields = without_views(type->fields());
    switch (type->id()) {
    case arrow::Type::STRING_VIEW:
        return arrow::large_utf8();
    case arrow::Type::BINARY_VIEW:
        return arrow::large_binary();
    case arrow::Type::DICTIONARY: {
        const auto &dictionary = static_cast<const arrow::DictionaryType &>(*type);
        return arrow::dictionary(dictionary.index_type(), without_views(dictionary.value_type()), dictionary.ordered());
    }
    case arrow::Type::STRUCT:
        return arrow::struct_(fields);
    case arrow::Type::MAP:
        return std::make_shared<arrow::MapType>(fields[0]);
    case arrow::Type::LIST:
        return arrow::list(fields[0]);
    case arrow::Type::LARGE_LIST:
        return arrow::large_list(fields[0]);
    case arrow::Type::FIXED_SIZE_LIST:
        return arrow::fixed_size_list(fields[0], static_cast<const arrow::FixedSizeListType &>(*type).list_size());
    default:
        return type;
    }
}

inline arrow::FieldVector without_views(arrow::FieldVector fields)
{
    for (auto &field : fields)
        field = field->WithType(without_views(field->type()));
    return fields;
}

inline arrow::Result<std::shared_ptr<arrow::RecordBatch>> without_views(const arrow::RecordBatch &batch)
{
    arrow::FieldVector fields = without_views(batch.schema()->fields());
    arrow::ArrayVector columns = batch.columns();
    for (size_t i = 0; i < columns.size(); i++) {
        ARROW_ASSIGN_OR_RAISE(columns[i], arrow::compute::Cast(*columns[i], fields[i]->type()));
    }
    return arrow::RecordBatch::Make(arrow::schema(fields), batch.num_rows(), columns);
}

} // namespace gs

#endif
