#include "singer/key_index.h"

#include "base/memory.h"

#define FEWEST_BITS 4
/* Sparse, since each collision costs a mispredicted branch in every record. */
#define SLOTS_A_NAME 16

static const gs_known_name unmatchable = {.quoted = "\xff", .quoted_size = 1};

static void quote_name(gs_known_name *known, gs_text name)
{
    if (name.size + strlen("\"\":") > GS_PREFIX_BYTES)
        return;
    for (size_t i = 0; i < name.size; i++)
        if ((unsigned char)name.data[i] < ' ' || name.data[i] == '"' || name.data[i] == '\\')
            return;
    known->quoted[0] = '"';
    memcpy(known->quoted + 1, name.data, name.size);
    memcpy(known->quoted + 1 + name.size, "\":", 2);
    known->quoted_size = name.size + strlen("\"\":");
}

static void add_next(gs_key_index *key_index)
{
    gs_text name = key_index->names->items[key_index->count];
    gs_known_name *known = &key_index->known[key_index->count++];
    known[1] = unmatchable;
    known->size = name.size;
    quote_name(known, name);

    char padded[sizeof(uint64_t)] = {0};
    if (name.size < sizeof padded)
        name.data = memcpy(padded, name.data, name.size);
    known->ends = gs_name_ends_of(name);
    uint32_t *slot = gs_key_index_first_slot(key_index, known->ends, name.size);
    for (size_t i = 0; i < GS_KEY_INDEX_PROBES; i++) {
        if (slot[i] == 0) {
            slot[i] = (uint32_t)key_index->count;
            break;
        }
    }
}

gs_status gs_key_index_update(gs_key_index *key_index, const gs_names *names, gs_error *error)
{
    int bits = FEWEST_BITS;
    while (((size_t)1 << bits) / SLOTS_A_NAME < names->count)
        bits++;
    if (bits != key_index->bits) {
        gs_key_index_free(key_index);
        GS_TRY(gs_allocate(key_index->known, ((size_t)1 << bits) / SLOTS_A_NAME + 1, error));
        key_index->known[0] = unmatchable;
        GS_TRY(gs_allocate(key_index->slots, ((size_t)1 << bits) + GS_KEY_INDEX_PROBES, error));
        key_index->bits = bits;
    }
    key_index->names = names;
    while (key_index->count < names->count)
        add_next(key_index);
    return GS_OK;
}

void gs_key_index_free(gs_key_index *key_index)
{
    free(key_index->known);
    free(key_index->slots);
    *key_index = (gs_key_index){0};
}
