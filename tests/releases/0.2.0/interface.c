/* Every function, type and macro that is new in the release, as it was declared. This compiles and
 * links only while each is still there, with the same type, size or value. */
#include "motecurve.h"
#include "motecurve_legacy.h"

#define HOLDS(condition) extern char holds[(condition) ? 1 : -1]

HOLDS(MCV_ERROR_ADDRESS == -15);
HOLDS(MCV_ERROR_OVERLAP == -16);
HOLDS(MCV_ERROR_IMAGE == -17);
HOLDS(MCV_ERROR_ROLLBACK == -18);
HOLDS(MCV_ERROR_ENCRYPTED == -19);
HOLDS(MCV_ERROR_COMPRESSED == -20);
HOLDS(MCV_ERROR_UNSUPPORTED == -21);
HOLDS(MCV_ERROR_NO_IDENTITY == -22);
HOLDS(MCV_ERROR_NO_SESSION == -23);
HOLDS(MCV_ERROR_NO_ANSWER == -24);
HOLDS(MCV_ERROR_PACKET == -25);
HOLDS(MCV_LINK_HELLO_SIZE == 51);
HOLDS(MCV_LINK_HALF_SIZE == 27);
HOLDS(MCV_LINK_REPORT_OVERHEAD == 23);
HOLDS(MCV_LINK_ANSWER_OVERHEAD == 22);
HOLDS(MCV_LINK_RADIO_MAX == 64);
HOLDS(MCV_NOISE_INITIATOR == 1);
HOLDS(MCV_NOISE_RESPONDER == 2);
HOLDS(MCV_NOISE_MESSAGE_OVERHEAD == 112);
HOLDS(MCV_NOISE_FRAME_OVERHEAD == 20);

HOLDS(sizeof(mcv_aes128_cmac_context) == 40);
HOLDS(sizeof(mcv_image_verify_ed25519_context) == 952);
HOLDS(sizeof(mcv_image_verify_p256_context) == 1112);
HOLDS(sizeof(mcv_image_verify_ed25519_prepared_context) == 448);
HOLDS(sizeof(mcv_image_verify_p256_prepared_context) == 448);
HOLDS(sizeof(mcv_link) == 136);
HOLDS(sizeof(mcv_link_handshake) == 376);
HOLDS(sizeof(mcv_link_steps) == 736);
HOLDS(sizeof(mcv_noise_handshake) == 312);
HOLDS(sizeof(mcv_noise_session) == 80);
HOLDS(sizeof(mcv_p256_public_key_context) == 336);
HOLDS(sizeof(mcv_p256_ecdh_context) == 376);
HOLDS(sizeof(mcv_p256_sign_context) == 576);
HOLDS(sizeof(mcv_p256_verify_context) == 1088);
HOLDS(sizeof(mcv_x25519_prepared_context) == 336);
HOLDS(sizeof(mcv_ed25519_verify_prepared_context) == 424);
HOLDS(sizeof(mcv_p256_verify_prepared_context) == 424);
HOLDS(sizeof(mcv_hpke_auth_keys) == 104);

typedef uint8_t u8;

int (*const compare_at)(const u8 *, const u8 *, size_t) = mcv_compare;
int (*const aes128_ctr_status_at)(const mcv_aes128_ctr_context *) = mcv_aes128_ctr_status;
int (*const aes128_ccm_seal_at)(u8 *, size_t, const u8 *, const u8 *, size_t, const u8 *, size_t,
                                const u8 *, size_t, size_t) = mcv_aes128_ccm_seal;
int (*const aes128_ccm_open_at)(u8 *, size_t, const u8 *, const u8 *, size_t, const u8 *, size_t,
                                const u8 *, size_t, size_t) = mcv_aes128_ccm_open;
void (*const aes128_cmac_at)(u8 *, const u8 *, const u8 *, size_t) = mcv_aes128_cmac;
int (*const aes128_cmac_verify_at)(const u8 *, size_t, const u8 *, const u8 *,
                                   size_t) = mcv_aes128_cmac_verify;
void (*const aes128_cmac_start_at)(mcv_aes128_cmac_context *, const u8 *) = mcv_aes128_cmac_start;
void (*const aes128_cmac_update_at)(mcv_aes128_cmac_context *, const u8 *,
                                    size_t) = mcv_aes128_cmac_update;
