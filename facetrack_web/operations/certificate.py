"""A self-signed certificate: browsers give a page the camera only over HTTPS or on localhost."""

import hashlib
import ipaddress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID

from facetrack_web.data_folder import write_private

_LIFETIME = timedelta(days=800)  # Apple's devices refuse more than 825 days.
_RENEW_BEFORE = timedelta(days=30)


def self_signed(folder: Path, hosts: list[str]) -> Path:
    """A PEM file of key and certificate. It is kept, so that each device is warned only once."""
    path = folder / f"https-{hashlib.sha256(' '.join(hosts).encode()).hexdigest()[:8]}.pem"
    if not path.exists() or _read(path).not_valid_after_utc - datetime.now(UTC) < _RENEW_BEFORE:
        write_private(path, _issue(hosts))
    return path


def fingerprint(path: Path) -> str:
    return _read(path).fingerprint(hashes.SHA256()).hex(":").upper()


def _read(path: Path) -> x509.Certificate:
    return x509.load_pem_x509_certificate(path.read_bytes())


def _issue(hosts: list[str]) -> bytes:
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "facetrack")])
    start = datetime.now(UTC) - timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(
            name, name, key.public_key(), x509.random_serial_number(), start, start + _LIFETIME
        )
        .add_extension(x509.SubjectAlternativeName(map(_alternative_name, hosts)), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return secret + certificate.public_bytes(pem)


def _alternative_name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host.strip("[]")))
    except ValueError:
        return x509.DNSName(host)
