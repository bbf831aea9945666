"""Keys as people have them: each form gives the right key, or one line that names the cause."""

import base64
import json
import random
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import motecurve
from motecurve import BadKeyError, PublicKey, SecretKey, dump_key, load_public_key, load_secret_key

# RFC 7748, section 6.1
SECRET = bytes.fromhex("77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a")
PUBLIC = "8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a"
KEY = SecretKey("x25519", SECRET)
PEM = dump_key(KEY).decode()
PREFIXED = [f"0x{byte:02x}" for byte in SECRET]
JWK = {"kty": "OKP", "crv": "X25519", "kid": "gateway"} | {
    name: base64.urlsafe_b64encode(data).decode().rstrip("=")
    for name, data in (("d", SECRET), ("x", KEY.public_key.raw))
}

SPELLINGS = {
    "pem": PEM,
    "pem below text": "Clé du portail, no. 1\nBag Attributes\n\n" + PEM + "trailing words\n",
    "pem indented": "".join(f"    {line}\n" for line in PEM.splitlines()),
    "pem on one line": PEM.replace("\n", " "),
    "pem from json": '{"key": "' + PEM.replace("\n", "\\n") + '"}',
    "pem with its public key": PEM + dump_key(KEY.public_key).decode(),
    "pem without armour": PEM.splitlines()[1],
    "der as hex": dump_key(KEY, "der").hex(),
    "hex": SECRET.hex(),
    "hex upper": SECRET.hex().upper() + "\n",
    "hex spaces": SECRET.hex(" "),
    "hex colons": f"{SECRET[:15].hex(':')}:\n    {SECRET[15:].hex(':')}\n",
    "hex dashes": SECRET.hex("-").upper(),
    "hex groups": SECRET.hex(" ", 4),
    "hex 0x": "0x" + SECRET.hex(),
    "hex 0x each": " ".join(PREFIXED).upper(),
    "hex commented": f"# gateway\n{SECRET.hex()}  # since May\n",
    "hex escapes": '"' + "".join(f"\\x{byte:02x}" for byte in SECRET) + '"',
    "hex without zeros": " ".join(f"{byte:X}" for byte in SECRET) + " \n",
    "hex colons without zeros": ":".join(f"{byte:x}" for byte in SECRET),
    "hex wrapped within a byte": SECRET.hex(" ").replace("77 07", "7\n7 07"),
    "hex digit by digit": " ".join(SECRET.hex()),
    "hex no-break spaces": SECRET.hex(" ").replace(" ", "\xa0"),
    "serial monitor": f"09:41:07.250 -> Secret key:\n09:41:07.283 -> {SECRET.hex()}\n",
    "hex captioned": f"priv: {SECRET.hex(':')}",
    "hex captioned with a length": f"Secret key (32 bytes):{SECRET.hex()}",
    "setting": f"PrivateKey = {base64.b64encode(SECRET).decode()}\n",
    "pem as base64": base64.encodebytes(PEM.encode()).decode(),
    "pem as a c array": "{" + ",".join(map(hex, PEM.encode() + b"\0")) + "}",
    "c array below a length": f"int pub_len = 32;\nchar k[] = {{{', '.join(PREFIXED)}}};",
    "jwk": json.dumps(JWK, indent=1),
    "jwk set": json.dumps({"keys": [JWK]}),
    "openssl dump": f"X25519 Private-Key:\npriv:\n    {SECRET.hex(':')}\n",
    "c list": ", ".join(map(hex, SECRET)) + ",\n",
    "c array": f"/* {{1}} */ char k[32] = {{ // key\n{', '.join(PREFIXED)}\n}};\nint n = 32;",
    "c array decimal": "{" + ",".join(map(str, SECRET)) + "}",
    "c macro": "#define KEY { \\\n" + "U, \\\n".join(PREFIXED) + "U }\n",
    "python list": str(list(SECRET)),
    "exported header": motecurve.key_header(KEY, "key"),
    "base64": base64.b64encode(SECRET).decode() + "\n",
    "base64 url": base64.urlsafe_b64encode(SECRET).decode().rstrip("="),
}
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_in_every_encoding(spelling):
    for encoding in ENCODINGS:
        for line_end in "\n", "\r\n", "\r":
            data = SPELLINGS[spelling].replace("\n", line_end).encode(encoding)
            assert load_secret_key(data, "x25519").public_key.raw.hex() == PUBLIC, encoding