int (*const aes128_cmac_finish_at)(u8 *, mcv_aes128_cmac_context *) = mcv_aes128_cmac_finish;
int (*const aes128_cmac_finish_verify_at)(mcv_aes128_cmac_context *, const u8 *,
                                          size_t) = mcv_aes128_cmac_finish_verify;
void (*const aes128_encrypt_at)(u8 *, const u8 *, const u8 *) = mcv_aes128_encrypt;
int (*const sha256_status_at)(const mcv_sha256_context *) = mcv_sha256_status;
int (*const sha512_status_at)(const mcv_sha512_context *) = mcv_sha512_status;
int (*const hmac_sha256_verify_at)(const u8 *, size_t, const u8 *, size_t, const u8 *,
                                   size_t) = mcv_hmac_sha256_verify;
int (*const hmac_sha256_finish_verify_at)(mcv_hmac_sha256_context *, const u8 *,
                                          size_t) = mcv_hmac_sha256_finish_verify;
int (*const hmac_sha256_status_at)(const mcv_hmac_sha256_context *) = mcv_hmac_sha256_status;
int (*const image_verify_ed25519_at)(mcv_image_info *, const mcv_image_slot *,
                                     const u8 *) = mcv_image_verify_ed25519;
int (*const image_verify_p256_at)(mcv_image_info *, const mcv_image_slot *, const u8 *,
                                  size_t) = mcv_image_verify_p256;
int (*const image_verify_ed25519_prepared_at)(mcv_image_info *, const mcv_image_slot *,
                                              mcv_prepared) = mcv_image_verify_ed25519_prepared;
int (*const image_verify_p256_prepared_at)(mcv_image_info *, const mcv_image_slot *,
                                           mcv_prepared) = mcv_image_verify_p256_prepared;
int (*const image_verify_tiny_at)(mcv_image_info *, const mcv_image_slot *,
                                  const u8 *) = mcv_image_verify_tiny;
void (*const image_verify_ed25519_start_at)(mcv_image_verify_ed25519_context *,
                                            const u8 *) = mcv_image_verify_ed25519_start;
int (*const image_verify_ed25519_step_at)(mcv_image_verify_ed25519_context *,
                                          const mcv_image_slot *) = mcv_image_verify_ed25519_step;
int (*const image_verify_ed25519_finish_at)(mcv_image_info *, mcv_image_verify_ed25519_context *,
                                            const mcv_image_slot *) =
    mcv_image_verify_ed25519_finish;
void (*const image_verify_p256_start_at)(mcv_image_verify_p256_context *, const u8 *,
                                         size_t) = mcv_image_verify_p256_start;
int (*const image_verify_p256_step_at)(mcv_image_verify_p256_context *,
                                       const mcv_image_slot *) = mcv_image_verify_p256_step;
int (*const image_verify_p256_finish_at)(mcv_image_info *, mcv_image_verify_p256_context *,
                                         const mcv_image_slot *) = mcv_image_verify_p256_finish;
void (*const image_verify_ed25519_prepared_start_at)(mcv_image_verify_ed25519_prepared_context *,
                                                     mcv_prepared) =
    mcv_image_verify_ed25519_prepared_start;
int (*const image_verify_ed25519_prepared_step_at)(mcv_image_verify_ed25519_prepared_context *,
                                                   const mcv_image_slot *) =
    mcv_image_verify_ed25519_prepared_step;
int (*const image_verify_ed25519_prepared_finish_at)(
    mcv_image_info *, mcv_image_verify_ed25519_prepared_context *,
    const mcv_image_slot *) = mcv_image_verify_ed25519_prepared_finish;
void (*const image_verify_p256_prepared_start_at)(
    mcv_image_verify_p256_prepared_context *, mcv_prepared) = mcv_image_verify_p256_prepared_start;
int (*const image_verify_p256_prepared_step_at)(mcv_image_verify_p256_prepared_context *,
                                                const mcv_image_slot *) =
    mcv_image_verify_p256_prepared_step;
