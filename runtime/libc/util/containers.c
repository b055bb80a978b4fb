/* The hash table, trees and lists of search.h. */

#include "libc.h"
#include <search.h>

/* Entries are chained, so the table never fills up and none of them moves. */
static struct link {
    ENTRY entry;
    struct link *next;
} **buckets;
static size_t bucket_count;

int hcreate(size_t expected) {
    if (buckets)
        return 0;
    bucket_count = MAX(expected, 16) | 1;
    buckets = calloc(bucket_count, sizeof *buckets);
    return buckets != NULL;
}

void hdestroy(void) {
    for (size_t i = 0; buckets && i < bucket_count; i++) {
        struct link *link = buckets[i];
        while (link) {
            struct link *next = link->next;
            free(link);
            link = next;
        }
    }
    free(buckets);
    buckets = NULL;
}

ENTRY *hsearch(ENTRY wanted, ACTION action) {
    size_t hash = 0;
    for (const char *at = wanted.key; *at; at++)
        hash = hash * 131 + *at;
    struct link **place = &buckets[hash % bucket_count];
    while (*place && strcmp((*place)->entry.key, wanted.key) != 0)
        place = &(*place)->next;
    if (!*place && action == ENTER) {
        *place = malloc(sizeof **place);
        if (*place)
            **place = (struct link){wanted};
    }
    return *place ? &(*place)->entry : fail_null(action == FIND ? ESRCH : ENOMEM);
}

/* An AVL tree. Programs read the key through a node's address. */
struct node {
    const void *key;
    struct node *child[2];
    int height;
};

typedef int Compare(const void *, const void *);

static int height_of(const struct node *node) { return node ? node->height : 0; }
static void measure(struct node *node) { node->height = 1 + MAX(height_of(node->child[0]), height_of(node->child[1])); }

static void lift_child(struct node **place, int side) {
    struct node *parent = *place;
    struct node *child = parent->child[side];
    parent->child[side] = child->child[!side];
    child->child[!side] = parent;
    measure(parent);
    measure(child);
    *place = child;
}

static void rebalance(struct node **place) {
    struct node *node = *place;
    int lean = height_of(node->child[1]) - height_of(node->child[0]);
    int heavy = lean > 0;
    if (abs(lean) < 2)
        return measure(node);
    if (height_of(node->child[heavy]->child[!heavy]) > height_of(node->child[heavy]->child[heavy]))
        lift_child(&node->child[heavy], !heavy);
    lift_child(place, heavy);
}

void *tfind(const void *key, void *const *root, Compare *compare) {
    struct node *node = root ? *root : NULL;
    while (node) {
        int order = compare(key, node->key);
        if (order == 0)
            break;
        node = node->child[order > 0];
    }
    return node;
}

void *tsearch(const void *key, void **root, Compare *compare) {
    if (!root)
        return NULL;
    struct node *node = *root;
    if (!node) {
        node = malloc(sizeof *node);
        if (node)
            *node = (struct node){key, .height = 1};
        *root = node;
        return node;
    }
    int order = compare(key, node->key);
    if (order == 0)
        return node;
    void *found = tsearch(key, (void **)&node->child[order > 0], compare);
    rebalance((struct node **)root);
    return found;
}

static struct node *detach_least(struct node **place) {
    struct node *node = *place;
    if (!node->child[0]) {
        *place = node->child[1];
        return node;
    }
    node = detach_least(&node->child[0]);
    rebalance(place);
    return node;
}

static void *remove_key(const void *key, struct node **place, Compare *compare, void *parent) {
    struct node *node = *place;
    if (!node)
        return NULL;
    int order = compare(key, node->key);
    if (order != 0) {
        parent = remove_key(key, &node->child[order > 0], compare, node);
    } else {
        if (node->child[1]) {
            *place = detach_least(&node->child[1]);
            memcpy((*place)->child, node->child, sizeof node->child);
        } else {
            *place = node->child[0];
        }
        free(node);
    }
    if (*place)
        rebalance(place);
    return parent;
}

void *tdelete(const void *key, void **root, Compare *compare) {
    return root ? remove_key(key, (struct node **)root, compare, root) : NULL;
}

static void walk(const struct node *node, void (*visit)(const void *, VISIT, int), int depth) {
    if (!node)
        return;
    if (node->height == 1)
        return visit(node, leaf, depth);
    visit(node, preorder, depth);
    walk(node->child[0], visit, depth + 1);
    visit(node, postorder, depth);
    walk(node->child[1], visit, depth + 1);
    visit(node, endorder, depth);
}

void twalk(const void *root, void (*visit)(const void *, VISIT, int)) { walk(root, visit, 0); }

void tdestroy(void *root, void (*destroy)(void *)) {
    struct node *node = root;
    if (!node)
        return;
    tdestroy(node->child[0], destroy);
    tdestroy(node->child[1], destroy);
    destroy((void *)node->key);
    free(node);
}

/* How the elements of a list start. */
struct element {
    struct element *next;
    struct element *previous;
};

void insque(void *new, void *after) {
    struct element *element = new;
    struct element *previous = after;
    element->next = previous ? previous->next : NULL;
    element->previous = previous;
    if (previous)
        previous->next = element;
    if (element->next)
        element->next->previous = element;
}

void remque(void *old) {
    struct element *element = old;
    if (element->next)
        element->next->previous = element->previous;
    if (element->previous)
        element->previous->next = element->next;
}
