// flags: -std=c23
// peer: none, since gcc 12 has neither. The cases follow C23 6.2.7, 6.5.3.6 and 6.7.3.4.
#include "check.h"

#define LIST(type) struct list_of_##type { type head; struct list_of_##type *tail; }

LIST(int) last = {2};
LIST(int) first = {1, &last};
static int sum(LIST(int) list) { return list.head + (list.tail ? sum(*list.tail) : 0); }

union number { int whole; float real; };
union number { float real; int whole; };
enum color { RED, GREEN };
enum color { GREEN = 1, RED = 0 };
enum small : char { ONLY = 3 };
enum small : char { ONLY = 3 };

static int *counter(void) { return &(static int){5}; }
static int *per_thread(void) { return &(static thread_local int){7}; }

int main(void) {
    LIST(int) local = first;
    CHECK(sum(local) == 3 && HAS_TYPE(&first, LIST(int) *));
    {
        struct list_of_int { long head; struct list_of_int *tail; };
        enum color { RED, GREEN, BLUE };
        CHECK(!HAS_TYPE(first, struct list_of_int) && !HAS_TYPE(&first.tail, enum color *));
    }
    CHECK(!HAS_TYPE((struct { int a; }){}, struct { int a; }));

    ++*counter();
    ++*per_thread();
    static_assert((constexpr int){4} == 4);
    CHECK(*counter() == 6 && *per_thread() == 8 && (register int){2} == 2 && (static char[]){"abc"}[2] == 'c');
}
