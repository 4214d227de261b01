"""HTTPS on a local network, which WebXR requires, from an authority that can do nothing else."""

import ipaddress
import socket
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psutil
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

LASTS, RENEW_WITHIN = timedelta(days=800), timedelta(days=30)
PEM = serialization.Encoding.PEM


@dataclass(frozen=True)
class Certificates:
    folder: Path

    @property
    def authority(self) -> Path:
        return self.folder / "authority.crt"

    @property
    def site(self) -> Path:
        """The site's key and certificate."""
        return self.folder / "site.pem"

    @property
    def fingerprint(self) -> str:
        """SHA-1, as that is the thumbprint which Windows and HoloLens show."""
        authority = x509.load_pem_x509_certificate(self.authority.read_bytes())
        return authority.fingerprint(hashes.SHA1()).hex(" ")


def own_names(listening_on: str) -> tuple[list[str], list[str]]:
    """This machine's IPv4 addresses, the likeliest for a headset first, and its host names."""
    found = [
        a.address
        for each in psutil.net_if_addrs().values()
        for a in each
        if a.family == socket.AF_INET
    ]
    addresses = sorted(
        found, key=lambda a: (a != listening_on, a.startswith("127."), a.startswith("172."))
    )
    host = socket.gethostname().lower().partition(".")[0]
    return addresses, ["localhost", f"{host}.local"]


def ensure_certificates(folder: Path, addresses: list[str], hosts: list[str]) -> Certificates:
    """Made anew only if the site's address has changed or they are about to expire."""
    files = Certificates(folder)
    if files.site.exists() and files.authority.exists():
        site = x509.load_pem_x509_certificate(files.site.read_bytes())
        names = site.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        covered = ipaddress.ip_address(addresses[0]) in names.get_values_for_type(x509.IPAddress)
        if covered and site.not_valid_after_utc > datetime.now(UTC) + RENEW_WITHIN:
            return files

    # The authority's key is never stored, and its constraints would bind it even if it were.
    authority_key, site_key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    issuer = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, f"Viscera at {addresses[0]}")])
    dns: list[x509.GeneralName] = [x509.DNSName(host) for host in hosts]

    def issue(
        subject: x509.Name, key: ec.EllipticCurvePrivateKey, *extensions: x509.ExtensionType
    ) -> bytes:
        now = datetime.now(UTC)
        builder = x509.CertificateBuilder(
            issuer,
            subject,
            key.public_key(),
            x509.random_serial_number(),
            now - timedelta(days=1),
            now + LASTS,
        )
        for extension in extensions:
            builder = builder.add_extension(extension, critical=True)
        for extension in (
            x509.ExtendedKeyUsage([x509.oid.ExtendedKeyUsageOID.SERVER_AUTH]),
            x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(authority_key.public_key()),
        ):
            builder = builder.add_extension(extension, critical=False)
        return builder.sign(authority_key, hashes.SHA256()).public_bytes(PEM)

    networks = [x509.IPAddress(ipaddress.ip_network(address)) for address in addresses]
    signs_certificates = x509.KeyUsage(*[False] * 5, True, True, False, False)  # type: ignore[call-arg]
    authority = issue(
        issuer,
        authority_key,
        x509.BasicConstraints(ca=True, path_length=0),
        x509.NameConstraints([*dns, *networks], None),
        signs_certificates,
    )
    alternatives = [*dns, *(x509.IPAddress(ipaddress.ip_address(address)) for address in addresses)]
    site_certificate = issue(x509.Name([]), site_key, x509.SubjectAlternativeName(alternatives))
    key = site_key.private_bytes(
        PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    folder.mkdir(mode=0o700, exist_ok=True)
    files.authority.write_bytes(authority)
    files.site.touch(mode=0o600)
    files.site.write_bytes(site_certificate + key)
    return files
