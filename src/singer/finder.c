#include "singer/finder.h"

#include "base/memory.h"

#define FEWEST_BITS 4
/* Sparse, since each collision costs a mispredicted branch in every record. */
#define SLOTS_A_NAME 16

static const gs_known_name unspelt = {.spelling = "\xff", .spelling_size = 1};

static void spell(gs_known_name *known, gs_text name)
{
    if (name.size + strlen("\"\":") > GS_SPELLING_BYTES)
        return;
    for (size_t i = 0; i < name.size; i++)
        if ((unsigned char)name.data[i] < ' ' || name.data[i] == '"' || name.data[i] == '\\')
            return;
    known->spelling[0] = '"';
    memcpy(known->spelling + 1, name.data, name.size);
    memcpy(known->spelling + 1 + name.size, "\":", 2);
    known->spelling_size = name.size + strlen("\"\":");
}

static void add_next(gs_finder *finder)
{
    gs_text name = finder->names->items[finder->count];
    gs_known_name *known = &finder->known[finder->count++];
    known[1] = unspelt;
    known->size = name.size;
    spell(known, name);

    char padded[sizeof(uint64_t)] = {0};
    if (name.size < sizeof padded)
        name.data = memcpy(padded, name.data, name.size);
    known->ends = gs_name_ends_of(name);
    uint32_t *slot = gs_finder_first_slot(finder, known->ends, name.size);
    for (size_t i = 0; i < GS_FINDER_PROBES; i++) {
        if (slot[i] == 0) {
            slot[i] = (uint32_t)finder->count;
            break;
        }
    }
}

gs_status gs_finder_update(gs_finder *finder, const gs_names *names, gs_error *error)
{
    int bits = FEWEST_BITS;
    while (((size_t)1 << bits) / SLOTS_A_NAME < names->count)
        bits++;
    if (bits != finder->bits) {
        gs_finder_free(finder);
        GS_TRY(gs_allocate(finder->known, ((size_t)1 << bits) / SLOTS_A_NAME + 1, error));
        finder->known[0] = unspelt;
        GS_TRY(gs_allocate(finder->slots, ((size_t)1 << bits) + GS_FINDER_PROBES, error));
        finder->bits = bits;
    }
    finder->names = names;
    while (finder->count < names->count)
        add_next(finder);
    return GS_OK;
}

void gs_finder_free(gs_finder *finder)
{
    free(finder->known);
    free(finder->slots);
    *finder = (gs_finder){0};
}
