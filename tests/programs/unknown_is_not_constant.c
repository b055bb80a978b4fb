// Two unknown values in memory are not taken for one, whose difference from itself would be a constant.
struct pair { unsigned short first, second; };

__attribute__((noipa)) static int count_constants(struct pair *pair, int *a, int *b) {
    return __builtin_constant_p(pair->first - pair->second) + __builtin_constant_p(*a == *b) + __builtin_constant_p(*a ^ *b);
}

int main(void) {
    struct pair pair = {1, 2};
    int a = 3, b = 4;
    return count_constants(&pair, &a, &b);
}
