// Two members' addresses are compared at compile time, at every level, if one path leads to both. GRUB relies on it.
struct list { struct list *next, **previous; };
struct item { struct item *next, **previous; int number; };
struct owner { int count; struct item *first, *second; };

void mismatch(void) __attribute__((error("the types do not match")));

#define MATCHES(pointer, field) ((char *) &(pointer)->field == (char *) &((struct list *) (pointer))->field)
#define CHECK(pointer) (MATCHES(pointer, next) && MATCHES(pointer, previous) ? (void) 0 : mismatch())

static struct item items[2];
static struct item *head = items;
static int calls;

static struct item *next_item(void) {
    return &items[calls++];
}

int main(void) {
    struct owner owner = {2, &items[0], &items[1]};
    struct owner *pointer = &owner;
    CHECK(head);
    CHECK(*&head);
    CHECK(owner.first);
    CHECK(pointer->second);

    if (&pointer->first->next == &pointer->second->next) return 1;
    if (&next_item()->next == &next_item()->next || calls != 2) return 2;
    return 0;
}
