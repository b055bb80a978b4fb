/* Hashes, encrypts and signs a file, exchanges keys and hashes a password, and prints a part of each result. */
#include <string.h>

#include "files.h"
#include "sodium.h"

static unsigned char plain[CAPACITY], sealed[CAPACITY + 64], opened[CAPACITY];
static unsigned char key[64], nonce[32];

static void show(const char *name, const unsigned char *bytes) {
    char hex[33];
    printf("%s %s\n", name, sodium_bin2hex(hex, sizeof hex, bytes, 16));
}

static void hash(size_t size) {
    crypto_hash_sha256(nonce, plain, size);
    show("sha256", nonce);
    crypto_hash_sha512(key, plain, size);
    show("sha512", key);
    crypto_generichash(key, 32, plain, size, nonce, sizeof nonce);
    show("blake2b", key);
}

static void encrypt(size_t size) {
    crypto_secretbox_easy(sealed, plain, size, nonce, key);
    if (crypto_secretbox_open_easy(opened, sealed, size + crypto_secretbox_MACBYTES, nonce, key) != 0) exit(1);
    if (memcmp(plain, opened, size) != 0) exit(1);
    show("xsalsa20", sealed);

    unsigned long long sealed_size;
    crypto_aead_chacha20poly1305_ietf_encrypt(sealed, &sealed_size, plain, size, NULL, 0, NULL, nonce, key);
    if (crypto_aead_chacha20poly1305_ietf_decrypt(opened, NULL, NULL, sealed, sealed_size, NULL, 0, nonce, key) != 0) exit(1);
    if (memcmp(plain, opened, size) != 0) exit(1);
    show("chacha20", sealed + size);
}

static void sign_and_exchange(int messages) {
    unsigned char public_key[32], secret_key[64], signature[64], shared[32];
    crypto_sign_seed_keypair(public_key, secret_key, key);
    crypto_scalarmult_base(shared, key);
    for (int i = 0; i < messages; i++) {
        const unsigned char *message = plain + 100 * i;
        crypto_sign_detached(signature, NULL, message, 100, secret_key);
        if (crypto_sign_verify_detached(signature, message, 100, public_key) != 0) exit(1);
        if (crypto_scalarmult(shared, signature, shared) != 0) exit(1);
    }
    show("ed25519", signature);
    show("x25519", shared);
}

int main(int argc, char **argv) {
    size_t size = read_argument(argc, argv, plain);
    if (sodium_init() < 0) return 1;
    for (int i = 0; i < 4; i++) {
        hash(size);
        encrypt(size);
        sign_and_exchange(400);
    }
    if (crypto_pwhash(key, 32, (char *)plain, 20, nonce, 12, 16 << 20, crypto_pwhash_ALG_ARGON2ID13) != 0) return 1;
    show("argon2id", key);
    return 0;
}