int (*const image_verify_p256_prepared_finish_at)(
    mcv_image_info *, mcv_image_verify_p256_prepared_context *,
    const mcv_image_slot *) = mcv_image_verify_p256_prepared_finish;
int (*const link_resume_at)(mcv_link *, const mcv_storage *) = mcv_link_resume;
int (*const link_connect_at)(mcv_link *, const mcv_storage *, const mcv_link_radio *,
                             const u8 *) = mcv_link_connect;
int (*const link_connect_prepared_at)(mcv_link *, const mcv_storage *, const mcv_link_radio *,
                                      mcv_prepared) = mcv_link_connect_prepared;
int (*const link_exchange_at)(mcv_link *, const mcv_storage *, const mcv_link_radio *, const u8 *,
                              size_t) = mcv_link_exchange;
int32_t (*const link_counter_at)(const mcv_link *) = mcv_link_counter;
int (*const link_report_at)(u8 *, size_t, mcv_link *, const mcv_storage *, const u8 *,
                            size_t) = mcv_link_report;
int (*const link_open_at)(u8 *, size_t, size_t *, mcv_link *, const u8 *, size_t) = mcv_link_open;
int (*const link_keypair_at)(mcv_link_handshake *, u8 *) = mcv_link_keypair;
int (*const link_hello_at)(u8 *, mcv_link_handshake *, const mcv_storage *,
                           const u8 *) = mcv_link_hello;
int (*const link_hello_prepared_at)(u8 *, mcv_link_handshake *, const mcv_storage *,
                                    mcv_prepared) = mcv_link_hello_prepared;
void (*const link_halve_at)(u8 *, const u8 *) = mcv_link_halve;
int (*const link_accept_at)(mcv_link *, mcv_link_handshake *, const mcv_storage *, const u8 *,
                            size_t) = mcv_link_accept;
int (*const link_hello_start_at)(mcv_link_steps *, const mcv_storage *, const u8 *,
                                 u8 *) = mcv_link_hello_start;
int (*const link_hello_start_prepared_at)(mcv_link_steps *, const mcv_storage *, mcv_prepared,
                                          u8 *) = mcv_link_hello_start_prepared;
int (*const link_hello_collect_at)(u8 *, mcv_link_steps *) = mcv_link_hello_collect;
int (*const link_accept_start_at)(mcv_link_steps *, const u8 *, size_t) = mcv_link_accept_start;
int (*const link_accept_finish_at)(mcv_link *, mcv_link_steps *,
                                   const mcv_storage *) = mcv_link_accept_finish;
int (*const link_step_at)(mcv_link_steps *) = mcv_link_step;
int (*const noise_start_kk_at)(mcv_noise_handshake *, int, const u8 *, const u8 *, u8 *, const u8 *,
                               size_t) = mcv_noise_start_kk;
int (*const noise_start_ik_at)(mcv_noise_handshake *, int, const u8 *, const u8 *, u8 *, const u8 *,
                               size_t) = mcv_noise_start_ik;
int (*const noise_start_xx_at)(mcv_noise_handshake *, int, const u8 *, const u8 *, u8 *, const u8 *,
                               size_t) = mcv_noise_start_xx;
int (*const noise_start_nnpsk0_at)(mcv_noise_handshake *, int, const u8 *, u8 *, const u8 *,
                                   size_t) = mcv_noise_start_nnpsk0;
int (*const noise_write_at)(u8 *, size_t, size_t *, mcv_noise_handshake *, const u8 *,
                            size_t) = mcv_noise_write;
int (*const noise_read_at)(u8 *, size_t, size_t *, mcv_noise_handshake *, const u8 *,
                           size_t) = mcv_noise_read;
int (*const noise_peer_at)(u8 *, const mcv_noise_handshake *) = mcv_noise_peer;
int (*const noise_finish_at)(mcv_noise_session *, u8 *, mcv_noise_handshake *) = mcv_noise_finish;
int (*const noise_seal_at)(u8 *, size_t, mcv_noise_session *, const u8 *, size_t) = mcv_noise_seal;
int (*const noise_open_at)(u8 *, size_t, mcv_noise_session *, const u8 *, size_t) = mcv_noise_open;
void (*const p256_public_key_start_at)(mcv_p256_public_key_context *,
                                       const u8 *) = mcv_p256_public_key_start;
