"""The self-signed certificate for the local network. It is kept, so that browsers ask only once."""

import ipaddress
import os
import ssl
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from myostage.support.files import replacing

_LIFE = timedelta(days=365)
_MARGIN = timedelta(days=2)  # for a session's length, and for viewers whose clocks are wrong


def certificate_for(hosts: list[str], folder: Path) -> tuple[Path, Path]:
    """The certificate's file and its key's, made anew unless those in `folder` still serve."""
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    names = [_general_name(host) for host in hosts]
    if not _still_serves(certificate, key, names):
        public, private = _generate(names)
        with replacing(folder, [certificate.name, key.name], []) as drafts:
            drafts[certificate.name].write_bytes(public)
            drafts[key.name].touch(0o600, exist_ok=False)
            drafts[key.name].write_bytes(private)
    return certificate, key


def _general_name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)


def _still_serves(certificate: Path, key: Path, names: list[x509.GeneralName]) -> bool:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
        found = x509.load_pem_x509_certificate(certificate.read_bytes())
        covered = found.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        # On Windows the folder's own access list keeps other users out.
        exposed = os.name != "nt" and key.stat().st_mode & 0o077
    except (OSError, ValueError, x509.ExtensionNotFound):
        return False
    current = found.not_valid_before_utc <= _now() <= found.not_valid_after_utc - _MARGIN
    return current and not exposed and set(names) <= set(covered)


def _now() -> datetime:
    return datetime.now(UTC)


def _generate(names: list[x509.GeneralName]) -> tuple[bytes, bytes]:
    """It cannot sign others, so trusting it trusts nothing but this computer's names."""
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "myostage")])
    certificate = (
        x509.CertificateBuilder()
        .subject_name(subject)
        .issuer_name(subject)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(_now() - _MARGIN)
        .not_valid_after(_now() + _LIFE)
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return certificate.public_bytes(pem), private
