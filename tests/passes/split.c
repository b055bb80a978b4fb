// A copy of a struct becomes a copy of each field.
// fewer: Copy

struct point { int x, y, z; };

int f(struct point *p) {
    struct point copy = *p;
    return copy.x + copy.z;
}
