/* A Parquet file is the magic, its row groups, the footer, the footer's size in four bytes, and the magic again.
 *
 * The ids are those of parquet.thrift in the parquet-format specification. */
#ifndef GS_PARQUET_FORMAT_H
#define GS_PARQUET_FORMAT_H

#define GS_PARQUET_MAGIC "PAR1"
#define GS_PARQUET_MAGIC_BYTES 4
#define GS_PARQUET_TAIL_BYTES 8

/* FileMetaData */
enum {
    GS_FILE_VERSION = 1,
    GS_FILE_SCHEMA,
    GS_FILE_ROWS,
    GS_FILE_GROUPS,
    GS_FILE_PAIRS,
    GS_FILE_WRITER,
    GS_FILE_COLUMN_ORDERS,
    GS_FILE_ENCRYPTION,
    GS_FILE_FIELDS,
};

/* SchemaElement */
enum {
    GS_ELEMENT_TYPE = 1,
    GS_ELEMENT_NAME = 4,
    GS_ELEMENT_CHILDREN,
    GS_ELEMENT_CONVERTED,
    GS_ELEMENT_PRECISION = 8,
    GS_ELEMENT_LOGICAL = 10,
    GS_ELEMENT_FIELDS,
};
/* Of Type, ConvertedType and LogicalType. */
enum {
    GS_PHYSICAL_INT96 = 3,
    GS_PHYSICAL_FIXED_BYTES = 7,
    GS_CONVERTED_JSON = 19,
    GS_CONVERTED_INTERVAL = 21,
    GS_LOGICAL_JSON = 12,
    GS_LOGICAL_UUID = 14
};

/* KeyValue */
enum { GS_PAIR_KEY = 1, GS_PAIR_VALUE, GS_PAIR_FIELDS };

/* RowGroup */
enum {
    GS_GROUP_CHUNKS = 1,
    GS_GROUP_SIZE,
    GS_GROUP_ROWS,
    GS_GROUP_SORTING,
    GS_GROUP_OFFSET,
    GS_GROUP_STORED_SIZE,
    GS_GROUP_FIELDS,
};

/* ColumnChunk. Its further fields point to page indexes, or serve encryption. */
enum { GS_CHUNK_FILE = 1, GS_CHUNK_OFFSET, GS_CHUNK_PAGES, GS_CHUNK_FIELDS };

/* ColumnMetaData */
enum {
    GS_PAGES_STORED_SIZE = 7,
    GS_PAGES_DATA_OFFSET = 9,
    GS_PAGES_INDEX_OFFSET,
    GS_PAGES_DICTIONARY_OFFSET,
    GS_PAGES_STATISTICS,
    GS_PAGES_ENCODING_STATS,
    GS_PAGES_BLOOM_OFFSET,
    GS_PAGES_BLOOM_SIZE,
    GS_PAGES_SIZE_STATISTICS,
    GS_PAGES_FIELDS,
};

#endif
