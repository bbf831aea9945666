"""Signatures, digests and boxes as other tools hand them over."""

import base64
import hashlib
import random
import subprocess
from pathlib import Path

import pytest

from motecurve import RejectedError, SecretKey, _spelling, dump_key, sign, verify

SECRET = random.Random(1).randbytes(32)
SPELLINGS = {
    "binary": lambda data: data,
    "hex": lambda data: data.hex().encode() + b"\r\n",
    "PowerShell": lambda data: (data.hex().upper() + "\r\n").encode("utf-16"),
    "Serial.print": lambda data: b"".join(b"%X " % byte for byte in data),
    "serial monitor": lambda data: b"09:41:07.250 -> Got: " + data.hex(" ").encode(),
    "openssl dgst -hex": lambda data: b"EC-SHA2-256(out/app.bin)= " + data.hex().encode(),
    "a setting": lambda data: b'SIG="%s"\n' % base64.b64encode(data),
    "a JSON string": lambda data: b'"%s"' % base64.b64encode(data).replace(b"/", b"\\/"),
    "armoured": lambda data: (
        b"-----BEGIN SIGNATURE-----\n%s-----END SIGNATURE-----\n" % base64.encodebytes(data)
    ),
    "C array": lambda data: b"{%s}" % b", ".join(b"0x%02x" % byte for byte in data),
    "base64 in lines": base64.encodebytes,
    "base64 for URLs": lambda data: base64.urlsafe_b64encode(data).rstrip(b"="),
}


def write_key(curve):
    key = SecretKey(curve, SECRET)
    Path("key").write_bytes(dump_key(key))
    return key


@pytest.mark.parametrize("spell", SPELLINGS.values(), ids=SPELLINGS)
def test_signatures_digests_and_boxes_as_text(command, spell):
    for curve, der in ("ed25519", False), ("p256", False), ("p256", True):
        Path("signature").write_bytes(spell(sign(write_key(curve), b"image", der=der)))
        command("verify --key key --signature signature", stdin=b"image")
        command.refuses("not valid", "verify --key key --signature signature", stdin=b"other")
    digest = spell(hashlib.sha256(b"image").digest())
    command("verify --key key --signature signature --digest", stdin=digest)

    write_key("x25519")
    for scheme in "ecies", "hpke", "hpke --bare":
        box = command(f"seal --to key --scheme {scheme}", stdin=b"cafe")
        assert command(f"open --key key --scheme {scheme}", stdin=spell(box)) == b"cafe"


def test_binary_is_never_taken_for_text():
    rng = random.Random(2)
    no_controls = bytes(range(32, 127)) + bytes(range(128, 256))
    for start in b"", b"#", b"//", b"\xff\xfe", b"\xfe\xff", b"a\0", b"\0a", b"Key: ", b"{1}":
        for size in 40, 64, 70, 72:
            for _ in range(100):
                for data in rng.randbytes(size), bytes(rng.choices(no_controls, k=size)):
                    assert _spelling.unspelled(start + data) == start + data


def test_text_that_cannot_be_decoded_is_not_called_forged(command):
    write_key("x25519")
    box = command("seal --to key", stdin=b"21.5 C")
    command.refuses("odd number", "open --key key", stdin=box.hex().encode()[1:])
    command.refuses("not hex", "open --key key", stdin=b"<html>404, not found</html>")
    dump = "".join(f"{at:06x} {box[at : at + 16].hex(' ')}\n" for at in range(0, len(box), 16))
    command.refuses("addresses", "open --key key", stdin=dump.encode())
    command.refuses("JSON", "open --key key", stdin=b'{"box": "%s"}' % box.hex().encode())
    command.refuses("Python", "open --key key", stdin=repr(box).encode())
    command.refuses("to binary first", "open --key key", stdin=base64.b64encode(box * 20_000))


def test_der_in_a_field_of_fixed_size():
    key = SecretKey("p256", SECRET)
    ends = set()
    for number in range(600):
        der = sign(key, message := b"%d" % number, der=True)
        verify(key.public_key, message, der.ljust(72, b"\0"))
        ends.add(der[-1])
    assert 0 in ends  # A signature's own last byte is not padding.
    for bad in der + b"\0\xff", der[:-1], b"":
        with pytest.raises(RejectedError, match="nothing after it but zeros"):
            verify(key.public_key, message, bad)


@pytest.mark.parametrize("order", [1, -1], ids=["digest as it is", "digest reversed"])
def test_a_little_endian_signature_is_refused_as_that(order):
    key = SecretKey("p256", SECRET)
    signature = sign(key, hashlib.sha256(b"image").digest()[::order], digest=True)
    turned = signature[:32][::-1] + signature[32:][::-1]
    with pytest.raises(RejectedError, match="only when reversed"):
        verify(key.public_key, b"image", turned)
    with pytest.raises(RejectedError, match="not valid"):
        verify(key.public_key, b"other", turned)


def test_a_ready_digest_both_ways_with_openssl(command, openssl):
    write_key("p256")
    Path("image").write_bytes(b"image")
    Path("digest").write_bytes(openssl("dgst -sha256 -binary image"))
    command("sign --key key --digest --format der digest -o ours")
    openssl("pkeyutl -verify -inkey key -in digest -sigfile ours")
    openssl("pkeyutl -sign -inkey key -in digest -out theirs")
    command("verify --key key --signature theirs --digest digest")
    command.refuses("not valid", "verify --key key --signature theirs digest")
    for line in subprocess.check_output(["sha256sum", "image"]), openssl("dgst -sha256 image"):
        assert command("sign --key key --digest", stdin=line) == command("sign --key key image")
    command.refuses("has 32 bytes", "sign --key key --digest", stdin=bytes(20))
    write_key("ed25519")
    command.refuses("only p256", "sign --key key --digest digest")


def test_bare_hpke_both_ways_with_cryptography(command):
    stock = pytest.importorskip("cryptography.hazmat.primitives.hpke")
    suite = stock.Suite(stock.KEM.X25519, stock.KDF.HKDF_SHA256, stock.AEAD.CHACHA20_POLY1305)
    key, options = write_key("x25519")._object, "--scheme hpke --info plant"
    for message in b"valve 3 open", b"":
        ours = command(f"seal --to key {options} --bare", stdin=message)
        assert suite.decrypt(ours, key, info=b"plant") == message
        theirs = suite.encrypt(message, key.public_key(), info=b"plant")
        assert command(f"open --key key {options} --bare", stdin=theirs) == message
        command.refuses("add --bare", f"open --key key {options}", stdin=theirs)
    frame = command(f"seal --to key {options}")
    command.refuses("leave out --bare", f"open --key key {options} --bare", stdin=frame)
    command.refuses("not authentic", "open --key key --scheme hpke --bare", stdin=theirs)
    command.refuses("need --scheme hpke", "open --key key --bare")
