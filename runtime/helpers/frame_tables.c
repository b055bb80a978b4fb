/* Finds and reads the entry of .eh_frame for an address (Linux Standard Base, "Exception Frames"). */
#include "frame.h"

word __tc_read_leb(const u8 **at, int is_signed) {
    word value = 0;
    int shift = 0;
    u8 byte;
    do {
        byte = *(*at)++;
        if (shift < WORD_BITS)
            value |= (word)(byte & 0x7f) << shift;
        shift += 7;
    } while (byte & 0x80);
    if (is_signed && byte & 0x40 && shift < WORD_BITS)
        value |= (word)-1 << shift;
    return value;
}

word __tc_read_fixed(const u8 **at, int size, int is_signed) {
    u64 value = is_signed && (*at)[size - 1] & 0x80 ? -1 : 0;
    for (int index = size; index-- > 0;)
        value = value << 8 | (*at)[index];
    *at += size;
    return (word)value;
}

word __tc_read_encoded(const u8 **at, int encoding) {
    enum { SIGNED = 8, BASE = 0x70, FROM_HERE = 0x10, INDIRECT = 0x80 };
    static const u8 SIZES[8] = {sizeof(word), 0, 2, 4, 8};
    word here = (word)*at;
    word size = SIZES[encoding & 7];
    word value = size ? __tc_read_fixed(at, size, encoding & SIGNED) : __tc_read_leb(at, encoding & SIGNED);
    if (value && (encoding & BASE) == FROM_HERE)
        value += here;
    if (value && encoding & INDIRECT)
        value = *(word *)value;
    return value;
}

/* Reads the length that starts an entry, and gives the entry's end. */
static const u8 *read_length(const u8 **at) {
    word length = __tc_read_fixed(at, 4, 0);
    if (length == 0xffffffff)
        length = __tc_read_fixed(at, 8, 0);
    return *at + length;
}

static void read_common(const u8 *at, Common *common) {
    *common = (Common){.language_encoding = ENCODING_OMITTED, .end = read_length(&at)};
    /* The id */
    at += 4;
    int version = *at++;
    const u8 *letters = at;
    while (*at++) {}
    common->code_factor = __tc_read_leb(&at, 0);
    common->data_factor = __tc_read_leb(&at, 1);
    common->return_column = version == 1 ? *at++ : __tc_read_leb(&at, 0);
    common->instructions = at;
    for (; *letters; letters++) {
        switch (*letters) {
        case 'z': {
            word length = __tc_read_leb(&at, 0);
            common->instructions = at + length;
            common->has_augmentation = 1;
            break;
        }
        case 'P': {
            int encoding = *at++;
            common->personality = __tc_read_encoded(&at, encoding);
            break;
        }
        case 'L': common->language_encoding = *at++; break;
        case 'R': common->address_encoding = *at++; break;
        case 'S': common->is_signal_handler = 1; break;
        }
    }
}

/* Reads an entry, and says whether it is that of a function which holds the address. */
static int read_entry(const u8 *at, word address, Description *found) {
    found->start = at;
    found->end = read_length(&at);
    const u8 *pointer = at;
    word distance = __tc_read_fixed(&at, 4, 0);
    if (distance == 0)
        return 0;
    const Common *common = &found->common;
    read_common(pointer - distance, &found->common);
    found->function = __tc_read_encoded(&at, common->address_encoding);
    found->function_size = __tc_read_encoded(&at, common->address_encoding & 0xf);
    found->language_data = 0;
    found->instructions = at;
    if (common->has_augmentation) {
        word length = __tc_read_leb(&at, 0);
        found->instructions = at + length;
        if (common->language_encoding != ENCODING_OMITTED)
            found->language_data = (const u8 *)__tc_read_encoded(&at, common->language_encoding);
    }
    return address - found->function < found->function_size;
}

/* Tries each entry in turn, up to the length of 0 that ends them. */
static int search_entries(const u8 *at, word address, Description *found) {
    for (; *(const u32 *)at != 0; at = found->end)
        if (read_entry(at, address, found))
            return 1;
    return 0;
}

/* Takes the last entry of .eh_frame_hdr that starts at or before the address. */
static int search_header(const u8 *header, word address, Description *found) {
    enum { OFFSETS_FROM_HEADER = 0x3b };
    const u8 *at = header + 4;
    const u8 *entries = (const u8 *)__tc_read_encoded(&at, header[1]);
    if (header[3] != OFFSETS_FROM_HEADER)
        return search_entries(entries, address, found);
    word low = 0;
    word high = __tc_read_encoded(&at, header[2]);
    const struct { int function, entry; } *table = (const void *)at;
    while (low < high) {
        word middle = (low + high) / 2;
        if ((word)header + table[middle].function <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && read_entry(header + table[low - 1].entry, address, found);
}

/* The start of glibc's struct dl_phdr_info, and ElfW(Phdr). */
typedef struct {
    word base;
    const char *name;
    const struct Segment {
#ifdef __LP64__
        u32 kind;
        u32 flags;
        word offset;
        word address;
        word load_address;
        word file_size;
        word memory_size;
        word align;
#else
        word kind;
        word offset;
        word address;
        word load_address;
        word file_size;
        word memory_size;
        word flags;
        word align;
#endif
    } *segments;
    u16 segment_count;
} Module;

int dl_iterate_phdr(int (*visit)(Module *, word, void *), void *argument);

/* The search for the .eh_frame_hdr of the module that holds an address. */
typedef struct {
    word address;
    const u8 *header;
} Search;

static int find_header(Module *module, word size, void *argument) {
    enum { PT_LOAD = 1, PT_GNU_EH_FRAME = 0x6474e550 };
    Search *search = argument;
    int holds_address = 0;
    word header = 0;
    for (const struct Segment *it = module->segments; it < module->segments + module->segment_count; it++) {
        holds_address |= it->kind == PT_LOAD && search->address - module->base - it->address < it->memory_size;
        if (it->kind == PT_GNU_EH_FRAME)
            header = module->base + it->address;
    }
    search->header = holds_address ? (const u8 *)header : 0;
    return holds_address;
}

static Registration *registrations;
static int is_locked;

static void lock(void) {
    while (__atomic_exchange_n(&is_locked, 1, __ATOMIC_ACQUIRE)) {}
}

static void unlock(void) {
    __atomic_store_n(&is_locked, 0, __ATOMIC_RELEASE);
}

void __tc_register(const void *entries, Registration *room) {
    lock();
    *room = (Registration){entries, registrations};
    __atomic_store_n(&registrations, room, __ATOMIC_RELAXED);
    unlock();
}

Registration *__tc_deregister(const void *entries) {
    lock();
    Registration **link = &registrations;
    while (*link && (*link)->entries != entries)
        link = &(*link)->next;
    Registration *room = *link;
    if (room)
        __atomic_store_n(link, room->next, __ATOMIC_RELAXED);
    unlock();
    return room;
}

static int search_registrations(word address, Description *found) {
    /* With none, a signal handler can unwind whatever it has interrupted. */
    if (!__atomic_load_n(&registrations, __ATOMIC_RELAXED))
        return 0;
    lock();
    const Registration *table = registrations;
    while (table && !search_entries(table->entries, address, found))
        table = table->next;
    unlock();
    return table != 0;
}

int __tc_describe(word address, Description *description) {
    Search search = {address, 0};
    dl_iterate_phdr(find_header, &search);
    if (search.header && search_header(search.header, address, description))
        return 1;
    return search_registrations(address, description);
}
