/* One known answer checks each way of computing X25519, and with them the multiplier's settings. */
#include "selftest/mcv_known_answer.h"

static void set_to_nine(uint8_t value[32]) {
    memset(value, 0, 32);
    value[0] = 9;
}

/* RFC 7748, section 5.2: X25519(9, 9). As 9 is the base point, it is also 9's public key. */
int mcv_selftest(void) {
    uint8_t value[32];

    set_to_nine(value);
    if (mcv_x25519(value, value, value) != MCV_OK ||
        MCV_CHECK_ANSWER(value, mcv_known_x25519) != MCV_OK) {
        return MCV_ERROR_SELFTEST;
    }
    set_to_nine(value);
    mcv_x25519_public_key(value, value);
    return MCV_CHECK_ANSWER(value, mcv_known_x25519);
}

#if !MCV_ARCH_AVR
int mcv_selftest_x25519_prepare(uint32_t *table, size_t capacity) {
    uint8_t value[32];
    mcv_prepared nine;

    set_to_nine(value);
    int status = mcv_x25519_prepare(&nine, table, capacity, value);
    if (status == MCV_ERROR_CAPACITY || status == MCV_ERROR_ADDRESS) {
        return status;
    }
    if (status == MCV_OK) {
        status = mcv_x25519_prepared(value, value, nine);
    }
    /* Anyone could open what was sealed to this key, so it must not pass for a peer's table. */
    mcv_wipe(table, capacity);
    return status == MCV_OK ? MCV_CHECK_ANSWER(value, mcv_known_x25519) : MCV_ERROR_SELFTEST;
}
#endif
