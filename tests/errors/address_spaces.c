int __seg_gs *own;
int *usual;
void convert(void) {
    usual = own; // error: changes the address space
    own = usual; // error: changes the address space
    __sync_fetch_and_add(own, 1); // error: no atomic objects in a named address space
    own = 0;
    usual = (int *)(long)own;
}