@pytest.mark.parametrize("curve", motecurve.CURVES)
def test_what_is_written_is_read_back(curve):
    rng = random.Random(curve)
    size = len(SecretKey.generate(curve).raw)
    formats = ["pem", "hex", "base64", "raw"] + ([] if curve.startswith("mote") else ["der"])
    # Starts that look like a byte-order mark, DER, a comment in base64, or UTF-16.
    for start in (
        b"",
        b"\xff\xfe",
        b"\xfe\xff",
        b"\xef\xbb\xbf",
        b"\x30\x1e",
        b"\xff\xff",
        b"a\0b\0",
    ):
        key = SecretKey(curve, start + rng.randbytes(size - len(start)))
        for name in formats:
            assert load_secret_key(dump_key(key, name), curve) == key
            assert load_public_key(dump_key(key.public_key, name), curve) == key.public_key


@pytest.mark.parametrize("filling", [b"\0", b"\xff" * 40, b"\r\n"])
@pytest.mark.parametrize("curve", ["x25519", "p256"])
def test_a_container_in_a_field_of_fixed_size(curve, filling):
    key = SecretKey(curve, SECRET[:-1] + filling[:1])  # whose own end is not filling
    for container in "pem", "der":
        assert load_secret_key(dump_key(key, container) + filling) == key
    with pytest.raises(BadKeyError, match="neither DER"):
        load_public_key(dump_key(key.public_key, "der") + filling + b"\1")


def test_padding_of_base64_is_not_the_end_of_a_caption():
    key = SecretKey("mote159", b"\x82" + SECRET[:19])
    for after in b"", b" # the old gateway":
        assert load_secret_key(base64.b64encode(key.raw) + after, "mote159") == key


GENERATE = {
    "x25519": "genpkey -algorithm X25519",
    "ed25519": "genpkey -algorithm ED25519",
    "p256": "ecparam -name prime256v1 -genkey",  # SEC 1, below an EC PARAMETERS block
}


@pytest.mark.parametrize("curve", GENERATE)
def test_openssl_files(command, openssl, curve):
    openssl(f"{GENERATE[curve]} -out key")
    public = openssl("pkey -in key -pubout")
    assert command("pubkey key") == public
    for form in (
        "pkey -outform DER",
        "pkey -text",
        "pkey -text -noout",
        "pkcs8 -topk8 -nocrypt -outform DER",
    ):
        assert command("pubkey", stdin=openssl(f"{form} -in key")) == public
    assert command("pubkey --format der key") == openssl("pkey -in key -pubout -outform DER")
    dump = openssl("pkey -in key -text_pub -noout")
    assert command("export --public - --format pem", stdin=dump) == public

    command(f"keygen --curve {curve} -o ours")
    assert command("pubkey ours") == openssl("pkey -in ours -pubout")


def test_p256_points_in_every_form(openssl):
    openssl(f"{GENERATE['p256']} -out key")
    key = load_public_key(openssl("pkey -in key -pubout"))
    compressed = openssl("ec -in key -pubout -conv_form compressed -outform DER")
    for data in compressed, compressed[-33:], key.raw[1:], key.raw.hex().encode():
        assert load_public_key(data, "p256") == key
    with pytest.raises(BadKeyError, match="not a point"):
        PublicKey("p256", key.raw[:-1] + bytes([key.raw[-1] ^ 1]))


def test_a_point_that_is_reversed_is_named():
    point = SecretKey("p256", SECRET).public_key.raw[1:]
    for reversed_ in point[::-1], point[:32][::-1] + point[32:][::-1]:
        for data in reversed_, b"\4" + reversed_:
            with pytest.raises(BadKeyError, match="only when reversed"):
                load_public_key(data, "p256")