int (*const p256_public_key_step_at)(mcv_p256_public_key_context *) = mcv_p256_public_key_step;
int (*const p256_public_key_finish_at)(u8 *,
                                       mcv_p256_public_key_context *) = mcv_p256_public_key_finish;
void (*const p256_ecdh_start_at)(mcv_p256_ecdh_context *, const u8 *, const u8 *,
                                 size_t) = mcv_p256_ecdh_start;
int (*const p256_ecdh_step_at)(mcv_p256_ecdh_context *) = mcv_p256_ecdh_step;
int (*const p256_ecdh_finish_at)(u8 *, mcv_p256_ecdh_context *) = mcv_p256_ecdh_finish;
void (*const p256_sign_start_at)(mcv_p256_sign_context *, const u8 *,
                                 const u8 *) = mcv_p256_sign_start;
int (*const p256_sign_step_at)(mcv_p256_sign_context *) = mcv_p256_sign_step;
int (*const p256_sign_finish_at)(u8 *, mcv_p256_sign_context *) = mcv_p256_sign_finish;
void (*const p256_verify_start_at)(mcv_p256_verify_context *, const u8 *, const u8 *, size_t,
                                   const u8 *) = mcv_p256_verify_start;
int (*const p256_verify_step_at)(mcv_p256_verify_context *) = mcv_p256_verify_step;
int (*const p256_verify_finish_at)(mcv_p256_verify_context *) = mcv_p256_verify_finish;
int (*const prepared_public_key_at)(u8 *, mcv_prepared) = mcv_prepared_public_key;
int (*const x25519_prepared_at)(u8 *, const u8 *, mcv_prepared) = mcv_x25519_prepared;
int (*const mote255_prepared_at)(u8 *, const u8 *, mcv_prepared) = mcv_mote255_prepared;
void (*const x25519_prepared_start_at)(mcv_x25519_prepared_context *, const u8 *,
                                       mcv_prepared) = mcv_x25519_prepared_start;
int (*const x25519_prepared_step_at)(mcv_x25519_prepared_context *) = mcv_x25519_prepared_step;
int (*const x25519_prepared_finish_at)(u8 *,
                                       mcv_x25519_prepared_context *) = mcv_x25519_prepared_finish;
int (*const ecies_x25519_seal_prepared_at)(u8 *, size_t, mcv_prepared, u8 *, const u8 *, size_t,
                                           size_t) = mcv_ecies_x25519_seal_prepared;
int (*const ecies_mote255_seal_prepared_at)(u8 *, size_t, mcv_prepared, u8 *, const u8 *, size_t,
                                            size_t) = mcv_ecies_mote255_seal_prepared;
int (*const hpke_sender_start_prepared_at)(mcv_hpke_sender *, mcv_prepared, u8 *, const u8 *,
                                           size_t) = mcv_hpke_sender_start_prepared;
int (*const hpke_sender_start_auth_prepared_at)(mcv_hpke_sender *, mcv_prepared, const u8 *, u8 *,
                                                const u8 *,
                                                size_t) = mcv_hpke_sender_start_auth_prepared;
int (*const hpke_auth_keep_prepared_at)(mcv_hpke_auth_keys *, mcv_prepared,
                                        const u8 *) = mcv_hpke_auth_keep_prepared;
int (*const hpke_sender_start_kept_prepared_at)(mcv_hpke_sender *, mcv_prepared,
                                                const mcv_hpke_auth_keys *, u8 *, const u8 *,
                                                size_t) = mcv_hpke_sender_start_kept_prepared;
int (*const ed25519_verify_prepared_at)(const u8 *, mcv_prepared, const u8 *,
                                        size_t) = mcv_ed25519_verify_prepared;
int (*const p256_verify_prepared_at)(const u8 *, mcv_prepared,
                                     const u8 *) = mcv_p256_verify_prepared;
void (*const ed25519_verify_prepared_start_at)(mcv_ed25519_verify_prepared_context *, const u8 *,
                                               mcv_prepared) = mcv_ed25519_verify_prepared_start;
