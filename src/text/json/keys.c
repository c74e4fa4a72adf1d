/* The keys of parsed objects: finding one, and merging those that repeat. */
#include <stdlib.h>

#include "text/json/reader.h"

typedef struct member {
    const gs_json *key;
    const gs_json *value;
} member;

const gs_json *gs_json_find(const gs_json *object, gs_text key)
{
    GS_JSON_EACH_MEMBER (candidate, object)
        if (gs_text_equal(gs_json_text(candidate), key))
            return candidate + 1;
    return NULL;
}

/* Multiplicative hashing (Knuth, TAOCP volume 3, section 6.4), a word at a time. The high bits are the good ones. */
static uint64_t hash_key(const gs_json *key)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = key->size;
    uint64_t word = 0;
    if (key->size < sizeof word) {
        for (size_t i = 0; i < key->size; i++)
            word = word << 8 | (unsigned char)key->text[i];
    } else {
        for (size_t at = 0; at + sizeof word < key->size; at += sizeof word) {
            memcpy(&word, key->text + at, sizeof word);
            hash = (hash ^ word) * golden_ratio;
        }
        memcpy(&word, key->text + key->size - sizeof word, sizeof word);
    }
    hash = (hash ^ word) * golden_ratio;
    return (hash ^ hash >> 32) * golden_ratio;
}

/* False if a key repeats, but also if the keys collide so often that sorting them is the safer way to tell. */
static bool keys_are_surely_distinct(const gs_json *object, gs_buffer *scratch)
{
    int bits = 64 - __builtin_clzll(2 * (uint64_t)object->size);
    size_t slot_count = (size_t)1 << bits;
    scratch->size = 0;
    uint32_t *slots = gs_buffer_append_zeros(scratch, slot_count * sizeof *slots);
    if (!slots)
        return false;

    size_t probes_left = 2 * (size_t)object->size;
    GS_JSON_EACH_MEMBER (key, object) {
        size_t slot = (size_t)(hash_key(key) >> (64 - bits));
        for (; slots[slot]; slot = (slot + 1) & (slot_count - 1))
            if (probes_left-- == 0 || gs_text_equal(gs_json_text(object + slots[slot]), gs_json_text(key)))
                return false;
        slots[slot] = (uint32_t)(key - object);
    }
    return true;
}

static int compare_places(const void *left, const void *right)
{
    const gs_json *a = ((const member *)left)->key, *b = ((const member *)right)->key;
    return (a > b) - (a < b);
}

static int compare_keys(const void *left, const void *right)
{
    const gs_json *a = ((const member *)left)->key, *b = ((const member *)right)->key;
    if (a->size != b->size)
        return a->size < b->size ? -1 : 1;
    int order = memcmp(a->text, b->text, a->size);
    return order ? order : compare_places(left, right);
}

/* Lists each distinct key once, in order of first appearance and with its last value. Returns how many there are. */
static uint32_t list_members(member *members, const gs_json *object)
{
    size_t count = 0;
    GS_JSON_EACH_MEMBER (key, object)
        members[count++] = (member){key, key + 1};
    qsort(members, count, sizeof *members, compare_keys);

    uint32_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && gs_text_equal(gs_json_text(members[kept - 1].key), gs_json_text(members[i].key)))
            members[kept - 1].value = members[i].value;
        else
            members[kept++] = members[i];
    }
    qsort(members, kept, sizeof *members, compare_places);
    return kept;
}

bool gs_json_merge_duplicates(gs_json *object, gs_buffer *scratch)
{
    if (keys_are_surely_distinct(object, scratch))
        return true;

    scratch->size = 0;
    gs_json *merged = gs_buffer_extend(scratch, object->span * sizeof(gs_json) + object->size * sizeof(member));
    if (!merged)
        return false;
    member *members = (member *)(void *)(merged + object->span);
    object->size = list_members(members, object);

    uint32_t count = 0;
    for (size_t i = 0; i < object->size; i++) {
        merged[count++] = *members[i].key;
        memcpy(merged + count, members[i].value, members[i].value->span * sizeof *merged);
        count += members[i].value->span;
    }
    memcpy(object + 1, merged, count * sizeof *merged);
    object->span = 1 + count;
    return true;
}

gs_status gs_json_index_add(gs_json_index *index, gs_text name, const gs_json *value, gs_error *error)
{
    const gs_json **item = (const gs_json **)gs_names_item(&index->names, &index->values, sizeof(gs_json *), name);
    if (item && !*item)
        *item = value;
    return item ? GS_OK : gs_fail_memory(error);
}

const gs_json *gs_json_index_find(const gs_json_index *index, gs_text name)
{
    size_t at = gs_names_find(&index->names, name);
    return at == GS_NO_INDEX ? NULL : ((const gs_json *const *)(const void *)index->values.data)[at];
}

void gs_json_index_free(gs_json_index *index)
{
    gs_names_free(&index->names);
    gs_buffer_free(&index->values);
}