@pytest.mark.parametrize("start", [b"\x81", b"\x7f", b"\x07", b"\0\x81", b"\0\x7f", b"\0\x07"])
def test_a_p256_secret_written_as_a_number(start):
    key = SecretKey("p256", start + SECRET[len(start) :])
    number = int.from_bytes(key.raw, "big")
    signed = number.to_bytes(number.bit_length() // 8 + 1, "big")
    dump = f"Private-Key: (256 bit)\npriv:\n    {signed.hex(':')}\nASN1 OID: prime256v1\n"
    texts = hex(number), signed.hex(":"), " ".join(f"{byte:x}" for byte in signed), dump
    for data in signed, key.raw.lstrip(b"\0"), base64.b64encode(signed), *map(str.encode, texts):
        assert load_secret_key(data, "p256") == key


def test_p256_secrets_that_are_not_guessed_at():
    order = 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551
    last = SecretKey("p256", (order - 1).to_bytes(32, "big"))
    assert last.public_key.raw[:33] == SecretKey("p256", bytes(31) + b"\1").public_key.raw[:33]
    for cause, data in [
        *(("group order", b"%064x" % number) for number in (0, order, order + 1)),
        ("newline", b"\0\x81" + SECRET[2:] + b"\n"),
        ("has 33", b"00" + SECRET.hex().encode()),
        ("has 30", SECRET[2:].hex().encode()),
    ]:
        with pytest.raises(BadKeyError, match=cause):
            load_secret_key(data, "p256")


@pytest.mark.parametrize("curve", ["ed25519", "p256"])
def test_certificates(command, openssl, curve):
    for name in "key", "other":
        openssl(f"{GENERATE[curve]} -out {name}")
    public, export = openssl("pkey -in key -pubout"), "export --public - --format pem"
    request = "req -new -subj /CN=signer -key"
    for options in "-x509", "-x509 -outform DER", "-x509 -text", "-x509 -text -noout", "":
        assert command(export, stdin=openssl(f"{request} key {options}")) == public
    own, other = (openssl(f"{request} {name} -x509") for name in ("key", "other"))
    assert command("pubkey", stdin=other + Path("key").read_bytes()) == public
    command.refuses("2 certificates", export, stdin=own + other)
    command.refuses("a secret key is needed", "pubkey", stdin=own)
    in_flash = openssl(f"{request} key -x509 -outform DER").ljust(1024, b"\xff")
    assert command(export, stdin=in_flash) == public
    bundle = openssl("pkcs12 -export -nocerts -inkey key -passout pass:")
    command.refuses("PKCS #12", "pubkey", stdin=bundle)


@pytest.mark.parametrize("algorithm", ["ed25519", "ecdsa"])
def test_openssh_files(command, algorithm):
    def keygen(*options):
        subprocess.run(["ssh-keygen", "-q", "-f", "id", *options], check=True, capture_output=True)

    keygen("-t", algorithm, "-N", "", "-C", "a comment")
    line = Path("id.pub").read_bytes()
    public = command("pubkey id --format raw")
    assert base64.b64decode(line.split()[1]).endswith(public) and len(public) >= 32
    for data in line, b'no-pty,from="node" ' + line, line + line:
        assert command("export --public - --format raw", stdin=data) == public
    command.refuses("damaged", "export --public -", stdin=line[:60])
    keygen("-p", "-a", "1", "-N", "password")
    command.refuses("encrypted", "pubkey id")


def test_a_p256_jwk():
    key = SecretKey("p256", b"\0" + SECRET[1:])
    members = {"x": key.public_key.raw[1:33], "y": key.public_key.raw[33:], "d": key.raw[1:]}
    jwk = {"kty": "EC", "crv": "P-256"}
    jwk |= {name: base64.urlsafe_b64encode(data).decode() for name, data in members.items()}
    assert load_secret_key(json.dumps(jwk).encode()) == key
    del jwk["d"]
    assert load_public_key(json.dumps(jwk).encode()) == key.public_key


@pytest.mark.parametrize("curve", GENERATE)
def test_pkcs8_version_2(curve):
    def field(tag, body):
        return bytes([tag]) + b"\x81" * (len(body) > 127) + bytes([len(body)]) + body

    key = SecretKey(curve, SECRET)
    start = b"\2\1\1" + dump_key(key, "der").split(b"\2\1\0", 1)[1]
    bits, attributes = b"\0" + key.public_key.raw, field(0xA0, b"")
    standard, as_ring_did = field(0x81, bits), field(0xA1, field(3, bits))
    for rest in b"", attributes, standard, attributes + standard, as_ring_did:
        assert load_secret_key(field(0x30, start + rest)) == key
    with pytest.raises(BadKeyError, match="not that of its secret"):
        load_secret_key(field(0x30, start + field(0x81, bits[::-1])))


def test_text_in_place_of_bytes_is_named():
    signer = SecretKey("p256", SECRET)
    box, signature = motecurve.ecies.seal(KEY.public_key, b""), motecurve.sign(signer, b"")
    for call, text in [
        (lambda data: SecretKey("ed25519", data), SECRET.hex()),
        (lambda data: PublicKey("x25519", data), PUBLIC),
        (lambda data: motecurve.ecies.open(KEY, data), box.hex()),
        (lambda data: motecurve.hpke.Recipient(KEY, box[:32]).open_frame(data), box.hex()),
        (lambda data: motecurve.verify(signer.public_key, b"", data), signature.hex()),
    ]:
        with pytest.raises(TypeError, match="must be bytes, not text"):
            call(text)
        with pytest.raises(motecurve.Error, match="this is text"):
            call(text.encode())
    with pytest.raises(TypeError, match="must be bytes, not text"):
        load_secret_key(PEM)


def test_ed25519_key_pair_must_be_consistent():
    key = SecretKey("ed25519", SECRET)
    assert load_secret_key(SECRET + key.public_key.raw, "ed25519") == key
    with pytest.raises(BadKeyError, match="not its public key"):
        load_secret_key(SECRET + SECRET, "ed25519")


REFUSED = [
    ("empty", b""),
    ("empty", b"\xef\xbb\xbf \r\n"),
    ("too large", PEM.encode() + b"\n" * 65536),
    ("public key", dump_key(KEY.public_key)),
    ("public key", dump_key(KEY.public_key, "der")),
    ("public key", motecurve.key_header(KEY.public_key, "key").encode()),
    ("wrong curve", dump_key(SecretKey("ed25519", SECRET))),
    ("wrong curve", dump_key(SecretKey("mote255", SECRET))),
    ("wrong curve", motecurve.key_header(SecretKey("p256", SECRET), "key").encode()),
    ("seed, not a key", motecurve.seed_header("SEED").encode()),
    ("2 different keys", (PEM + dump_key(SecretKey("x25519", bytes(32))).decode()).encode()),
    ("2 arrays", (SPELLINGS["c array"] * 2).encode()),
    ("ambiguous", SECRET[:16].hex().encode()),
    ("ambiguous", b"correct horse battery staple !!!"),
    ("decimal or hex", b",".join([b"10"] * 32)),
    ("byte order", b"{" + b",".join([b"0x77076d0a"] * 8) + b"}"),
    ("not a hex or decimal byte", b"{" + b",".join([b"010"] * 32) + b"}"),
    ("odd number", SECRET.hex()[1:].encode()),
    ("has 31", SECRET[1:].hex().encode()),
    ("has 33", SECRET + b"\n"),
    ("has 64", (SECRET.hex() + "\n" + PUBLIC).encode()),
    ("cut short", PEM[:70].encode()),
    ("damaged", PEM.replace("MC4C", "MC4").encode()),
    ("no key", PEM.replace("PRIVATE KEY", "X509 CRL").encode()),
    ("not supported", PEM.replace("PRIVATE KEY", "RSA PRIVATE KEY").encode()),
    ("odd number", SECRET.hex(" ").replace("6d", "6").encode()),
    ("decimal or hex", " ".join(map(str, SECRET)).encode()),
    ("public key", f"Our public key: {PUBLIC}".encode()),
    ("not PEM, hex", f"Public: {PUBLIC}\nPrivate: {SECRET.hex()}".encode()),
    ("an age key", b"# created: today\nAGE-SECRET-KEY-1" + b"Q" * 58 + b"\n"),
    ("an age key", b"age1" + b"q" * 58 + b"\n"),
    ("ssh-keygen -i", b"---- BEGIN SSH2 PUBLIC KEY ----\nAAAA\n---- END SSH2 PUBLIC KEY ----\n"),
    ("2 different keys", json.dumps(JWK | {"x": JWK["d"]}).encode()),
    ("'RSA'", json.dumps(JWK | {"kty": "RSA"}).encode()),
    ("'X448'", json.dumps(JWK | {"crv": "X448"}).encode()),
    ("JWK is damaged", json.dumps(JWK | {"d": 7}).encode()),
    ("not valid JSON at line 1", json.dumps(JWK).replace("}", ",}").encode()),
    ("lacks the member 'kty'", json.dumps(JWK).replace("kty", "type").encode()),
    ("JWK is damaged", b"[" * 5000 + b'"kty"'),
    ("JWK is damaged", b'{"kty": "EC", "crv": ' + b"1" * 5000 + b"}"),
    ("not PEM, hex", b"The key is under the mat.\n"),
]


@pytest.mark.parametrize(("cause", "data"), REFUSED, ids=[cause for cause, _ in REFUSED])
def test_refusals(command, cause, data):
    Path("key").write_bytes(data)
    command.refuses(cause, "pubkey --curve x25519 --format hex key")


@pytest.mark.parametrize(
    ("cause", "line"),
    [
        ("encrypted", "pkcs8 -topk8 -in key -passout pass:word"),
        ("encrypted", "pkcs8 -topk8 -in key -passout pass:word -outform DER"),
        ("encrypted", "ec -in key -aes128 -passout pass:word"),
        ("wrong curve", "genpkey -algorithm X448"),
        ("wrong curve", "pkey -in other -text -noout"),
        ("wrong curve", "genpkey -algorithm RSA -pkeyopt rsa_keygen_bits:1024"),
        ("wrong curve", "ecparam -name secp256k1 -genkey"),
        ("wrong curve", "ecparam -name secp128r1 -genkey"),
    ],
)
def test_refused_openssl_files(command, openssl, cause, line):
    openssl(f"{GENERATE['p256']} -out key")
    openssl("ecparam -name secp256k1 -genkey -out other")
    command.refuses(cause, "pubkey", stdin=openssl(line))


def test_bare_bytes_need_their_curve(command):
    command.refuses("--curve x25519, ed25519, p256 or mote255", "pubkey", stdin=SECRET)
    command.refuses("public key", "pubkey", stdin=SecretKey("p256", SECRET).public_key.raw)
    assert command("pubkey --curve x25519 --format hex", stdin=SECRET).decode() == PUBLIC + "\n"


def test_key_format_settles_text_that_is_a_raw_key():
    assert load_secret_key(b"a" * 32, "x25519", key_format="raw").raw == b"a" * 32
    assert load_secret_key(b"A" * 43, "x25519", key_format="base64").raw == bytes(32)


@settings(derandomize=True, deadline=None, max_examples=400, database=None)
@given(st.sampled_from(list(SPELLINGS.values())), st.integers(0, 400), st.binary(max_size=3))
def test_damage_gives_a_key_or_a_named_error(text, position, inserted):
    data = text.encode()
    position %= len(data)
    try:
        key = load_secret_key(data[:position] + inserted + data[position + 1 :], "x25519")
    except BadKeyError as error:
        assert SECRET.hex()[:16] not in str(error)
    else:
        assert (key.curve, len(key.raw)) == ("x25519", 32)