void (*const ed25519_verify_prepared_update_at)(mcv_ed25519_verify_prepared_context *, const u8 *,
                                                size_t) = mcv_ed25519_verify_prepared_update;
int (*const ed25519_verify_prepared_step_at)(mcv_ed25519_verify_prepared_context *) =
    mcv_ed25519_verify_prepared_step;
int (*const ed25519_verify_prepared_finish_at)(mcv_ed25519_verify_prepared_context *) =
    mcv_ed25519_verify_prepared_finish;
void (*const p256_verify_prepared_start_at)(mcv_p256_verify_prepared_context *, const u8 *,
                                            mcv_prepared,
                                            const u8 *) = mcv_p256_verify_prepared_start;
int (*const p256_verify_prepared_step_at)(mcv_p256_verify_prepared_context *) =
    mcv_p256_verify_prepared_step;
int (*const p256_verify_prepared_finish_at)(mcv_p256_verify_prepared_context *) =
    mcv_p256_verify_prepared_finish;
int (*const hpke_auth_keep_at)(mcv_hpke_auth_keys *, const u8 *, const u8 *) = mcv_hpke_auth_keep;
int (*const hpke_sender_start_kept_at)(mcv_hpke_sender *, const mcv_hpke_auth_keys *, u8 *,
                                       const u8 *, size_t) = mcv_hpke_sender_start_kept;
int (*const selftest_sha256_at)(void) = mcv_selftest_sha256;
int (*const selftest_sha512_at)(void) = mcv_selftest_sha512;
int (*const selftest_aes128_ctr_at)(void) = mcv_selftest_aes128_ctr;
int (*const selftest_chacha20_poly1305_at)(void) = mcv_selftest_chacha20_poly1305;
int (*const selftest_ed25519_sign_at)(void) = mcv_selftest_ed25519_sign;
int (*const selftest_ed25519_verify_at)(void) = mcv_selftest_ed25519_verify;
int (*const selftest_p256_sign_at)(void) = mcv_selftest_p256_sign;
int (*const selftest_p256_verify_at)(void) = mcv_selftest_p256_verify;
int (*const selftest_p256_ecdh_at)(void) = mcv_selftest_p256_ecdh;
int (*const selftest_mote255_at)(void) = mcv_selftest_mote255;
int (*const selftest_mote191_at)(void) = mcv_selftest_mote191;
int (*const selftest_mote159_at)(void) = mcv_selftest_mote159;
int (*const selftest_secp128r1_at)(void) = mcv_selftest_secp128r1;
int (*const selftest_secp128r2_at)(void) = mcv_selftest_secp128r2;
int (*const storage_random_at)(u8 *, size_t, const mcv_storage *) = mcv_storage_random;

#ifndef __AVR__
HOLDS(MCV_PREPARED_SMALL_BYTES == 1632);
HOLDS(MCV_PREPARED_MEDIUM_BYTES == 4704);
HOLDS(MCV_PREPARED_LARGE_BYTES == 12384);
int (*const x25519_prepare_at)(mcv_prepared *, uint32_t *, size_t, const u8 *) = mcv_x25519_prepare;
int (*const mote255_prepare_at)(mcv_prepared *, uint32_t *, size_t,
                                const u8 *) = mcv_mote255_prepare;
int (*const selftest_x25519_prepare_at)(uint32_t *, size_t) = mcv_selftest_x25519_prepare;
#endif

/* Programs fill these in by position as well as by name. */
#define IN_ORDER(type, first, second) HOLDS(offsetof(type, first) < offsetof(type, second))

IN_ORDER(mcv_storage, read, write);
IN_ORDER(mcv_storage, write, erase);
IN_ORDER(mcv_storage, erase, address);
IN_ORDER(mcv_storage, address, size);
IN_ORDER(mcv_storage, size, page);
IN_ORDER(mcv_storage, page, block);
IN_ORDER(mcv_link_radio, send, receive);
IN_ORDER(mcv_link_radio, receive, obey);
IN_ORDER(mcv_link_radio, obey, packet_size);
IN_ORDER(mcv_link_radio, packet_size, user);
IN_ORDER(mcv_image_slot, read, user);
IN_ORDER(mcv_image_slot, user, size);
IN_ORDER(mcv_image_slot, size, least_counter);
