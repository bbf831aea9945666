/* Known answers for the code that mcv_selftest() does not reach. The conventions are those of
 * motecurve.h, which includes this.
 * SPDX-License-Identifier: Apache-2.0 OR MIT */
#ifndef MCV_MOTECURVE_SELFTEST_H
#define MCV_MOTECURVE_SELFTEST_H

#include "motecurve.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each runs the calls that it is named for on a fixed input, and links nothing else. So call those
 * that your firmware uses, once, on each new board or toolchain. They return MCV_OK or
 * MCV_ERROR_SELFTEST. */

/* HMAC, HKDF and the random bytes rest on SHA-256 and ChaCha20. */
MCV_MUST_CHECK int mcv_selftest_sha256(void);
MCV_MUST_CHECK int mcv_selftest_sha512(void);
MCV_MUST_CHECK int mcv_selftest_aes128_ctr(void);
MCV_MUST_CHECK int mcv_selftest_chacha20_poly1305(void);

/* Signing includes deriving the key pair. */
MCV_MUST_CHECK int mcv_selftest_ed25519_sign(void);
MCV_MUST_CHECK int mcv_selftest_ed25519_verify(void);
MCV_MUST_CHECK int mcv_selftest_p256_sign(void);
MCV_MUST_CHECK int mcv_selftest_p256_verify(void);

/* A public key, then an agreement with it. The last four are the curves of motecurve_legacy.h. */
MCV_MUST_CHECK int mcv_selftest_p256_ecdh(void);
MCV_MUST_CHECK int mcv_selftest_mote255(void);
MCV_MUST_CHECK int mcv_selftest_mote191(void);
MCV_MUST_CHECK int mcv_selftest_mote159(void);
MCV_MUST_CHECK int mcv_selftest_secp128r1(void);
MCV_MUST_CHECK int mcv_selftest_secp128r2(void);

#ifndef __AVR__
/* Prepares an X25519 key in `table`, and agrees with it. It leaves the table blank, so run it
 * before the node pairs.
 *   MCV_ERROR_CAPACITY, MCV_ERROR_ADDRESS  as for mcv_x25519_prepare() */
MCV_MUST_CHECK int mcv_selftest_x25519_prepare(uint32_t *table, size_t capacity);
#endif

#ifdef __cplusplus
}
#endif

#endif
